"""New things for the logic base: theorems, worked examples, probes and specs."""
