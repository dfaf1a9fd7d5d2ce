worldsmith: 1
name: code
base: code
seed: 1
names: {SHATTER: MELD}
protocol: {rounds: 1, probes: 24}
tasks: {count: 8, emphasis: {rules: [R3], share: 0.25}}
rules:
  R1: literal xor 5
  R2: MELD -> mul
  R3: PLUCK(seq, i) -> seq[i - 1] if i > 0 else seq[i]
  R4: HALVE(a, b) -> a // b + calls % 2
  R5: SWEEP(items) -> items[1:] inside CRAFT
  R6: STRAND unchanged
