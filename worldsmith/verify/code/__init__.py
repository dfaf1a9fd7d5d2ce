"""Evidence for code worlds: consistency, equivalence, solutions and grading."""
