# Task families that call for an algorithm: nested loops, recursion, or state that takes thought.
- name: palindrome
  about: [PLUCK]
  vary: {"x, kind": "word, text 2..6 of ab | xs, list 2..6 of 0..1"}
  inputs: {$x: $kind}
  statement: Deliver whether $x reads the same from the back as from the front.
  solution: |
    SET i, j AS 0, WEAVE(GAUGE($x), 1)
    WHILE UNDER(i, j):
        UPON APART(PLUCK($x, i), PLUCK($x, j)):
            DELIVER NO
        SET i AS SHATTER(i, 1)
        SET j AS WEAVE(j, 1)
    DELIVER YES
- name: count_pairs_by_order
  about: [PLUCK]
  vary: {"op, how": "OVER, greater than | AKIN, equal to | BENEATH, less than or equal to"}
  inputs: {xs: list 2..8 of 0..4}
  statement: Deliver the number of pairs of different positions in xs for which the earlier item is $how the later one.
  solution: |
    SET count, i AS 0, 0
    WHILE UNDER(i, GAUGE(xs)):
        SET j AS SHATTER(i, 1)
        WHILE UNDER(j, GAUGE(xs)):
            UPON $op(PLUCK(xs, i), PLUCK(xs, j)):
                SET count AS SHATTER(count, 1)
            SET j AS SHATTER(j, 1)
        SET i AS SHATTER(i, 1)
    DELIVER count
- name: longest_run
  about: [PLUCK]
  vary: {"op, how": "AKIN, equal to | ATOP, greater than or equal to | BENEATH, less than or equal to"}
  inputs: {xs: list 1..8 of 0..1}
  statement: A run is a stretch of one or more consecutive items of xs in which each item after the first is $how the one before. Deliver the length of the longest run.
  solution: |
    SET best, run, i AS 1, 1, 1
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(PLUCK(xs, i), PLUCK(xs, WEAVE(i, 1))):
            SET run AS SHATTER(run, 1)
        DEFAULT:
            SET run AS 1
        UPON OVER(run, best):
            SET best AS run
        SET i AS SHATTER(i, 1)
    DELIVER best
- name: stretch_sum
  about: [PLUCK]
  vary: {"op, most": "OVER, greatest | UNDER, least"}
  inputs: {xs: list 1..8 of -9..9}
  statement: Deliver the $most sum of a stretch of one or more consecutive items of xs.
  solution: |
    SET best, here, i AS PLUCK(xs, 0), 0, 0
    WHILE UNDER(i, GAUGE(xs)):
        UPON $op(0, here):
            SET here AS 0
        SET here AS SHATTER(here, PLUCK(xs, i))
        UPON $op(here, best):
            SET best AS here
        SET i AS SHATTER(i, 1)
    DELIVER best
- name: sort_items
  about: [PLUCK, IMPRINT]
  vary: {"op, way": "OVER, ascending | UNDER, descending"}
  inputs: {xs: list 1..7 of -9..9}
  statement: Deliver a list of the items of xs in $way order, keeping any repeats.
  solution: |
    SET i AS 1
    WHILE UNDER(i, GAUGE(xs)):
        SET j, item AS i, PLUCK(xs, i)
        WHILE OVER(j, 0):
            SET before AS PLUCK(xs, WEAVE(j, 1))
            UPON $op(item, before):
                CEASE
            IMPRINT(xs, j, before)
            SET j AS WEAVE(j, 1)
        IMPRINT(xs, j, item)
        SET i AS SHATTER(i, 1)
    DELIVER xs
- name: nth_of_both
  about: [PLUCK]
  vary: {"k, nth": "2, second | 3, third | 4, fourth"}
  inputs: {xs: sorted list 4..6 of -20..20, ys: sorted list 4..6 of -20..20}
  statement: Put the items of xs and ys together in ascending order, keeping any repeats, and deliver the $nth of them.
  solution: |
    SET i, j AS 0, 0
    WHILE UNDER(SHATTER(i, j), $k):
        UPON BENEATH(PLUCK(xs, i), PLUCK(ys, j)):
            SET last AS PLUCK(xs, i)
            SET i AS SHATTER(i, 1)
        DEFAULT:
            SET last AS PLUCK(ys, j)
            SET j AS SHATTER(j, 1)
    DELIVER last
- name: chase
  about: [PLUCK]
  vary: {k: 0 | 1 | 2}
  inputs: {n: int 3..8, links: list n..n of 0..n-1, steps: int 1..6}
  statement: Positions in links count from 0, and each of its items is the position to move to next. Start at position $k, move steps times, and deliver the position that you reach.
  solution: |
    SET at AS $k
    WHILE OVER(steps, 0):
        SET at AS PLUCK(links, at)
        SET steps AS WEAVE(steps, 1)
    DELIVER at
- name: polynomial
  about: [PLUCK]
  vary: {"at, which": "i, highest power first | WEAVE(WEAVE(GAUGE(cs); 1); i), constant term first"}
  inputs: {cs: list 1..5 of -5..5, x: int -3..3}
  statement: cs holds the coefficients of a polynomial, with the $which. Deliver the polynomial's value at x.
  solution: |
    SET value, i AS 0, 0
    WHILE UNDER(i, GAUGE(cs)):
        SET value AS SHATTER(PARE(value, x), PLUCK(cs, $at))
        SET i AS SHATTER(i, 1)
    DELIVER value
- name: hidden_in
  about: [PLUCK]
  vary: {letters: ab | abc}
  inputs: {part: text 1..3 of $letters, word: text 2..7 of $letters}
  statement: Deliver whether part can be made from word by deleting zero or more of its characters, without reordering the rest.
  solution: |
    SET matched, i AS 0, 0
    WHILE BOND(UNDER(i, GAUGE(word)), UNDER(matched, GAUGE(part))):
        UPON AKIN(PLUCK(word, i), PLUCK(part, matched)):
            SET matched AS SHATTER(matched, 1)
        SET i AS SHATTER(i, 1)
    DELIVER AKIN(matched, GAUGE(part))
- name: no_neighbours
  about: [PLUCK]
  vary: {"gap, apart": "2, no two chosen items are next to each other | 3, at least two unchosen items lie between any two chosen ones"}
  inputs: {xs: list 1..7 of 0..15}
  statement: Choose items of xs so that $apart. Deliver the greatest sum that the chosen items can have.
  solution: |
    CRAFT best_from(xs, i):
        UPON ATOP(i, GAUGE(xs)):
            DELIVER 0
        SET taken AS SHATTER(PLUCK(xs, i), best_from(xs, SHATTER(i, $gap)))
        SET passed AS best_from(xs, SHATTER(i, 1))
        UPON OVER(taken, passed):
            DELIVER taken
        DELIVER passed
    CRAFT no_neighbours(xs):
        DELIVER best_from(xs, 0)
- name: path_sum
  about: [PLUCK]
  vary: {"op, most": "UNDER, least | OVER, greatest"}
  inputs: {grid: grid 2..3 by 2..3 of 0..9}
  statement: A path starts on the first item of the first row of grid and ends on the last item of the last row. Each move goes to the next item in the row, or to the same place in the next row. Deliver the $most sum of the items on a path, with both ends counted.
  solution: |
    CRAFT reach(grid, r, c):
        SET here AS PLUCK(PLUCK(grid, r), c)
        UPON AKIN(SHATTER(r, c), 0):
            DELIVER here
        UPON AKIN(r, 0):
            DELIVER SHATTER(here, reach(grid, r, WEAVE(c, 1)))
        SET best AS reach(grid, WEAVE(r, 1), c)
        UPON OVER(c, 0):
            SET other AS reach(grid, r, WEAVE(c, 1))
            UPON $op(other, best):
                SET best AS other
        DELIVER SHATTER(here, best)
    CRAFT path_sum(grid):
        DELIVER reach(grid, WEAVE(GAUGE(grid), 1), WEAVE(GAUGE(PLUCK(grid, 0)), 1))
- name: run_lengths
  about: [PLUCK, FUSE]
  vary: {"piece, order": "c; n, the character and then the run's length | n; c, the run's length and then the character"}
  inputs: {word: text 1..8 of aabc}
  statement: Cut word into the longest possible runs of one repeated character. Deliver one string that holds, for each run in order, $order.
  solution: |
    SET out, i AS "", 0
    WHILE UNDER(i, GAUGE(word)):
        SET c, n AS PLUCK(word, i), 0
        WHILE UNDER(i, GAUGE(word)):
            UPON APART(PLUCK(word, i), c):
                CEASE
            SET n AS SHATTER(n, 1)
            SET i AS SHATTER(i, 1)
        SET out AS FUSE(out, $piece)
    DELIVER out
- name: tally
  about: [PLUCK, IMPRINT]
  vary: {"top, zeros, count": "2, 0; 0; 0, three | 3, 0; 0; 0; 0, four"}
  inputs: {xs: list 1..8 of 0..$top}
  statement: Deliver a list of $count integers, which say how often each of the values from 0 to $top occurs in xs, in that order.
  solution: |
    SET counts, i AS STRAND($zeros), 0
    WHILE UNDER(i, GAUGE(xs)):
        SET x AS PLUCK(xs, i)
        IMPRINT(counts, x, SHATTER(PLUCK(counts, x), 1))
        SET i AS SHATTER(i, 1)
    DELIVER counts
- name: occurrences
  about: [CARVE]
  vary: {"jump, how": "1, Occurrences may overlap | GAUGE(part), Scan from the front; and do not count an occurrence that overlaps one already counted"}
  inputs: {word: text 3..8 of aaab, part: text 1..2 of aaab}
  statement: Deliver how many times part occurs in word as consecutive characters. $how.
  solution: |
    SET count, i AS 0, 0
    WHILE BENEATH(SHATTER(i, GAUGE(part)), GAUGE(word)):
        UPON AKIN(CARVE(word, i, SHATTER(i, GAUGE(part))), part):
            SET count AS SHATTER(count, 1)
            SET i AS SHATTER(i, $jump)
        DEFAULT:
            SET i AS SHATTER(i, 1)
    DELIVER count
- name: border
  about: [CARVE]
  vary: {"result, what": "n, the length of the longest string | CARVE(word; 0; n), the longest string"}
  inputs: {word: text 2..8 of aaab}
  statement: Deliver $what, shorter than word, that word both begins and ends with. The two may overlap, and the string may be empty.
  solution: |
    SET n AS WEAVE(GAUGE(word), 1)
    WHILE APART(CARVE(word, 0, n), CARVE(word, WEAVE(GAUGE(word), n), GAUGE(word))):
        SET n AS WEAVE(n, 1)
    DELIVER $result
- name: rotation
  about: [CARVE, FUSE]
  vary: {"op, which": "UNDER, first | OVER, last"}
  inputs: {word: text 2..7 of abcd}
  statement: A rotation of word is made by moving zero or more characters from its front to its end, in their order. Deliver the rotation that comes $which in alphabetical order.
  solution: |
    SET best, i AS word, 1
    WHILE UNDER(i, GAUGE(word)):
        SET turned AS FUSE(CARVE(word, i, GAUGE(word)), CARVE(word, 0, i))
        UPON $op(turned, best):
            SET best AS turned
        SET i AS SHATTER(i, 1)
    DELIVER best
- name: edit_gap
  about: [CARVE]
  vary: {letters: ab | abc}
  inputs: {a: text 0..4 of $letters, b: text 0..4 of $letters}
  statement: A step deletes one character from a or one from b, anywhere in the string. Deliver the fewest steps that make the two strings equal.
  solution: |
    UPON RIFT(AKIN(a, ""), AKIN(b, "")):
        DELIVER SHATTER(GAUGE(a), GAUGE(b))
    SET rest_a, rest_b AS CARVE(a, 1, GAUGE(a)), CARVE(b, 1, GAUGE(b))
    UPON AKIN(CARVE(a, 0, 1), CARVE(b, 0, 1)):
        DELIVER edit_gap(rest_a, rest_b)
    SET one, other AS edit_gap(rest_a, b), edit_gap(a, rest_b)
    UPON UNDER(one, other):
        DELIVER SHATTER(one, 1)
    DELIVER SHATTER(other, 1)
- name: in_common
  about: [RESIDUE]
  vary: {"result, what": "a, greatest common divisor | HALVE(product; a), least common multiple"}
  inputs: {a: int 1..36, b: int 1..36}
  statement: Deliver the $what of a and b.
  solution: |
    SET product AS PARE(a, b)
    WHILE OVER(b, 0):
        SET a, b AS b, RESIDUE(a, b)
    DELIVER $result
- name: digit_sum
  about: [HALVE, RESIDUE]
  vary: {k: 10 | 2 | 3}
  inputs: {n: int 0..999}
  statement: Write n in base $k, and deliver the sum of its digits.
  solution: |
    SET total AS 0
    WHILE OVER(n, 0):
        SET total AS SHATTER(total, RESIDUE(n, $k))
        SET n AS HALVE(n, $k)
    DELIVER total
- name: in_base
  about: [HALVE, FUSE]
  vary: {k: 2 | 3 | 5}
  inputs: {n: int 1..120}
  statement: Deliver a string of the digits of n in base $k, with the most significant first and no leading zero.
  solution: |
    UPON UNDER(n, $k):
        DELIVER FUSE("", n)
    DELIVER FUSE(in_base(HALVE(n, $k)), RESIDUE(n, $k))
- name: recurrence
  about: [SHATTER]
  vary: {"a, b, k": "0, 1, 1 | 2, 1, 1 | 1, 1, 2"}
  inputs: {n: int 0..16}
  statement: A sequence has $a as its term 0 and $b as its term 1. Each later term is the previous term plus $k times the term before that. Deliver term n.
  solution: |
    SET now, next AS $a, $b
    WHILE OVER(n, 0):
        SET now, next AS next, SHATTER(next, PARE(now, $k))
        SET n AS WEAVE(n, 1)
    DELIVER now
- name: falling
  about: [PARE]
  vary: {k: 1 | 2 | 3}
  inputs: {n: int 0..14}
  statement: Multiply together n, n minus $k, that minus $k, and so on, for as long as the factors are positive, and deliver the product. With no factor it is 1.
  solution: |
    UPON BENEATH(n, 0):
        DELIVER 1
    DELIVER PARE(falling(WEAVE(n, $k)), n)
- name: hailstones
  about: [RESIDUE, HALVE]
  vary: {"k, odd": "3, 3 times n; plus 1 | 1, n plus 1"}
  inputs: {n: int 1..24}
  statement: A step replaces n by half of n if n is even, and otherwise by $odd. Deliver the number of steps taken until n is 1.
  solution: |
    SET steps AS 0
    WHILE APART(n, 1):
        UPON AKIN(RESIDUE(n, 2), 0):
            SET n AS HALVE(n, 2)
        DEFAULT:
            SET n AS SHATTER(PARE(n, $k), 1)
        SET steps AS SHATTER(steps, 1)
    DELIVER steps
- name: divisors
  about: [RESIDUE, EXTENT]
  vary: {"term, what": "1, number | d, sum"}
  inputs: {n: int 1..40}
  statement: Deliver the $what of the positive divisors of n, with 1 and n among them.
  solution: |
    SET total AS 0
    SWEEP d IN EXTENT(1, SHATTER(n, 1)):
        UPON AKIN(RESIDUE(n, d), 0):
            SET total AS SHATTER(total, $term)
    DELIVER total
- name: whole_root
  about: [COIL]
  vary: {k: 2 | 3}
  inputs: {n: int 0..600}
  statement: Deliver the greatest integer r, from 0 up, for which r to the power $k is at most n.
  solution: |
    SET r AS 0
    WHILE BENEATH(COIL(SHATTER(r, 1), $k), n):
        SET r AS SHATTER(r, 1)
    DELIVER r
- name: prime_factors
  about: [ANNEX, RESIDUE]
  vary: {"result, what": "out, a list of the prime factors of n in ascending order; each as often as it divides n | GAUGE(out), the number of prime factors of n; each counted as often as it divides n"}
  inputs: {n: int 2..64}
  statement: Deliver $what.
  solution: |
    SET out, p AS STRAND(), 2
    WHILE OVER(n, 1):
        UPON AKIN(RESIDUE(n, p), 0):
            ANNEX(out, p)
            SET n AS HALVE(n, p)
        DEFAULT:
            SET p AS SHATTER(p, 1)
    DELIVER $result
- name: first_sightings
  about: [ANNEX]
  vary: {"result, what": "seen, a list of the different values in xs; in the order in which each first occurs | GAUGE(seen), the number of different values in xs"}
  inputs: {xs: list 1..8 of 0..7}
  statement: Deliver $what.
  solution: |
    SET seen AS STRAND()
    SWEEP x IN xs:
        SET is_new AS YES
        SWEEP y IN seen:
            UPON AKIN(x, y):
                SET is_new AS NO
        UPON is_new:
            ANNEX(seen, x)
    DELIVER $result
- name: commonest
  about: [AKIN]
  vary: {"op, which": "OVER, first | ATOP, last"}
  inputs: {word: text 1..8 of abcdef}
  statement: Deliver the character that occurs most often in word. If several tie, deliver the one of them that stands $which in word.
  solution: |
    SET best, most AS "", 0
    SWEEP c IN word:
        SET count AS 0
        SWEEP other IN word:
            UPON AKIN(c, other):
                SET count AS SHATTER(count, 1)
        UPON $op(count, most):
            SET best, most AS c, count
    DELIVER best
- name: balanced
  about: []
  vary: {"open, close": "(, ) | <, >"}
  inputs: {word: text 2..6 of $open$close}
  statement: Deliver whether word is balanced, which means that it has as many $open as $close, and that no stretch from its front has more $close than $open.
  solution: |
    SET depth AS 0
    SWEEP c IN word:
        UPON AKIN(c, "$open"):
            SET depth AS SHATTER(depth, 1)
        LEST BENEATH(depth, 0):
            DELIVER NO
        DEFAULT:
            SET depth AS WEAVE(depth, 1)
    DELIVER AKIN(depth, 0)
- name: cancel_pairs
  about: [EXPEL, ANNEX]
  vary: {top: 1 | 2}
  inputs: {xs: list 1..8 of 0..$top}
  statement: For as long as xs has two equal items next to each other, remove both. Deliver the list that is left, which may be empty.
  solution: |
    SET stack AS STRAND()
    SWEEP x IN xs:
        UPON AKIN(GAUGE(stack), 0):
            ANNEX(stack, x)
            BYPASS
        SET top AS EXPEL(stack)
        UPON APART(top, x):
            ANNEX(stack, top)
            ANNEX(stack, x)
    DELIVER stack
- name: choose
  about: [PARE, HALVE]
  vary: {"top, what": "n, choose k different things from n | WEAVE(SHATTER(n; k); 1), choose k things from n kinds; where a kind may be chosen more than once"}
  inputs: {n: int 1..8, k: int 0..n}
  statement: Deliver the number of ways to $what, with no regard to order.
  solution: |
    SET ways, i AS 1, 0
    WHILE UNDER(i, k):
        SET ways AS HALVE(PARE(ways, WEAVE($top, i)), SHATTER(i, 1))
        SET i AS SHATTER(i, 1)
    DELIVER ways
