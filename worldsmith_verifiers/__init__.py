"""`verifiers` finds a taskset only as a top-level package. This one has the id `worldsmith-verifiers`."""

from worldsmith.adapters.verifiers import ExploreEnv, ExploreTaskset, ProtocolHarness

__all__ = ["ExploreEnv", "ExploreTaskset", "ProtocolHarness"]
