# The rules that worlds are drawn from, and that the scientist considers.
#
# Each entry gives its targets a family of candidates. Bodies use the parameters of dsl/code/base.yaml.
#   meanings    each is a rule, and may also be either side of a condition
#   alone       each is a rule, but is never the side of a condition
#   conditions  any two meanings, the manual's among them, make a rule `A if condition else B`
#   history     whether the conditions on `calls` below apply too
#   scoped      whether each candidate may also hold only inside CRAFT, or only inside SWEEP
# A line is a template: `{x|y}` stands for each choice in turn. Templates go to the train and the test split
# alternately. Of two candidates that behave alike, the simpler or earlier is kept.

history: [calls % 2 == 1, calls > 0, calls > 1, calls % 3 == 2]

families:
  - targets: [SHATTER, WEAVE, PARE, FRACTURE, COIL, RESIDUE, HALVE]
    history: true
    conditions: [a > b, a < 0, b < 0, a % 2 == 0, b % 2 == 0, (a + b) % 2 == 0]
    meanings:
      - a + b
      - a * b
      - "{a - b|b - a}"
      - abs(a - b)
      - "{a // b|b // a}"
      - "{a % b|b % a}"
      - "{min|max}(a, b)"
      - "a {+|-|*|//|%} b + 1"
      - "a {+|-|*|//|%} b - 1"
      - "{2 * a + b|a + 2 * b}"
    alone:
      - a ** b
      - "{a / b|b / a}"
      - "{2 * a - b|a - 2 * b}"
      - "-(a {+|*|//} b)"
      - "a * b {+|-} {a|b}"
      - (a + b) // 2
      - "abs(a {+|*} b)"
      - "a {+|-|*} b {+|-} 2"

  - targets: [AKIN, APART, OVER, UNDER, ATOP, BENEATH]
    history: true
    conditions: [a < 0, b < 0, a % 2 == 0, b % 2 == 0, (a + b) % 2 == 0]
    meanings:
      - "a {<|>} b"
      - "a {<=|>=} b"
      - a == b
      - a != b
    alone:
      - "abs(a) {<|>|==} abs(b)"
      - "abs(a) {<=|>=|!=} abs(b)"
      - "{a > b + 1|a < b - 1|a == b + 1}"
      - "a % 2 {==|!=} b % 2"
      - "a {==|<|>} -b"
      - "abs(a - b) {<=|>} 1"

  - targets: [BOND, RIFT]
    history: true
    meanings:
      - a and b
      - a or b
      - not (a and b)
      - not (a or b)
      - (not a) != (not b)
      - (not a) == (not b)
      - "a {and|or} not b"
      - "not a {and|or} b"
    alone:
      - "not not {a|b}"
      - "not {a|b}"

  - targets: [NEGATE]
    history: true
    conditions: ["type(a) == 'int'"]
    meanings:
      - not not a
      - "{1 - a|-a}"
      - "a {<|<=} 0"
      - a % 2 == 0
    alone:
      - "{'NO' if a else 'YES'|0 if a else 1}"
      - a != 1

  - targets: [STRAND]
    conditions: &item-counts [len(items) % 2 == 0, len(items) > 2, len(items) > 3, len(items) > 4]
    meanings:
      - reverse(items)
      - concat(items[1:], items[:1])
      - concat(items[-1:], items[:-1])
      - concat(reverse(items[:2]), items[2:])
      - concat(items[:-2], reverse(items[-2:]))
      - concat(items[:1], reverse(items[1:]))
    alone:
      - concat(items[::2], items[1::2])
      - concat(items[2:], items[:2])
      - concat(reverse(items[:-1]), items[-1:])

  - targets: [KNOT]
    conditions: *item-counts
    meanings:
      - tuple(reverse(items))
      - tuple(concat(items[1:], items[:1]))
      - tuple(concat(items[-1:], items[:-1]))
      - tuple(concat(reverse(items[:2]), items[2:]))
      - tuple(concat(items[:-2], reverse(items[-2:])))
      - tuple(concat(items[:1], reverse(items[1:])))
    alone:
      - tuple(concat(items[::2], items[1::2]))
      - tuple(concat(items[2:], items[:2]))
      - tuple(concat(reverse(items[:-1]), items[-1:]))

  - targets: [FUSE]
    scoped: false
    conditions: [len(parts) % 2 == 0, len(parts) > 2, len(parts) > 3]
    meanings:
      - join(reverse(parts))
      - join(concat(parts[1:], parts[:1]))
      - join(concat(parts[-1:], parts[:-1]))
      - join(concat(reverse(parts[:2]), parts[2:]))
    alone:
      - join(concat(parts[:-2], reverse(parts[-2:])))
      - join(concat(parts[:1], reverse(parts[1:])))
      - join(concat(parts[::2], parts[1::2]))
      - join(concat(parts[2:], parts[:2]))

  - targets: [EMIT]
    scoped: false
    alone:
      - emit(reverse(items))
      - emit(concat(items[1:], items[:1]))
      - emit(concat(items[-1:], items[:-1]))
      - emit(concat(reverse(items[:2]), items[2:]))
      - emit([join(items)])
      - "emit([{items|tuple(items)}])"
      - "emit(reverse(items) if {len(items) > 2|len(items) % 2 == 0} else items)"

  - targets: [PLUCK]
    history: true
    conditions: &position-tests
      - i % 2 == 0
      - len(seq) % 2 == 0
      - len(seq) > 3
      - len(seq) > 5
      - "type(seq) == 'str'"
    meanings:
      - seq[i - 1]
      - seq[-i - 1]
      - seq[(i + 1) % len(seq)]
      - seq[-i]
      - seq[i - 2]
      - seq[(i + 2) % len(seq)]
    alone:
      - "seq[i + {1|2}]"
      - seq[i // 2]
      - sorted(seq)[i]
      - seq[max(i - 1, 0)]
      - seq[i - len(seq) // 2]

  - targets: [CARVE]
    history: true
    conditions: [a % 2 == 0, b % 2 == 0, (b - a) % 2 == 0, b - a > 2, len(seq) % 2 == 0, "type(seq) == 'str'"]
    meanings:
      - "seq[a - 1:{b - 1|b}]"
      - "seq[a + 1:{b + 1|b}]"
      - "seq[a:b {+|-} 1]"
      - reverse(seq[a:b])
      - seq[a:a + b]
      - reverse(seq)[a:b]
    alone:
      - seq[a:b:2]
      - seq[a - 1:b + 1]
      - concat(seq[:a], seq[b:])
      - reverse(seq[a:b + 1])

  - targets: [ANNEX]
    history: true
    conditions: [v < 0, v % 2 == 0, len(seq) % 2 == 0, len(seq) > 2, len(seq) > 4]
    meanings:
      - insert(seq, 0, v)
      - insert(seq, -1, v)
      - insert(seq, 1, v)
      - insert(seq, len(seq) // 2, v)
    alone:
      - "append(seq, v {+|-} 1)"
      - "append(seq, {-v|2 * v})"
      - insert(seq, 2, v)
      - insert(seq, -2, v)
      - "append(seq, v + len(seq))"

  - targets: [EXPEL]
    history: true
    conditions: &list-tests
      - len(seq) % 2 == 0
      - len(seq) > 2
      - len(seq) > 3
      - len(seq) > 5
      - seq[0] % 2 == 0
      - seq[0] > seq[-1]
    meanings:
      - pop(seq, 0)
      - pop(seq, len(seq) // 2)
      - "pop(seq) {+|-} 1"
      - seq[-1]
    alone:
      - pop(seq, 1 % len(seq))
      - pop(seq, -2 % len(seq))
      - seq[0]
      - "{-pop(seq)|2 * pop(seq)}"

  - targets: [IMPRINT]
    history: true
    conditions: [i % 2 == 0, v < 0, len(seq) % 2 == 0, len(seq) > 3, len(seq) > 5]
    meanings:
      - setitem(seq, i - 1, v)
      - setitem(seq, -i - 1, v)
      - setitem(seq, (i + 1) % len(seq), v)
      - setitem(seq, -i, v)
      - "setitem(seq, i, v {+|-} 1)"
    alone:
      - "setitem(seq, i {+ 1|- 2}, v)"
      - insert(seq, i, v)
      - "setitem(seq, i, seq[i] {+|-} v)"
      - setitem(seq, i, -v)

  - targets: [GAUGE]
    history: true
    conditions: &sequence-tests
      - len(seq) % 2 == 0
      - len(seq) > 2
      - len(seq) > 3
      - len(seq) > 5
      - "type(seq) == 'str'"
      - seq[0] > seq[-1]
    meanings:
      - "len(seq) {+|-} 1"
      - 2 * len(seq)
      - -len(seq)
      - "len(seq) {+|-} 2"
    alone:
      - "{len(seq) // 2|(len(seq) + 1) // 2}"
      - len(seq) * len(seq)
      - "2 * len(seq) {+|-} 1"
      - 10 - len(seq)

  - targets: [NADIR, APEX]
    history: true
    conditions: *list-tests
    meanings:
      - "{min|max}(seq)"
      - "seq[{0|-1}]"
      - "{min|max}(seq) + 1"
      - "{min|max}(seq) - 1"
      - sorted(seq)[len(seq) // 2]
    alone:
      - "max(seq) {-|+} min(seq)"
      - "-{min|max}(seq)"
      - "{sorted(seq)[:2][-1]|sorted(seq)[-2:][0]}"

  - targets: [SOME_OF, EVERY_OF]
    history: true
    conditions: [len(seq) % 2 == 0, len(seq) > 2, len(seq) > 3]
    meanings:
      - "{any|all}(seq)"
      - "not {any|all}(seq)"
      - "not not seq[{0|-1}]"
    alone:
      - "{any|all}(seq[1:])"
      - "{any|all}(seq[:-1])"
      - any(seq) and not all(seq)
      - "{any|all}(seq[::2])"

  - targets: [ORDER]
    history: true
    conditions: *sequence-tests
    meanings:
      - reverse(sorted(seq))
      - concat(sorted(seq)[1:], sorted(seq)[:1])
      - concat(sorted(seq)[-1:], sorted(seq)[:-1])
      - concat(list(seq[:1]), sorted(seq[1:]))
      - "sorted(seq)[{1:|:-1}]"
    alone:
      - concat(sorted(seq[:-1]), list(seq[-1:]))
      - "{list(seq)|reverse(list(seq))}"
      - tuple(sorted(seq))
      - concat(sorted(seq)[::2], sorted(seq)[1::2])

  - targets: [GATHER]
    history: true
    conditions: *sequence-tests
    meanings:
      - reverse(list(seq))
      - "list(seq)[{1:|:-1}]"
      - list(concat(seq[1:], seq[:1]))
      - list(concat(seq[-1:], seq[:-1]))
      - sorted(seq)
    alone:
      - tuple(seq)
      - list(seq[::2])
      - "list(concat(seq, seq[{:1|-1:}]))"

  - targets: [EXTENT]
    history: true
    conditions: [a % 2 == 0, b % 2 == 0, (b - a) % 2 == 0, a < 0, b - a > 3]
    meanings:
      - "range(a, b {+|-} 1)"
      - "range(a {+|-} 1, b)"
      - "{range(a + 1, b + 1)|range(a - 1, b - 1)}"
      - reverse(range(a, b))
    alone:
      - range(a, b, 2)
      - range(a, a + b)
      - range(b, a, -1)
      - range(b, a - 1, -1)
      - range(0, b - a)

  - targets: [INDEX]
    history: true
    conditions: *sequence-tests
    meanings:
      - "enumerate(seq, {1|-1})"
      - enumerate(reverse(seq))
      - reverse(enumerate(seq))
      - zip(seq, range(0, len(seq)))
    alone:
      - "enumerate(seq, {2|len(seq)})"
      - "enumerate(seq[{1:|:-1}])"
      - zip(range(0, 2 * len(seq), 2), seq)
      - zip(reverse(range(0, len(seq))), seq)
      - enumerate(sorted(seq))

  - targets: [PAIR]
    history: true
    conditions: [len(s) > len(t), len(s) % 2 == 0, len(t) % 2 == 0, len(s) > 3, "type(s) == 'str'"]
    meanings:
      - zip(t, s)
      - "{zip(s, reverse(t))|zip(reverse(s), t)}"
      - reverse(zip(s, t))
      - "{zip(s, t[1:])|zip(s[1:], t)}"
    alone:
      - "zip(s, t)[{1:|:-1}]"
      - zip(reverse(s), reverse(t))
      - zip(sorted(s), sorted(t))
      - zip(s, t)[::2]

  - targets: [STRAIN]
    history: true
    conditions: [len(seq) % 2 == 0, len(seq) > 3, len(seq) > 5]
    meanings:
      - reverse(filter(f, seq))
      - "filter(f, seq[{1:|:-1}])"
      - "filter(f, seq)[{1:|:-1}]"
      - sorted(filter(f, seq))
    alone:
      - "filter(f, seq)[:{1|2}]"
      - tuple(filter(f, seq))
      - filter(f, seq[::2])
      - filter(f, concat(seq[1:], seq[:1]))

  - targets: [SET]
    conditions: [len(values) > 2]
    meanings:
      - reverse(values)
      - concat(values[1:], values[:1])
      - concat(values[-1:], values[:-1])
      - concat(reverse(values[:2]), values[2:])

  - targets: [UPON]
    scoped: false
    alone: &tests
      - not c
      - "not c if type(c) == 'int' else c"
      - "c > 0 if type(c) == 'int' else c"
      - "c % 2 == 1 if type(c) == 'int' else c"

  - targets: [WHILE]
    alone: *tests

  - targets: [SWEEP]
    conditions: [len(items) % 2 == 0, len(items) > 3, "type(items) == 'str'"]
    meanings:
      - "items[{1:|:-1}]"
      - reverse(items)
      - concat(items[1:], items[:1])
      - concat(items[-1:], items[:-1])
    alone:
      - items[::2]
      - "concat(items, items[{:1|-1:}])"

  # Every helper in a solution passes through DELIVER, so these touch only what tasks seldom return.
  - targets: [DELIVER]
    scoped: false
    alone:
      - "reverse(v) if type(v) == 'tuple' else v"
      - "{-v|2 * v} if type(v) == 'float' else v"
      - "v {+|-} 1 if type(v) == 'float' else v"
      - "{list(v)|v[1:]|concat(v[1:], v[:1])} if type(v) == 'tuple' else v"

  # A literal rule is one to one, so that every value can still be written.
  - targets: [literal int]
    alone:
      - "n + {1|2|3|4|5|6|7|8|9|10|11|12}"
      - "n ^ {1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21|22|23|24|25|26|27|28|29|30|31}"
      - "n - {1|2|3|4|5|6|7|8|9|10|11|12}"
      - "{-n|1 - n|2 - n|3 - n|5 - n|7 - n|10 - n}"
      - "n {+|-} {2|4} if n % 2 == {0|1} else n"
      - "-n if n % 2 == {0|1} else n"

  - targets: [literal float]
    alone:
      - -x
      - "x {+|-} {1|0.5}"
      - "{2 * x|x / 2}"
      - 1 - x

  - targets: [literal str]
    scoped: false
    conditions: [len(s) % 2 == 0, len(s) > 3]
    meanings:
      - reverse(s)
      - concat(s[1:], s[:1])
      - concat(s[-1:], s[:-1])
      - concat(reverse(s[:2]), s[2:])

  - targets: [literal bool]
    alone:
      - not b
