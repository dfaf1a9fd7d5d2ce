worldsmith: 1
name: logic
base: logic
seed: 1
protocol: {rounds: 1, probes: 6}
tasks: {count: 8, unprovable: 3, difficulty: easy}
rules:
  - LEM off
  - DNE requires A is atom
  - IMPL_E allows IMPL(A, B), NOT(B) |- NOT(A)
  - proof requires assumptions cited
