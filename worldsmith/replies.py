"""Finding the answer in an explorer's reply. Each function takes time linear in the reply's length."""

import re

_REASONING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_FENCE = re.compile(r"`{3,}|~{3,}")
_LANGUAGE_TAG = re.compile(r"[\w+#.-]*")
_LONG_TAG = re.compile(r"[\w+#.-]+ (?:code|\w+=\S.*)")
_TAGGED_FENCE = re.compile(r"(?:`{3,}|~{3,})[a-z][\w+#-]*")
_ANSWER_LINE = re.compile(r"(?:final[ \t]+)?answer[*_` \t]*[:\uff1a](.*)", re.IGNORECASE)
_DECORATIONS = ("***", "**", "__", "```", "`", "*", "$")
# Models trained on mathematics wrap a final answer in these, whatever the prompt asks.
_WRAPPERS = (
    (r"\(", r"\)"),
    (r"\[", r"\]"),
    (r"\boxed{", "}"),
    (r"\text{", "}"),
    (r"\texttt{", "}"),
    ("<answer>", "</answer>"),
)


def visible(reply: str) -> str:
    """The reply without its reasoning. A tag that was never opened hides all before it; never closed, all after."""
    reply = reply.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")
    kept: list[str] = []
    start, inside = 0, False
    for tag in _REASONING_TAG.finditer(reply):
        if tag[1]:
            if not inside:
                kept.clear()
            start, inside = tag.end(), False
        elif not inside:
            kept.append(reply[start : tag.start()])
            inside = True
    return "\n".join(kept if inside else [*kept, reply[start:]])


def fenced(text: str) -> str:
    """A block that no backticks in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def fenced_blocks(text: str) -> list[str]:
    """Every fenced block that holds anything, in order, without its fences and language tag."""
    blocks: list[list[str]] = []
    fence = ""
    for line in text.split("\n"):
        if fence and line.lstrip().startswith(fence) and _TAGGED_FENCE.fullmatch(line.strip()):
            fence = ""  # only an opening fence has a tag, so the last block was never closed
        if not fence:
            opening = _FENCE.search(line)
            if opening is None:
                continue
            before, line = line[: opening.start()], line[opening.end() :]
            inline = opening[0] in line
            only_tag = _LANGUAGE_TAG.fullmatch(line.strip()) is not None
            if before.strip() and not (only_tag or before.rstrip().endswith(":")):
                continue  # prose that speaks of fences
            fence = opening[0]
            blocks.append([])
            if only_tag or (not inline and _LONG_TAG.fullmatch(line.strip())):
                continue
            line = line[: line.index(fence)] + fence if inline else line
            tag, _, rest = line.strip().partition(" ")
            is_tag = _LANGUAGE_TAG.fullmatch(tag) is not None and not tag.isupper() and rest[:1].isupper()
            line = rest if is_tag else line.lstrip()
        stripped = line.strip()
        if stripped.startswith(fence):
            fence = ""
        elif stripped.endswith(fence):
            blocks[-1].append(line.rstrip().rstrip(fence[0]))
            fence = ""
        else:
            blocks[-1].append(line)
    return [block for block in ("\n".join(lines).strip("\n") for lines in blocks) if block.strip()]


def last_block(reply: str) -> str | None:
    """The last fenced block outside any reasoning."""
    blocks = fenced_blocks(visible(reply))
    return blocks[-1] if blocks else None


def last_answer(reply: str) -> str | None:
    """What follows the last `ANSWER:` outside any reasoning, without the decoration of Markdown or LaTeX."""
    lines = visible(reply).split("\n")
    for number in reversed(range(len(lines))):
        marker = _ANSWER_LINE.match(lines[number].lstrip("*_`#>- \t"))
        if "ANSWER:" in lines[number]:
            before, _, text = lines[number].rpartition("ANSWER:")
        elif marker is not None:
            before, text = "", marker[1]
        else:
            continue
        below = (line for line in lines[number + 1 :] if not _FENCE.match(line.strip()))
        return _undecorate(text, before) or next(filter(None, map(_undecorate, below)), None)
    return None


def _undecorate(text: str, before: str = "") -> str:
    """A wrapper may have opened in `before`, as in `<answer>ANSWER: 3</answer>`."""
    text = text.strip().replace("\u2212", "-")
    for _ in range(4):
        for mark in _DECORATIONS:
            text = text.removeprefix(mark).removesuffix(mark + ".").removesuffix(mark).strip()
        for opening, closing in _WRAPPERS:
            if (text.startswith(opening) or opening in before) and text.endswith((closing, closing + ".")):
                text = text.removeprefix(opening).removesuffix(".").removesuffix(closing).strip()
    return text
