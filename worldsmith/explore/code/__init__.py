"""The built-in explorers of code worlds."""
