# Worked examples: one is chosen from each group. Between them they show the syntax. The later ones in a group use
# fewer operations, for worlds that can afford to expose little. $a, $b and $c stand for small integers.
- - |
    EMIT($a, "apples", YES)
  - |
    EMIT("hello", 2.5, YES)
  - |
    EMIT("hello")
- - |
    SET x AS SHATTER($a, $b)
    SET y, z AS x, "left"
    EMIT(y, z)
  - |
    SET pair AS KNOT("left", "right")
    SET a, b AS pair
    EMIT(pair, b)
  - |
    SET a, b AS "left", "right"
    EMIT(a, b)
  - |
    SET a AS "left"
    EMIT(a)
- - |
    SET word AS "fig"
    UPON AKIN(word, "fig"):
        EMIT("first")
    LEST YES:
        EMIT("second")
    DEFAULT:
        EMIT("third")
  - |
    UPON NO:
        EMIT("first")
    LEST YES:
        EMIT("second")
    DEFAULT:
        EMIT("third")
- - |
    SET xs AS STRAND($a, $b, $c)
    SWEEP x IN xs:
        EMIT(x)
  - |
    SWEEP c IN "abc":
        EMIT(c)
        BYPASS
        EMIT("never")
- - |
    SET going AS YES
    WHILE going:
        EMIT(GAUGE("once"))
        CEASE
    IDLE  # does nothing
  - |
    WHILE YES:
        EMIT("once")
        CEASE
    IDLE  # does nothing
- - |
    CRAFT tag(word):
        DELIVER FUSE(word, "!")
    EMIT(tag("go"))
    EMIT(missing)
  - |
    CRAFT second(a, b):
        DELIVER b
    EMIT(second("no", "go"))
    EMIT(missing)
