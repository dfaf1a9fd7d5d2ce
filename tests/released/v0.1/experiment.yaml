worlds: [code.yaml, logic.yaml]
models: [scientist]
trajectories: 1
repeats: 1
