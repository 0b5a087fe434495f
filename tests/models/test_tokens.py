"""The token estimate errs high, and clipping keeps within it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notebook_core.models.tokens import clip_to_tokens, estimate_tokens

# Counts by SmolLM2's tokenizer, whose small vocabulary makes it costlier than those of hosted models.
COUNTED = [
    ("The trial enrolled patients in three hospitals and followed them for a year.", 14),
    ("Die Sterblichkeit sank in der behandelten Gruppe deutlich.", 18),
    ("Смертность в группе лечения заметно снизилась.", 35),
    ("انخفض معدل الوفيات في المجموعة المعالجة.", 35),
    ("治疗组的死亡率明显下降。", 23),
    ("उपचार समूह में मृत्यु दर कम हुई।", 38),
    ("1,204.75 | 98.6 | 20190331", 24),
    ("qzvkrpa mxjwoeb tlyhcun gfidsaw", 17),
    ("🙂🧪🔬", 8),
]


@pytest.mark.parametrize(("text", "tokens"), COUNTED)
def test_the_estimate_is_high_but_not_wasteful(text, tokens):
    assert tokens <= estimate_tokens(text) <= 2.5 * tokens


def test_special_tokens_and_lone_surrogates_are_counted_as_text():
    assert estimate_tokens("<|endoftext|> \udc63\x00") > 5


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(), st.integers(0, 60))
def test_clipping_gives_an_opening_that_fits(text, tokens):
    clipped = clip_to_tokens(text, tokens)
    assert text.startswith(clipped)
    assert estimate_tokens(clipped) <= tokens
    assert clipped == text or estimate_tokens(text) > tokens
