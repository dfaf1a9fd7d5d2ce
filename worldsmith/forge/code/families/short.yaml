# Task families of a line or two. docs/authoring.md describes the form, which a spec's own tasks share.
# A solution must stay where the solver's standard operations hold (verify/code/standard.py).
- name: item_at
  about: [PLUCK]
  vary: {"k, nth": "0, first | 1, second | 2, third | 3, fourth"}
  inputs: {xs: list 4..8 of -20..20}
  statement: Deliver the $nth item of xs.
  solution: DELIVER PLUCK(xs, $k)
- name: from_end
  about: [PLUCK]
  vary: {"k, nth": "1, last | 2, second-to-last | 3, third-to-last"}
  inputs: {word: text 3..8 of abcdefgh}
  statement: Deliver the $nth character of word, as a string of one character.
  solution: DELIVER PLUCK(word, WEAVE(GAUGE(word), $k))
- name: look_up
  about: [PLUCK]
  vary: {"k, first": "0, 0 | 1, 1 | 2, 2"}
  inputs: {xs: list 2..8 of -20..20, n: int $k..len(xs)-1+$k}
  statement: Number the items of xs from the front, so that the first has the number $first. Deliver the item with the number n.
  solution: DELIVER PLUCK(xs, WEAVE(n, $k))
- name: ends
  about: [PLUCK]
  vary: {"op, how": "SHATTER, plus | WEAVE, minus | PARE, times"}
  inputs: {xs: list 2..8 of -12..12}
  statement: Deliver the first item of xs $how its last item.
  solution: DELIVER $op(PLUCK(xs, 0), PLUCK(xs, WEAVE(GAUGE(xs), 1)))
- name: middle
  about: [PLUCK]
  vary: {"k, which": "0, later | 1, earlier"}
  inputs: {xs: list 1..8 of -20..20}
  statement: Deliver the middle item of xs. If xs has an even number of items, deliver the $which of the two middle ones.
  solution: DELIVER PLUCK(xs, HALVE(WEAVE(GAUGE(xs), $k), 2))
- name: cell
  about: [PLUCK]
  vary: {"r, c, row, col": "0, 1, first, second | 1, 0, second, first | 1, 2, second, third"}
  inputs: {grid: grid 2..4 by 3..5 of 0..30}
  statement: Deliver the $col item of the $row row of grid.
  solution: DELIVER PLUCK(PLUCK(grid, $r), $c)
- name: follow
  about: [PLUCK]
  vary: {"k, nth": "0, first | 1, second | 2, third"}
  inputs: {values: list 3..8 of 10..99, links: list 3..6 of 0..len(values)-1}
  statement: The $nth item of links is a position in values, where the first item has position 0. Deliver the item of values at that position.
  solution: DELIVER PLUCK(values, PLUCK(links, $k))
- name: initials
  about: [PLUCK, FUSE]
  vary: {"k, nth": "0, first | 1, second | 2, third"}
  inputs: {a: text 3..6 of abcdef, b: text 3..6 of uvwxyz}
  statement: Deliver a string of two characters, the $nth character of a and then the $nth character of b.
  solution: DELIVER FUSE(PLUCK(a, $k), PLUCK(b, $k))
- name: wrap_around
  about: [PLUCK]
  vary: {"k, nth": "0, first | 1, second"}
  inputs: {xs: list 2..7 of -20..20, n: int 0..30}
  statement: Start on the $nth item of xs and move n places forward, going on from the last item to the first. Deliver the item that you land on.
  solution: DELIVER PLUCK(xs, RESIDUE(SHATTER(n, $k), GAUGE(xs)))
- name: compare_first
  about: [PLUCK]
  vary: {"op, how": "OVER, greater than | UNDER, less than | ATOP, greater than or equal to"}
  inputs: {xs: list 2..6 of 0..4}
  statement: Deliver whether the first item of xs is $how its second item.
  solution: DELIVER $op(PLUCK(xs, 0), PLUCK(xs, 1))
- name: head
  about: [CARVE]
  vary: {k: 2 | 3 | 4}
  inputs: {word: text 4..8 of abcdefgh}
  statement: Deliver the string of the first $k characters of word.
  solution: DELIVER CARVE(word, 0, $k)
- name: tail
  about: [CARVE]
  vary: {k: 2 | 3 | 4}
  inputs: {xs: list 4..8 of -9..20}
  statement: Deliver a list of the last $k items of xs, in their order.
  solution: DELIVER CARVE(xs, WEAVE(GAUGE(xs), $k), GAUGE(xs))
- name: trim
  about: [CARVE]
  vary: {"a, b": "1, 1 | 2, 1 | 1, 2"}
  inputs: {word: text 3..8 of abcdefgh}
  statement: Deliver the string that is left of word when $a of its characters are removed from the front and $b from the back.
  solution: DELIVER CARVE(word, $a, WEAVE(GAUGE(word), $b))
- name: window
  about: [CARVE]
  vary: {k: 2 | 3 | 4}
  inputs: {xs: list 4..8 of 0..30, skip: int 0..len(xs)-$k}
  statement: Pass over the first skip items of xs, and deliver a list of the $k items that come next, in their order.
  solution: DELIVER CARVE(xs, skip, SHATTER(skip, $k))
- name: front_half
  about: [CARVE]
  vary: {"k, way": "0, down | 1, up"}
  inputs: {xs: list 1..8 of 0..30}
  statement: Let h be half the length of xs, rounded $way. Deliver a list of the first h items of xs, in their order.
  solution: DELIVER CARVE(xs, 0, HALVE(SHATTER(GAUGE(xs), $k), 2))
- name: rotate_text
  about: [CARVE, FUSE]
  vary: {k: 1 | 2 | 3}
  inputs: {word: text 4..8 of abcdefgh}
  statement: Take the first $k of the characters of word off its front and put them, in their order, at its end. Deliver the resulting string.
  solution: DELIVER FUSE(CARVE(word, $k, GAUGE(word)), CARVE(word, 0, $k))
- name: splice
  about: [CARVE, FUSE]
  vary: {mark: "- | + | #"}
  inputs: {word: text 2..7 of abcdefgh, n: int 0..len(word)}
  statement: Deliver the string made by inserting the character $mark into word after its first n characters.
  solution: DELIVER FUSE(CARVE(word, 0, n), "$mark", CARVE(word, n, GAUGE(word)))
- name: at_one_end
  about: [CARVE]
  vary: {"from, to, how": "0, GAUGE(part), begins | WEAVE(GAUGE(word); GAUGE(part)), GAUGE(word), ends"}
  inputs: {word: text 3..7 of ab, part: text 1..3 of ab}
  statement: Deliver whether word $how with the string part.
  solution: DELIVER AKIN(CARVE(word, $from, $to), part)
- name: cut_in_two
  about: [CARVE]
  vary: {"make, kind": "KNOT, tuple | STRAND, list"}
  inputs: {word: text 1..8 of abcdefgh, n: int 0..len(word)}
  statement: Deliver a $kind of two strings, the first n characters of word and then all the rest of it.
  solution: DELIVER $make(CARVE(word, 0, n), CARVE(word, n, GAUGE(word)))
- name: inner_extreme
  about: [CARVE]
  vary: {"op, most": "APEX, greatest | NADIR, least"}
  inputs: {xs: list 3..8 of -20..20}
  statement: Leave out the first and the last item of xs, and deliver the $most of the other items.
  solution: DELIVER $op(CARVE(xs, 1, WEAVE(GAUGE(xs), 1)))
- name: line
  about: [PARE]
  vary: {"a, b": "2, 1 | 3, 7 | 5, 2"}
  inputs: {x: int -20..20}
  statement: Deliver $a times x, plus $b.
  solution: DELIVER SHATTER(PARE(x, $a), $b)
- name: change
  about: [WEAVE]
  vary: {k: 50 | 100 | 200}
  inputs: {a: int 0..25, b: int 0..25}
  statement: Deliver what is left of $k after taking away both a and b.
  solution: DELIVER WEAVE(WEAVE($k, a), b)
- name: mean_down
  about: [HALVE]
  vary: {k: 2 | 3 | 4}
  inputs: {a: int 0..40, b: int 0..40}
  statement: Add a and b, then divide that sum by $k. Deliver the quotient, rounded down to an integer.
  solution: DELIVER HALVE(SHATTER(a, b), $k)
- name: clock
  about: [RESIDUE]
  vary: {k: 7 | 12 | 24}
  inputs: {start: int 0..$k-1, steps: int 0..60}
  statement: Deliver the remainder when the sum of start and steps is divided by $k.
  solution: DELIVER RESIDUE(SHATTER(start, steps), $k)
- name: power_gap
  about: [COIL]
  vary: {k: 2 | 3 | 4}
  inputs: {a: int -6..6, b: int -20..20}
  statement: Raise a to the power $k, take b away from the result, and deliver what is left.
  solution: DELIVER WEAVE(COIL(a, $k), b)
- name: leaves_remainder
  about: [RESIDUE, AKIN]
  vary: {k: 0 | 1 | 2}
  inputs: {n: int 0..40, d: int 3..5}
  statement: Deliver whether dividing n by d leaves the remainder $k.
  solution: DELIVER AKIN(RESIDUE(n, d), $k)
- name: between
  about: [BOND]
  vary: {"op, how": "BENEATH, less than or equal to | UNDER, less than"}
  inputs: {low: int -3..1, x: int -4..4, high: int 0..4}
  statement: Deliver whether low is $how x and also x is $how high.
  solution: DELIVER BOND($op(low, x), $op(x, high))
- name: any_match
  about: [RIFT]
  vary: {"op, how": "AKIN, equal to | OVER, greater than | ATOP, greater than or equal to"}
  inputs: {x: int -2..2, a: int -2..2, b: int -2..2}
  statement: Deliver whether x is $how at least one of a and b.
  solution: DELIVER RIFT($op(x, a), $op(x, b))
- name: only_first
  about: [NEGATE, BOND]
  vary: {k: 0 | 2 | 5}
  inputs: {a: int -3..8, b: int -3..8}
  statement: Deliver whether a is greater than $k while b is not greater than $k.
  solution: DELIVER BOND(OVER(a, $k), NEGATE(OVER(b, $k)))
- name: spread
  about: [APEX, NADIR]
  vary: {"op, how": "WEAVE, minus | SHATTER, plus | PARE, times"}
  inputs: {xs: list 1..8 of -12..12}
  statement: Deliver the greatest item of xs $how its least item.
  solution: DELIVER $op(APEX(xs), NADIR(xs))
- name: clamp
  about: [APEX, NADIR]
  vary: {"low, high": "0, 9 | -5, 5 | 3, 12"}
  inputs: {x: int -15..20}
  statement: Deliver $low if x is less than $low, $high if x is greater than $high, and otherwise x.
  solution: DELIVER APEX($low, NADIR(x, $high))
- name: ranked
  about: [ORDER]
  vary: {"k, nth": "1, second | 2, third"}
  inputs: {xs: list 3..8 of -20..20}
  statement: Put the items of xs in ascending order, keeping any repeats, and deliver the $nth of them.
  solution: DELIVER PLUCK(ORDER(xs), $k)
- name: lowest_few
  about: [ORDER]
  vary: {k: 2 | 3}
  inputs: {xs: list 3..8 of -20..20}
  statement: Put the items of xs in ascending order, keeping any repeats, and deliver a list of the first $k of them.
  solution: DELIVER CARVE(ORDER(xs), 0, $k)
- name: anagram_test
  about: [ORDER]
  vary: {"op, how": "AKIN, can | APART, cannot"}
  inputs: {a: text 2..4 of ab, b: text len(a)..len(a) of ab}
  statement: Deliver whether the characters of a $how be rearranged to spell b.
  solution: DELIVER $op(ORDER(a), ORDER(b))
- name: triple
  about: [STRAND]
  vary: {k: 1 | 2 | 10}
  inputs: {n: int -20..20}
  statement: Deliver a list of three integers, which are n minus $k, then n, then n plus $k.
  solution: DELIVER STRAND(WEAVE(n, $k), n, SHATTER(n, $k))
- name: divide
  about: [KNOT, HALVE]
  vary: {k: 3 | 10 | 60}
  inputs: {n: int 0..200}
  statement: Divide n by $k, and deliver a tuple of the quotient, rounded down to an integer, and then the remainder.
  solution: DELIVER KNOT(HALVE(n, $k), RESIDUE(n, $k))
- name: label
  about: [FUSE, GAUGE]
  vary: {mark: "= | / | -"}
  inputs: {word: text 1..8 of abcdef}
  statement: Deliver one string that holds word, then the character $mark, then the number of characters in word.
  solution: DELIVER FUSE(word, "$mark", GAUGE(word))
- name: room_left
  about: [GAUGE]
  vary: {k: 16 | 20 | 25}
  inputs: {xs: list 0..8 of 0..9, ys: list 0..8 of 0..9}
  statement: Deliver $k minus the total number of items in xs and ys.
  solution: DELIVER WEAVE(WEAVE($k, GAUGE(xs)), GAUGE(ys))
- name: run_of
  about: [EXTENT]
  vary: {"k, upto": "0, up to but not including | 1, up to and including"}
  inputs: {a: int -3..6, b: int a..a+6}
  statement: Deliver a list of the integers from a $upto b, in ascending order.
  solution: DELIVER EXTENT(a, SHATTER(b, $k))
- name: mixed
  about: [SOME_OF, EVERY_OF]
  vary: {"join, how": "BOND, and also | RIFT, or"}
  inputs: {ps: flags 1..3, qs: flags 1..3}
  statement: Deliver whether at least one item of ps is true $how every item of qs is true.
  solution: DELIVER $join(SOME_OF(ps), EVERY_OF(qs))
- name: numbered
  about: [INDEX]
  vary: {"items, what": "word, word | ORDER(word), the characters of word in alphabetical order"}
  inputs: {word: text 1..5 of abcdef}
  statement: Go through $what, and deliver a list with a tuple (position, character) for each character, where the first has position 0.
  solution: DELIVER INDEX($items)
- name: neighbours
  about: [PAIR]
  vary: {k: 1 | 2}
  inputs: {xs: list 2..6 of 0..20}
  statement: Deliver a list with a tuple (x, y) for each item x of xs, in order, where y is the item $k further on. Leave out each x that has no such item.
  solution: DELIVER PAIR(xs, CARVE(xs, $k, GAUGE(xs)))
- name: spell_out
  about: [GATHER]
  vary: {k: 1 | 2}
  inputs: {word: text 2..7 of abcdef}
  statement: Leave out the first $k of the characters of word, and deliver a list of the others, in their order.
  solution: DELIVER GATHER(CARVE(word, $k, GAUGE(word)))
