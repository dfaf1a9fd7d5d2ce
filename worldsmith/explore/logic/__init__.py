"""The built-in explorers of the logic base."""
