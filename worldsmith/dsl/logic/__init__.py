"""The text of logic rules: formulas, schemas, guards, and the base rules."""
