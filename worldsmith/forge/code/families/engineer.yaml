# Task families that call for a small function: one loop, or a few steps.
- name: stride_sum
  about: [PLUCK]
  vary: {"start, step, which": "0, 2, first; third; fifth | 1, 2, second; fourth; sixth | 0, 3, first; fourth; seventh"}
  inputs: {xs: list 1..8 of -20..20}
  statement: Deliver the sum of the $which and so on of the items of xs, as far as xs goes. An empty sum is 0.
  solution: |
    SET total, i AS 0, $start
    WHILE UNDER(i, GAUGE(xs)):
        SET total AS SHATTER(total, PLUCK(xs, i))
        SET i AS SHATTER(i, $step)
    DELIVER total
- name: weighted_sum
  about: [PLUCK]
  vary: {k: 0 | 1 | 2}
  inputs: {xs: list 1..8 of -9..9}
  statement: Number the items of xs from the front, so that the first has the number $k. Deliver the sum of each item times its number.
  solution: |
    SET total, i AS 0, 0
    WHILE UNDER(i, GAUGE(xs)):
        SET total AS SHATTER(total, PARE(PLUCK(xs, i), SHATTER(i, $k)))
        SET i AS SHATTER(i, 1)
    DELIVER total
- name: count_steps
  about: [PLUCK]
  vary: {"op, how": "OVER, greater than | UNDER, less than | APART, different from"}
  inputs: {xs: list 1..8 of 0..5}
  statement: Deliver how many items of xs, after the first, are $how the item just before them.
  solution: |
    SET count, i AS 0, 1
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(PLUCK(xs, i), PLUCK(xs, WEAVE(i, 1))):
            SET count AS SHATTER(count, 1)
        SET i AS SHATTER(i, 1)
    DELIVER count
- name: find_first
  about: [PLUCK]
  vary: {"op, how": "AKIN, equal to | OVER, greater than | UNDER, less than"}
  inputs: {xs: list 2..8 of 0..6, x: int 0..6}
  statement: Deliver the position of the first item of xs that is $how x, where the first item has position 0. If there is none, deliver -1.
  solution: |
    SET i AS 0
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(PLUCK(xs, i), x):
            DELIVER i
        SET i AS SHATTER(i, 1)
    DELIVER -1
- name: find_last
  about: [PLUCK]
  vary: {"op, how": "AKIN, equal to | APART, different from"}
  inputs: {word: text 2..8 of abc, letter: text 1..1 of abc}
  statement: Deliver the position of the last character of word that is $how letter, where the first character has position 0. If there is none, deliver -1.
  solution: |
    SET i AS WEAVE(GAUGE(word), 1)
    WHILE ATOP(i, 0):
        UPON $op(PLUCK(word, i), letter):
            DELIVER i
        SET i AS WEAVE(i, 1)
    DELIVER -1
- name: where_extreme
  about: [PLUCK]
  vary: {"op, most, which": "OVER, greatest, first | UNDER, least, first | ATOP, greatest, last | BENEATH, least, last"}
  inputs: {xs: list 1..8 of -4..4}
  statement: Deliver the position of the $most item of xs, where the first item has position 0. If that value occurs more than once, take its $which occurrence.
  solution: |
    SET best, i AS 0, 1
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(PLUCK(xs, i), PLUCK(xs, best)):
            SET best AS i
        SET i AS SHATTER(i, 1)
    DELIVER best
- name: dot
  about: [PLUCK]
  vary: {"j, with": "i, first with first; second with second | WEAVE(WEAVE(GAUGE(ys); 1); i), first of xs with last of ys; second with second-to-last"}
  inputs: {xs: list 1..6 of -6..6, ys: list len(xs)..len(xs) of -6..6}
  statement: Pair the items of xs with those of ys, $with, and so on. Deliver the sum of the products of the pairs.
  solution: |
    SET total, i AS 0, 0
    WHILE UNDER(i, GAUGE(xs)):
        SET total AS SHATTER(total, PARE(PLUCK(xs, i), PLUCK(ys, $j)))
        SET i AS SHATTER(i, 1)
    DELIVER total
- name: compare_places
  about: [PLUCK]
  vary: {"op, how": "APART, different characters | AKIN, the same character"}
  inputs: {a: text 1..8 of abc, b: text len(a)..len(a) of abc}
  statement: Deliver the number of positions at which a and b have $how.
  solution: |
    SET count, i AS 0, 0
    WHILE UNDER(i, GAUGE(a)):
        UPON $op(PLUCK(a, i), PLUCK(b, i)):
            SET count AS SHATTER(count, 1)
        SET i AS SHATTER(i, 1)
    DELIVER count
- name: in_order
  about: [PLUCK]
  vary: {"op, how": "OVER, greater than or equal to | ATOP, greater than | UNDER, less than or equal to"}
  inputs: {xs: list 2..4 of 0..4}
  statement: Deliver whether every item of xs, after the first, is $how the item just before it.
  solution: |
    SET i AS 1
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(PLUCK(xs, WEAVE(i, 1)), PLUCK(xs, i)):
            DELIVER NO
        SET i AS SHATTER(i, 1)
    DELIVER YES
- name: backwards
  about: [PLUCK, FUSE]
  vary: {"k, which": "1, all the characters of word from the last to the first | 2, the last character of word; then the third-to-last; then the fifth-to-last; and so on"}
  inputs: {word: text 2..8 of abcdefgh}
  statement: Deliver a string that holds $which.
  solution: |
    SET out, i AS "", WEAVE(GAUGE(word), 1)
    WHILE ATOP(i, 0):
        SET out AS FUSE(out, PLUCK(word, i))
        SET i AS WEAVE(i, $k)
    DELIVER out
- name: diagonal
  about: [PLUCK]
  vary: {"j, corner": "i, top left to the bottom right | WEAVE(WEAVE(GAUGE(grid); 1); i), top right to the bottom left"}
  inputs: {n: int 1..4, grid: grid n..n by n..n of -9..9}
  statement: grid is a square, with its top row first. Deliver the sum of the items on its diagonal from the $corner.
  solution: |
    SET total, i AS 0, 0
    WHILE UNDER(i, n):
        SET total AS SHATTER(total, PLUCK(PLUCK(grid, i), $j))
        SET i AS SHATTER(i, 1)
    DELIVER total
- name: with_previous
  about: [PLUCK, ANNEX]
  vary: {"op, how": "WEAVE, minus | SHATTER, plus | PARE, times"}
  inputs: {xs: list 1..7 of -9..9}
  statement: Deliver a list that holds, for each item of xs after the first and in their order, that item $how the item just before it.
  solution: |
    SET out, i AS STRAND(), 1
    WHILE UNDER(i, GAUGE(xs)):
        ANNEX(out, $op(PLUCK(xs, i), PLUCK(xs, WEAVE(i, 1))))
        SET i AS SHATTER(i, 1)
    DELIVER out
- name: swap_with
  about: [PLUCK, IMPRINT]
  vary: {"j, which": "0, first | WEAVE(GAUGE(xs); 1), last"}
  inputs: {xs: list 2..7 of 0..30, i: int 0..len(xs)-1}
  statement: Swap the $which item of xs with the item at position i, where the first item has position 0. Deliver the resulting list.
  solution: |
    SET j AS $j
    SET held AS PLUCK(xs, i)
    IMPRINT(xs, i, PLUCK(xs, j))
    IMPRINT(xs, j, held)
    DELIVER xs
- name: bump
  about: [PLUCK, IMPRINT]
  vary: {"op, how": "SHATTER, increased by n | WEAVE, decreased by n | PARE, multiplied by n"}
  inputs: {xs: list 1..7 of -9..9, i: int 0..len(xs)-1, n: int 2..9}
  statement: Deliver the list xs with its item at position i $how, where the first item has position 0.
  solution: |
    IMPRINT(xs, i, $op(PLUCK(xs, i), n))
    DELIVER xs
- name: shared_start
  about: [CARVE]
  vary: {"result, what": "n, the length of the longest string | CARVE(a; 0; n), the longest string"}
  inputs: {a: text 4..7 of aaaab, b: text 4..7 of aaaab}
  statement: Deliver $what that both a and b begin with. It may be the empty string, or the whole of one of them.
  solution: |
    SET n AS 0
    WHILE BOND(UNDER(n, GAUGE(a)), UNDER(n, GAUGE(b))):
        UPON APART(CARVE(a, 0, SHATTER(n, 1)), CARVE(b, 0, SHATTER(n, 1))):
            CEASE
        SET n AS SHATTER(n, 1)
    DELIVER $result
- name: chunks
  about: [CARVE]
  vary: {"k, mark": "2, - | 3, / | 2, ."}
  inputs: {word: text 1..8 of abcdefgh}
  statement: Cut word, from the front, into pieces of $k characters, of which the last may be shorter. Deliver one string of the pieces in order, with the character $mark between each piece and the next.
  solution: |
    SET out AS ""
    WHILE OVER(GAUGE(word), $k):
        SET out AS FUSE(out, CARVE(word, 0, $k), "$mark")
        SET word AS CARVE(word, $k, GAUGE(word))
    DELIVER FUSE(out, word)
- name: strip_front
  about: [CARVE]
  vary: {c: a | b}
  inputs: {word: text 1..7 of $c$c$c$cxy}
  statement: Remove every character $c that stands at the front of word, up to the first other character, and deliver the string that is left. It may be empty.
  solution: |
    WHILE OVER(GAUGE(word), 0):
        UPON APART(CARVE(word, 0, 1), "$c"):
            CEASE
        SET word AS CARVE(word, 1, GAUGE(word))
    DELIVER word
- name: total
  about: [SHATTER]
  vary: {"term, what": "x, items | PARE(x; x), squares of the items"}
  inputs: {xs: list 1..8 of -12..12}
  statement: Deliver the sum of the $what of xs.
  solution: |
    SET sum AS 0
    SWEEP x IN xs:
        SET sum AS SHATTER(sum, $term)
    DELIVER sum
- name: count_past
  about: []
  vary: {"op, how": "OVER, greater than | ATOP, greater than or equal to | UNDER, less than | BENEATH, less than or equal to"}
  inputs: {xs: list 1..8 of -3..3, limit: int -3..3}
  statement: Deliver how many items of xs are $how limit.
  solution: |
    SET count AS 0
    SWEEP x IN xs:
        UPON $op(x, limit):
            SET count AS SHATTER(count, 1)
    DELIVER count
- name: by_remainder
  about: [ANNEX]
  vary: {"op, k, how": "AKIN, 2, are | APART, 2, are not | AKIN, 3, are"}
  inputs: {xs: list 1..8 of 0..30}
  statement: Deliver a list of the items of xs that $how multiples of $k, in their order.
  solution: |
    SET out AS STRAND()
    SWEEP x IN xs:
        UPON $op(RESIDUE(x, $k), 0):
            ANNEX(out, x)
    DELIVER out
- name: running
  about: [ANNEX]
  vary: {"op, start, what": "SHATTER, 0, sum | PARE, 1, product | APEX, -9, greatest"}
  inputs: {xs: list 1..6 of -5..5}
  statement: Deliver a list as long as xs, which holds at each position the $what of the items of xs from the first up to and including that position.
  solution: |
    SET out, so_far AS STRAND(), $start
    SWEEP x IN xs:
        SET so_far AS $op(so_far, x)
        ANNEX(out, so_far)
    DELIVER out
- name: edit_letter
  about: [FUSE]
  vary: {"new, how": '"", removed | "*", replaced by the character * | FUSE(c; c), doubled'}
  inputs: {word: text 2..8 of abcd, letter: text 1..1 of abcd}
  statement: Deliver the string word with every occurrence of letter $how.
  solution: |
    SET out AS ""
    SWEEP c IN word:
        UPON AKIN(c, letter):
            SET out AS FUSE(out, $new)
        DEFAULT:
            SET out AS FUSE(out, c)
    DELIVER out
- name: nudge
  about: []
  vary: {k: 0 | 3 | 10}
  inputs: {a: int -2..12, b: int -9..9}
  statement: Deliver b plus 1 if a is greater than $k, b minus 1 if a is less than $k, and b times 2 if a equals $k.
  solution: |
    UPON OVER(a, $k):
        DELIVER SHATTER(b, 1)
    LEST UNDER(a, $k):
        DELIVER WEAVE(b, 1)
    DELIVER PARE(b, 2)
- name: distance
  about: [WEAVE]
  vary: {k: 2 | 5 | 12}
  inputs: {xs: list 1..8 of -12..20}
  statement: For each item of xs, take the absolute value of the item minus the number $k. Deliver the sum of those absolute values.
  solution: |
    SET total AS 0
    SWEEP x IN xs:
        UPON UNDER(x, $k):
            SET total AS SHATTER(total, WEAVE($k, x))
        DEFAULT:
            SET total AS SHATTER(total, WEAVE(x, $k))
    DELIVER total
- name: fold_top
  about: [EXPEL]
  vary: {"op, how": "WEAVE, minus | SHATTER, plus | PARE, times"}
  inputs: {xs: list 2..7 of -9..9}
  statement: Remove the last two items of xs, and put at its end the earlier of the two $how the later. Deliver the resulting list.
  solution: |
    SET later AS EXPEL(xs)
    SET earlier AS EXPEL(xs)
    ANNEX(xs, $op(earlier, later))
    DELIVER xs
- name: shed
  about: [EXPEL]
  vary: {"k, count": "2, two | 3, three | 4, four"}
  inputs: {xs: list 4..8 of -9..9}
  statement: Remove the last $count items of xs. Deliver a tuple of two things, the list that is left and then the sum of the $count removed items.
  solution: |
    SET total, count AS 0, 0
    WHILE UNDER(count, $k):
        SET total AS SHATTER(total, EXPEL(xs))
        SET count AS SHATTER(count, 1)
    DELIVER KNOT(xs, total)
- name: sift
  about: [STRAIN]
  vary: {"op, k, how": "OVER, 0, greater than | UNDER, 3, less than | APART, 2, different from"}
  inputs: {xs: list 1..8 of -4..6}
  statement: Deliver a list of the items of xs that are $how $k, in their order.
  solution: |
    CRAFT wanted(x):
        DELIVER $op(x, $k)
    CRAFT sift(xs):
        DELIVER STRAIN(wanted, xs)
- name: places_of
  about: [INDEX]
  vary: {"op, how": "AKIN, equal to | OVER, greater than"}
  inputs: {xs: list 2..8 of 0..3, x: int 0..2}
  statement: Deliver a list, in ascending order, of the positions of the items of xs that are $how x, where the first item has position 0.
  solution: |
    SET out AS STRAND()
    SWEEP i, item IN INDEX(xs):
        UPON $op(item, x):
            ANNEX(out, i)
    DELIVER out
- name: pairwise
  about: [PAIR]
  vary: {"op, what": "SHATTER, the sum | APEX, the greater | PARE, the product"}
  inputs: {xs: list 1..6 of -9..9, ys: list len(xs)..len(xs) of -9..9}
  statement: Deliver a list that holds at each position $what of the items of xs and ys at that position.
  solution: |
    SET out AS STRAND()
    SWEEP x, y IN PAIR(xs, ys):
        ANNEX(out, $op(x, y))
    DELIVER out
- name: power_sum
  about: [EXTENT]
  vary: {k: 1 | 2 | 3}
  inputs: {a: int 0..6, b: int a..a+6}
  statement: Raise each integer from a to b, both included, to the power $k, and deliver the sum of the results.
  solution: |
    SET total AS 0
    SWEEP n IN EXTENT(a, SHATTER(b, 1)):
        SET total AS SHATTER(total, COIL(n, $k))
    DELIVER total
- name: threshold_test
  about: [EVERY_OF, SOME_OF]
  vary: {"op, some, k": "EVERY_OF, every item, -3 | SOME_OF, at least one item, 3"}
  inputs: {xs: list 1..5 of -5..5}
  statement: Deliver whether $some of xs is greater than $k.
  solution: |
    SET tests AS STRAND()
    SWEEP x IN xs:
        ANNEX(tests, OVER(x, $k))
    DELIVER $op(tests)
- name: row_extremes
  about: [APEX, NADIR]
  vary: {"op, most": "APEX, greatest | NADIR, least"}
  inputs: {grid: grid 1..4 by 1..5 of -9..9}
  statement: Take the $most item of each row of grid, and deliver the sum of those.
  solution: |
    SET total AS 0
    SWEEP row IN grid:
        SET total AS SHATTER(total, $op(row))
    DELIVER total
