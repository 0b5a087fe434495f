import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from notebook_core.retrieval.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["Smith et al. (2020) found 3.5% in Fig. 2.", "Dr. J. R. Doe agreed, e.g. Table 1."],
        ["It follows Smith et al.", "The rest is new."],
        ["The U.S. Army gave vitamin D.", "It helped."],
        ["It took 5 ms.", "Nobody noticed."],
        ['She asked, "Why?"', "Nobody knew!", "p53 rose.[12]", "mRNA fell."],
        ["1. Mix the flour.", "See Eq. (3) and Sec. A.2 for more."],
        ["ما هذا؟", "هذا كتاب."],
    ],
)
def test_sentences_end_where_a_reader_would_stop(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_line_breaks_and_unspaced_stops_end_sentences():
    text = "Results\nA | 1\n\n你好。「走吧！」世界"
    assert [text[start:end] for start, end in sentence_spans(text)] == [
        "Results",
        "A | 1",
        "你好。",
        "「走吧！」",
        "世界",
    ]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.text('aB1 .?!\n"。[]', max_size=60))
def test_spans_hold_everything_but_space_in_order(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
