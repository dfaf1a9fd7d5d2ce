"""Random streams that depend on their labels alone, never on the process or on each other."""

import hashlib
import json
import random


def digest(seed: int, purpose: str, index: int | str = 0) -> str:
    return hashlib.sha256(json.dumps([seed, purpose, index]).encode()).hexdigest()


def stream(seed: int, purpose: str, index: int | str = 0) -> random.Random:
    return random.Random(int(digest(seed, purpose, index), 16))
