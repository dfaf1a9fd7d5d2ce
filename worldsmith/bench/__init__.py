"""The protocol, and the runner that takes explorers through it."""
