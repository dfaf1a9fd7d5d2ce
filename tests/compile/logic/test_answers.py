import pytest

from tests.compile.logic.worlds import semantics_of
from worldsmith.world import Task

PROOF = "PROOF\npremises: AND(p, q)\ngoal: p\n1. AND(p, q) [premise]\n2. p [AND_E1 1]\nEND"
FLAWED = PROOF.replace("AND_E1", "AND_E2")
DECLINE = "ANSWER: UNPROVABLE"


def grade(reply, provable=True):
    details = {"premises": ["AND(p, q)", "r"], "goal": "p", "provable": provable}
    return semantics_of().grade(Task("T1", "textbook", "", (), "", details), reply)


@pytest.mark.parametrize(
    "reply",
    [
        PROOF,
        f"Here it is.\n```text\n{PROOF}\n```\nThat is all.",
        f"```{PROOF}```",
        f"```\n{PROOF}",
        f"ANSWER: {PROOF}",
        PROOF.removeprefix("PROOF\n").removesuffix("END"),
        PROOF.replace("\n", "\r\n"),
        PROOF.replace("PROOF", "**PROOF**").replace("END", "**END**"),
        "\n".join(f"    {line}" for line in PROOF.split("\n")),
        f"{FLAWED}\nNo, wait.\n{PROOF}",
        f"{DECLINE}\nNo, wait.\n{PROOF}",
        f"{PROOF}\nSo it is not unprovable.",
        f"{PROOF}\n<think>{DECLINE}</think>",
        f"{PROOF}\n\nPremises: the first alone was needed.\nGoal: reached.",
    ],
)
def test_the_last_proof_is_found_however_it_is_set_out(reply):
    assert grade(reply).outcome == "right"


@pytest.mark.parametrize(
    "reply",
    [
        f"{PROOF}\nBetter:\n{FLAWED}",
        PROOF.replace("END", "3. anything at all\nEND"),
        "premises: p\ngoal: p\n1. p [premise]",
        "premises: r\ngoal: r\n1. r [premise]",
        PROOF.replace("premises: ", "premises: AND(p, q), "),
    ],
)
def test_a_proof_of_something_else_is_wrong(reply):
    assert grade(reply).outcome == "wrong"


@pytest.mark.parametrize("reply", [DECLINE, f"**{DECLINE}**", "Answer: unprovable.", f"```\n{DECLINE}\n```"])
def test_a_decline_is_right_only_where_there_is_no_proof(reply):
    assert (grade(reply, provable=False).outcome, grade(reply).outcome) == ("right", "wrong")
    assert grade(reply).declined


@pytest.mark.parametrize(
    "reply", ["", "It may be unprovable.", f"<think>{PROOF}", "ANSWER: PROVABLE", "9" * 6000], ids=len
)
def test_a_reply_with_neither_is_no_answer(reply):
    assert grade(reply).outcome == grade(reply, provable=False).outcome == "no_answer"


def test_giving_both_a_proof_and_a_decline_scores_as_the_last_alone(alienlogic):
    semantics = alienlogic.semantics
    for task in alienlogic.materials.tasks:
        header = f"PROOF\npremises:\ngoal: {task.details['goal']}"
        proof = task.reference if task.details["provable"] else f"{header}\n1. BOT [premise]\nEND"
        assert semantics.grade(task, f"{proof}\n{DECLINE}") == semantics.grade(task, DECLINE)
        assert semantics.grade(task, f"{DECLINE}\n{proof}") == semantics.grade(task, proof)
