"""Evidence about a calculus. The prover and Z3 propose; the two checkers decide."""
