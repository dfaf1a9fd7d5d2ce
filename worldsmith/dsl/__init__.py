"""Text to rules: specs, their schema, and each base language's grammar and rule file."""
