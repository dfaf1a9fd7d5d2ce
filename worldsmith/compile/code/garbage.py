"""Freeing what finished runs leave behind.

A program can tie a million integers into a cycle. Python collects by the count of new containers, which such a
program hardly moves, so a series of runs would pile up gigabytes. Nothing here affects a result.
"""

import gc
import sys

_LIGHT_RUN = 20_000  # fuel; counting the blocks in use would slow such a run
_SPARE_BLOCKS = 200_000

_blocks_in_use = 0


def reclaim(fuel_used: int) -> None:
    """Collect garbage if the heap has grown since the last time. A full collection costs more than most runs."""
    global _blocks_in_use
    if fuel_used > _LIGHT_RUN and sys.getallocatedblocks() > _blocks_in_use + _SPARE_BLOCKS:
        gc.collect()
        _blocks_in_use = sys.getallocatedblocks()
