"""Quotes are exact, short, and readable alone."""

from hypothesis import given, settings
from hypothesis import strategies as st

from notebook_core.answering.overview import key_sentences
from notebook_core.answering.quotes import QuotePicker
from notebook_core.retrieval.passage import Passage


def passage(text, page=1, heading=""):
    return Passage(page, "source:a", page, str(page), 0, len(text), text, heading)


def first_quote(question, *passages):
    return QuotePicker().pick(question, passages, most=1).excerpts[0].text


def test_a_table_row_comes_with_its_header():
    table = "Item | 2016 | 2017\nSales | 135 | 177\nNet income | 2,371 | 3,033"
    assert first_quote("What was net income?", passage(f"The accounts were audited in May.\n\n{table}")) == table


def test_a_lead_in_comes_with_its_list():
    text = "We use three citation intent labels:\n- Background\n- Method\n- Result"
    assert first_quote("What are the citation intent labels?", passage(text)) == text


def test_a_heading_finds_its_sentence_and_is_left_out_of_the_quote():
    section = passage("4.1 Datasets\nWe use reviews of restaurants and laptops.", heading="4.1 Datasets")
    assert first_quote("Which datasets?", section) == "We use reviews of restaurants and laptops."


def test_a_byline_is_not_an_answer():
    byline, prose = passage("Skerry Point Trust"), passage("The trust repaints the tower every spring.", 2)
    assert first_quote("What does the Skerry Point Trust do?", byline, prose) == prose.text


def test_prose_wins_over_a_reference_list_entry():
    entry = passage("Dense passage retrieval for question answering. In Proceedings of EMNLP.", 9, "References")
    prose = passage("Dense passage retrieval encodes each passage as one vector.")
    assert first_quote("What is dense passage retrieval?", entry, prose) == prose.text


def test_key_sentences_are_the_aim_and_the_finding_of_the_abstract():
    aim, finding = "We propose a shade index for ferns.", "Experiments show that the index predicts growth."
    paper = [
        passage(f"Ferns grow in many forests. {aim} The index uses canopy photographs. {finding}", 1, "Abstract"),
        passage("Smith et al. show that ferns grow in shade. We present our ferns in Table 2.", 2, "2 Related work"),
        passage("Only one forest was sampled for this index.", 3, "6 Limitations"),
    ]
    assert [excerpt.text for excerpt in key_sentences(paper, "Summarise this", 2)] == [aim, finding]
    assert [excerpt.passage.page for excerpt in key_sentences(paper, "What are the limitations?", 1)] == [3]
    assert key_sentences(paper[:2], "What are the limitations?", 1) == []


PARTS = [
    "Ferns grow in shade. ",
    "It is damp. ",
    "ferns " * 130,
    "蕨" * 700,
    "Ferns | 12 | 13",
    ":",
    "\n",
    "\n\n",
    "[1]",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), max_size=3))
def test_quotes_are_short_trimmed_and_never_overlap(texts):
    passages = [passage(text, page) for page, text in enumerate(texts, 1)]
    excerpts = QuotePicker().pick("Where do ferns grow?", passages).excerpts
    assert sum(len(excerpt.text) for excerpt in excerpts) <= 700
    assert all(excerpt.text and excerpt.text == excerpt.text.strip() for excerpt in excerpts)
    assert not any(one.touches(other) for n, one in enumerate(excerpts) for other in excerpts[:n])


def test_key_sentences_of_an_annual_report_are_its_business_and_its_results():
    business = "Acme is a maker of garden tools for the home."
    results = ["Net sales increased 12% to $840 million;", "Net income fell 3% to $61 million."]
    report = [
        passage(f"{business} We also sell garden tools online.", 1, "Item 1. Business"),
        *(passage("Steel prices may significantly affect sales of garden tools.", n, "Risks") for n in range(2, 202)),
        passage("\n".join(results), 202, "Overview"),
        passage("Net sales increased 40% to $9 million in Norway.", 203, "Regions"),
    ]
    assert [excerpt.text for excerpt in key_sentences(report, "Summarise this", 3)] == [business, *results]
