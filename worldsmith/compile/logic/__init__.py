"""What logic rules mean: the calculus, the proof checker and the grading of answers."""
