"""Finding an answer in a reply, alone and as each shipped base grades it."""

from dataclasses import replace

import pytest

from worldsmith.replies import fenced_blocks, last_answer, last_block, visible

PROGRAM = "SET x AS 1\nEMIT(x)"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("ANSWER: 12\nOn second thoughts, no.\nANSWER: 15", "15"),
        ("ANSWER: 12, or rather ANSWER: 15", "15"),
        ("So my ANSWER: 15", "15"),
        ("<think>ANSWER: 4</think>ANSWER: 9", "9"),
        ("ANSWER: 4</think>ANSWER: 9", "9"),
        ("ANSWER: 9\n<think>ANSWER: 4</think>", "9"),
        ("ANSWER: 4</think>I cannot say.", None),
        ("<think>ANSWER: 4", None),
        ("**ANSWER:** 7", "7"),
        ("**Final answer**: `7`", "7"),
        ("### Answer\uff1a 7", "7"),
        ("ANSWER:\n```\n[1, 2]\n```", "[1, 2]"),
        ("\ufeffANSWER: 7\r\n", "7"),
        ("ANSWER: $\\boxed{(1, 'a')}$", "(1, 'a')"),
        ("ANSWER: \\(\\boxed{\\text{UNPROVABLE}}\\).", "UNPROVABLE"),
        ("\\boxed{ANSWER: [7]}", "[7]"),
        ("<answer>ANSWER: 7</answer>", "7"),
        ("ANSWER: \\boxed{7} or 8", "\\boxed{7} or 8"),
        ("ANSWER: a}", "a}"),
        ("ANSWER:", None),
        ("The answer is 7.", None),
        ("", None),
    ],
)
def test_the_answer_is_the_last_one_outside_reasoning(reply, answer):
    assert last_answer(reply) == answer


@pytest.mark.parametrize(
    "reply",
    [
        f"```\nEMIT(0)\n```\nBetter:\n```\n{PROGRAM}\n```",
        f"```{PROGRAM}\n```",
        f"```alien {PROGRAM}\n```",
        f"Here it is: ```{PROGRAM}```",
        f"Here it is ```text\n{PROGRAM}\n```",
        f"```\n{PROGRAM}",
        f"```alien\nEMIT(0)\nNo, wait.\n```alien\n{PROGRAM}\n```",
        f"```c++\n{PROGRAM}\n```\nThat is all.",
        f"~~~ AlienCode\n{PROGRAM}\n~~~",
        f"```alien code\n{PROGRAM}\n```",
        f'```alien title="answer.alien"\n{PROGRAM}\n```',
        f"````\n{PROGRAM}\n````",
        f"I put ``` around it.\n```\n{PROGRAM}\n```",
        f"```\n{PROGRAM}\n```\n```\n\n```",
        f"```\n{PROGRAM}\n```\n<think>\n```\nEMIT(0)\n```\n</think>",
        f"```\n{PROGRAM}\n```".replace("\n", "\r\n"),
    ],
)
def test_the_last_program_survives_whole(reply):
    assert last_block(reply) == PROGRAM


def test_a_longer_fence_holds_a_shorter_one():
    assert fenced_blocks("````\n```text\nx\n```\n````") == ["```text\nx\n```"]


@pytest.mark.parametrize("unit", ["`", "```\n", "<think>", "</think>", "ANSWER:", "ANSWER:\n", "answer ", "*"])
def test_a_reply_that_repeats_itself_at_length_holds_nothing(unit):
    reply = unit * 100_000
    assert (last_block(reply), last_answer(reply)) == (None, None)
    assert len(visible(reply)) <= len(reply)


@pytest.mark.parametrize(
    ("truth", "said", "outcome"),
    [
        ("-8", "8", "wrong"),
        ("-8", "-18", "wrong"),
        ("-8", "**-8**", "right"),
        ("-8", "\u22128", "right"),
        ("-8", "\\boxed{-8}", "right"),
        ("True", "", "no_answer"),
        ("True", "YES or NO", "wrong"),
        ("True", "True or False", "wrong"),
        ("5", "5" * 6000, "wrong"),
    ],
    ids=lambda text: text[:16],
)
def test_a_prediction_is_right_only_if_it_is_the_value(aliencode, truth, said, outcome):
    task = next(task for task in aliencode.materials.tasks if task.details["kind"] == "predict")
    task = replace(task, details={**task.details, "result": truth})
    assert aliencode.semantics.grade(task, f"ANSWER: {said}").outcome == outcome


def test_only_the_last_program_is_run(aliencode):
    task = next(task for task in aliencode.materials.tasks if task.details["kind"] == "write")
    draft = f"```\nCRAFT {task.details['function']}():\n    IDLE\n```"
    replies = (f"{draft}\n{task.reference}", f"{task.reference}\n{draft}", "")
    assert [aliencode.semantics.grade(task, reply).outcome for reply in replies] == ["right", "wrong", "no_answer"]


@pytest.mark.parametrize("decline", ["**ANSWER: UNPROVABLE**", "Answer: unprovable."])
def test_of_a_proof_and_a_decline_the_last_counts(alienlogic, decline):
    provable, unprovable = (
        next(task for task in alienlogic.materials.tasks if task.details["provable"] is flag) for flag in (True, False)
    )

    def outcomes(reply):
        return [alienlogic.semantics.grade(task, reply).outcome for task in (provable, unprovable)]

    assert outcomes(decline) == outcomes(f"{provable.reference}\n{decline}") == ["wrong", "right"]
    assert outcomes(f"{decline}\n{provable.reference}") == ["right", "wrong"]
