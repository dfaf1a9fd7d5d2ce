"""Tasks, worked examples, fixed probes and random specs for code worlds."""
