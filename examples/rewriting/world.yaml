worldsmith: 1
name: rewriting
base: rewriting
seed: 1
rules:
  R1: P ab -> cc
  R2: Q cb -> ab
  R3: S bb -> ca
