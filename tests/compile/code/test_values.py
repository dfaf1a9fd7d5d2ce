import pytest

from worldsmith.compile.code.values import copied, read_value, same, written

VALUES = [
    0,
    -7,
    2**1000,
    1e-7,
    -2.5,
    True,
    None,
    "",
    "it's",
    "'\"\\\n\t\x00\x85é#",
    [],
    (),
    (1,),
    [(1, "a"), [[False]]],
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: ascii(value)[:20])
def test_a_value_is_written_as_python_would_and_reads_back(value):
    assert written(value) == repr(value)
    assert same(read_value(written(value)), value)


@pytest.mark.parametrize(
    ("text", "value"), [("YES", True), (" [ 1,2, ] ", [1, 2]), ("(1)", 1), ('("a" ,no)', ("a", False))]
)
def test_spacing_quotes_and_the_spelling_of_booleans_do_not_matter(text, value):
    assert same(read_value(text), value)


@pytest.mark.parametrize(
    "text", ["", "1 2", "[1 2]", "[1", "(1]", "abc", "1 # 2", "1+1", "[" * 9_000, "9" * 6_000], ids=len
)
def test_other_text_is_not_a_value(text):
    with pytest.raises(ValueError):
        read_value(text)


@pytest.mark.parametrize(
    ("one", "other"), [(1, True), (2, 2.0), ([1], (1,)), ([[0]], [[False]]), ([1], [1, 1]), ("1", 1)]
)
def test_sameness_is_strict_about_types(one, other):
    assert not same(one, other)


def test_a_copy_shares_no_list():
    original = ([1, [2]],)
    copied(original)[0][1].append(3)
    assert original == ([1, [2]],)
