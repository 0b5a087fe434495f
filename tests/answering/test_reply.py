"""What is shown of a raw reply: no reasoning, and one form of marker."""

import pytest

from notebook_core.answering.markers import disarm_references, normalise_markers, strip_markers
from notebook_core.answering.reply import finished_text, visible_text


@pytest.mark.parametrize(
    "raw",
    [
        "<think>Musing.</think>It works [1].",
        "Musing.</think>\n\nIt works [1].",
        "It works [1].<think>Musing, never closed",
        "<THINKING>Musing.</THINKING>It works [1].",
        "<think>Musing.</think>It <think>more musing</think>works [1].",
        "[THINK]Musing.[/THINK]<answer>It works [1].</answer>",
        "<|channel|>analysis<|message|>Musing.<|channel|>final<|message|>It works [1].<|return|>",
        "<think>Musing on `code`</think>It works [1].",
    ],
)
def test_reasoning_is_removed(raw):
    assert visible_text(raw) == finished_text(raw) == "It works [1]."


def test_a_tag_that_is_talked_about_stays():
    reply = "The model reasons between `<think>` and `</think>` [1]."
    assert finished_text(reply) == reply


@pytest.mark.parametrize(
    "marker", ["[1, 2]", "[1][2]", "【1†source】【2】", "[[1]][[2]]", "[Passage 1, Passage 2]", "[^1][^2]", "［1，2］"]
)
def test_every_prefix_of_a_stream_shows_only_a_prefix_of_the_answer(marker):
    raw = f"<think>Musing [3].</think>It works {marker}. It is fast."
    for length in range(len(raw) + 1):
        shown = visible_text(raw[:length])
        assert "It works [1][2]. It is fast.".startswith(shown)
        assert shown.count("[") == shown.count("]")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("[1-3]", "[1][2][3]"),
        ("[1; 3]", "[1][3]"),
        ("[1 and 3]", "[1][3]"),
        ("［１］", "[1]"),
        ("(Passage 2)", "[2]"),
        ("(see [2])", "[2]"),
        ("[source: 2]", "[2]"),
        ("[2, p. 14]", "[2]"),
        ("<sup>[2]</sup>", "[2]"),
        (r"\[2\]", "[2]"),
        ("[2](https://example.org/a)", "[2]"),
    ],
)
def test_marker_variants_become_one_form(written, kept):
    assert normalise_markers(f"It works {written}.") == f"It works {kept}."


@pytest.mark.parametrize(
    "text",
    [
        "Scores lie in [0, 1].",
        "In the range [1, 5].",
        "Use `x[1, 2]`.",
        "So $a[1, 2]$.",
        "In [2020].",
        "```\nx[1]\n```",
    ],
)
def test_brackets_that_are_not_citations_are_left_alone(text):
    assert strip_markers(normalise_markers(text)) == text


def test_markers_between_prices_are_not_taken_for_a_formula():
    assert normalise_markers("It cost $5 [1, 2], or 6$ with tax.") == "It cost $5 [1][2], or 6$ with tax."


def test_a_sources_own_references_never_become_markers():
    assert strip_markers(normalise_markers(disarm_references("As in [1] and [2, 3]."))) == (
        "As in [ref. 1] and [ref. 2, 3]."
    )


def test_a_finished_reply_keeps_an_ending_that_only_looks_half_arrived():
    assert finished_text("The interval is [3") == "The interval is [3"
