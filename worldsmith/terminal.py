"""Keeping an explorer's or an author's text from acting on a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Spell out every control character but line feed and tab."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
