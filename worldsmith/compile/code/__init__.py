"""The AlienCode interpreter: parser, compiler and runtime."""
