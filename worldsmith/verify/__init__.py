"""Evidence that a world is a fair test."""
