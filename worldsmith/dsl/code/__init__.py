"""The rule DSL of the code base, and the base language written in it."""
