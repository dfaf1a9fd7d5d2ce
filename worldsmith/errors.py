"""Errors, split by whose mistake they are. An exception of any other class is a bug in worldsmith."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace

_SHOWN_COLUMNS = 100


class WorldsmithError(Exception):
    """A problem that the user can mend. Commands print its message, with no traceback."""

    exit_status = 2


class InputError(WorldsmithError):
    """Bad usage or input: a missing file, an unknown name, a missing key or extra."""


class CheckFailed(WorldsmithError):
    """A world is not a fair test, or its evidence does not hold."""

    exit_status = 1


class ProviderError(WorldsmithError):
    """A model's service failed."""

    exit_status = 1


@dataclass(frozen=True)
class Place:
    """A position in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    line_text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Located(str):
    """Text that remembers where its first character was written."""

    place: Place | None = None

    @classmethod
    def at(cls, text: str, place: Place) -> Located:
        located = cls(text)
        located.place = place
        return located


def place_of(text: str) -> Place | None:
    return text.place if isinstance(text, Located) else None


@dataclass(frozen=True)
class Diagnostic:
    """One mistake in a spec: a headline that stands alone, the place, the smallest span, then the fix."""

    message: str
    place: Place | None = None
    width: int = 1
    fix: str = ""

    @classmethod
    def within(cls, text: str, message: str, *, start: int = 0, width: int | None = None, fix: str = "") -> Diagnostic:
        """Point at `text[start:start + width]`, in its file if `text` came from one."""
        origin = place_of(text) or Place("<text>", 1, 1, text)
        width = len(text) - start if width is None else width
        if origin.line_text[origin.column - 1 :].startswith(text[: start + width]):
            return cls(message, replace(origin, column=origin.column + start), width, fix)
        # Escapes or folded lines have moved the span, so point at the whole value.
        return cls(message, origin, len(text), fix)

    def __str__(self) -> str:
        if self.place is None:
            return f"{self.message}\n  {self.fix}".rstrip()
        skipped = max(0, self.place.column - _SHOWN_COLUMNS)
        shown = self.place.line_text[skipped : skipped + 2 * _SHOWN_COLUMNS].replace("\t", " ")
        indent = self.place.column - 1 - skipped
        carets = "^" * max(1, min(self.width, len(shown) - indent))
        gutter = " " * len(str(self.place.line))
        return (
            f"{self.message}\n{gutter}--> {self.place}\n{gutter} |\n{self.place.line} | {shown}\n"
            f"{gutter} | {' ' * indent}{carets} {self.fix}".rstrip()
        )


class SpecError(WorldsmithError):
    """The author's mistakes in a spec, all of them at once."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\nerror: ".join(map(str, self.diagnostics))


def in_file_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda each: (each.place.file, each.place.line) if each.place else ("", 0))


def suggest(word: str, choices: Iterable[str]) -> str:
    """Offer the choice nearest to a misspelt word, or else list the choices."""
    known = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower()[:80], list(known), n=1)
    if close:
        return f"did you mean {known[close[0]]}?"
    listed = list(known.values())
    return f"choose from {', '.join(listed[:12])}{', ...' if len(listed) > 12 else ''}" if listed else ""
