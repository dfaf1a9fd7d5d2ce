# The inference rules of the logic base. The manual is generated from this file.
reit:
  form: "A |- A"
  words: repeats a line
  aliases: [copy, r, reiterate, reiteration, repeat]
AND_I:
  form: "A, B |- AND(A, B)"
  words: joins two lines
  aliases: ["&I", "∧I", "^I", '/\I', conj, and_intro]
AND_E1:
  form: "AND(A, B) |- A"
  words: takes the left part of a conjunction
  aliases: ["&E1", "∧E1", "^E1", '/\E1', and_el, "&EL", "∧EL", and_elim1]
AND_E2:
  form: "AND(A, B) |- B"
  words: takes the right part of a conjunction
  aliases: ["&E2", "∧E2", "^E2", '/\E2', and_er, "&ER", "∧ER", and_elim2]
OR_I1:
  form: "A |- OR(A, B)"
  words: makes a line the left part of a disjunction
  aliases: ["∨I1", "vI1", "|I1", '\/I1', or_il, "∨IL", or_intro1]
OR_I2:
  form: "B |- OR(A, B)"
  words: makes a line the right part of a disjunction
  aliases: ["∨I2", "vI2", "|I2", '\/I2', or_ir, "∨IR", or_intro2]
OR_E:
  form: "OR(A, B), [A ... C], [B ... C] |- C"
  words: argues by cases
  aliases: ["∨E", "vE", "|E", '\/E', or_elim]
IMPL_I:
  form: "[A ... B] |- IMPL(A, B)"
  words: turns a subproof into an implication
  aliases: ["->I", "→I", "=>I", "⊃I", imp_i, cp, impl_intro]
IMPL_E:
  form: "IMPL(A, B), A |- B"
  words: applies an implication
  either_order: true
  aliases: [MP, "->E", "→E", "=>E", "⊃E", imp_e, modus_ponens, impl_elim]
NOT_I:
  form: "[A ... BOT] |- NOT(A)"
  words: denies an assumption that leads to BOT
  aliases: ["~I", "¬I", "!I", neg_i, not_intro]
NOT_E:
  form: "A, NOT(A) |- BOT"
  words: states a contradiction
  either_order: true
  aliases: ["~E", "¬E", "!E", neg_e, not_elim, bot_i, "⊥I"]
BOT_E:
  form: "BOT |- A"
  words: concludes anything from BOT
  aliases: [EFQ, "⊥E", ex_falso, explosion, bot_elim]
DNE:
  form: "NOT(NOT(A)) |- A"
  words: removes a double negation
  aliases: [DN, "~~E", "¬¬E"]
LEM:
  form: "|- OR(A, NOT(A))"
  words: states the excluded middle, and cites nothing
  aliases: [EM, TND]
