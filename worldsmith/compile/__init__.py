"""Rules to semantics."""
