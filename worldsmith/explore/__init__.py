"""The built-in explorers of each base."""
