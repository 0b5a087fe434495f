"""What may be shown of a model's raw reply."""

import re

from notebook_core.answering.markers import normalise_markers
from notebook_core.text import storable

_NAMES = ("think", "thinking", "thought", "reasoning", "reflection", "scratchpad", "seed:think")
_OPENING = (
    *(f"<{name}>" for name in _NAMES),
    "[think]",
    "◁think▷",
    "<|begin_of_thought|>",
    "<|channel|>analysis<|message|>",
)
_CLOSING = (
    *(f"</{name}>" for name in _NAMES),
    "[/think]",
    "◁/think▷",
    "<|end_of_thought|>",
    "<|channel|>final<|message|>",
)
_WRAPPERS = ("<answer>", "</answer>", "<|begin_of_solution|>", "<|end_of_solution|>", "<|im_end|>", "<|return|>")
_TAGS = (*_OPENING, *_CLOSING, *_WRAPPERS)
# A tag in backticks is being talked about, as in an answer on a paper about reasoning models.
_ANY_TAG = "|".join(map(re.escape, _TAGS))
_TAG = re.compile(f"(?<!`)(?:{_ANY_TAG})|(?:{_ANY_TAG})(?!`)", re.IGNORECASE | re.ASCII)
_HALF_MARKER = re.compile(
    r"(?:\\?\[{1,2}|[【［〔〖])[\^#]?(?:[A-Za-z]{1,10}[ :#_]{0,2})?(?:\d[^\[\]】］〕〗\n]{0,30})?\Z|\[\[[\d, ]+\]\Z"
)


def visible_text(raw: str) -> str:
    """What to show of the reply so far: no reasoning, no tag or marker that has only half arrived, markers as `[n]`.

    Reasoning that has no opening tag cannot be told from an answer until its closing tag arrives. It is withdrawn then.
    """
    text = _without_half_tag(_without_reasoning(storable(raw)))
    return normalise_markers(_HALF_MARKER.sub("", text)).strip()


def finished_text(raw: str) -> str:
    """The same for a whole reply, where nothing more is to arrive."""
    return normalise_markers(_without_reasoning(storable(raw))).strip()


def _without_reasoning(raw: str) -> str:
    kept: list[str] = []
    position, thinking = 0, False
    for match in _TAG.finditer(raw):
        tag = match.group().lower()
        if not thinking:
            kept.append(raw[position : match.start()])
        if tag in _CLOSING and not thinking:
            # Some chat templates put the opening tag in the prompt, so all that came before was reasoning.
            kept.clear()
        if tag not in _WRAPPERS:
            thinking = tag in _OPENING
        position = match.end()
    return "".join(kept if thinking else [*kept, raw[position:]])


def _without_half_tag(text: str) -> str:
    for start in range(max(0, len(text) - max(map(len, _TAGS))), len(text)):
        if text[start] in "<[◁" and any(tag.startswith(text[start:].lower()) for tag in _TAGS):
            return text[:start]
    return text
