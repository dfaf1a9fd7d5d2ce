"""Fuzzing that is too slow for CI. See README.md in this folder."""
