"""The work of `probe`, apart from its options so that a plain call need not load typer."""

import json

from worldsmith.build import load_semantics
from worldsmith.files import read_text
from worldsmith.terminal import inert


def print_feedback(world: str, file: str, *, as_json: bool = False) -> None:
    feedback = load_semantics(world).probe(read_text(file))
    if as_json:
        print(json.dumps({"feedback": feedback.text, "ok": feedback.ok}, indent=2))
    elif feedback.text:
        print(inert(feedback.text))
