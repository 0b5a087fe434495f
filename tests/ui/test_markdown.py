"""Untrusted text stays inert in Streamlit's Markdown, and useful formatting survives."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from notebook_core.answering.records import Answer, Citation, Claim
from notebook_core.ui.markdown import answer_markdown, escape, plain_markdown

JOINER = "\u2060"
PRICES = "$9 million ($158 million today)"
PARTS = [
    *"!`$\\[]()|<>*_#~-:&= \n", "\n\n", "```", "~~~", "$$", "    ", "> ", "- ", "1. ", "a", "[1]", "mermaid", "amp;",
    "![a](https://example.org/a.png)", "![a][b]", "[b]: https://example.org/b.png", "<img src=a>", "| a |\n|-|\n",
]  # fmt: skip
awkward_text = st.lists(st.sampled_from(PARTS), max_size=14).map("".join)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=400)


def rendered(markdown):
    return MarkdownIt().enable(["table", "strikethrough"]).render(markdown)


def answer(content, **fields):
    citation = Citation(number=1, source_id="source:a", page=1, page_label="1", quote="words")
    return Answer(content=content, citations=(citation,), **fields)


def shown(content, **fields):
    return answer_markdown(answer(content, **fields), lambda n: f"#cite-{n}", lambda n: f"#doubt-{n}")


@quick
@given(awkward_text)
def test_escaped_text_reads_as_it_was_written(text):
    page = re.sub(r"</?p>|<br />", "", rendered(escape(text)))
    assert "<" not in page
    assert html.unescape(page).replace(JOINER, "").split() == text.split()


@quick
@given(awkward_text)
def test_no_image_or_diagram_survives(text):
    for markdown in (plain_markdown(text), shown(text), shown(text, quoted=True)):
        page = rendered(markdown)
        assert "<img" not in page
        assert "language-mermaid" not in page


@pytest.mark.parametrize(
    "text", [":smile:", ":material/home:", ":streamlit:", ":red[a]", "x:blue[y]", "a -> b", "a -- b"]
)
def test_streamlits_own_syntax_is_broken_up(text):
    for markdown in (escape(text), plain_markdown(text)):
        assert not re.search(r":[\w/]+:|(?<!\\):\w| -> | -- ", markdown)
        assert markdown.replace("\\", "").replace(JOINER, "") == text


def test_prices_stay_prices_beside_a_formula():
    assert shown(f"{PRICES} and $x^2$ [1]") == r"\$9 million (\$158 million today) and $x^2$ [1](#cite-1)"
    assert shown(PRICES, quoted=True) == escape(PRICES) == r"\$9 million (\$158 million today)"
    assert plain_markdown("From $5-$10, or US$7.") == r"From \$5-\$10, or US\$7."


def test_formulas_take_the_delimiters_that_streamlit_knows():
    assert plain_markdown(r"So \( a_1 \le 2 \) holds.") == r"So $a_1 \le 2$ holds."
    assert plain_markdown("\\[\nE = mc^2\n\\]") == plain_markdown("$$E = mc^2$$") == "$$\nE = mc^2\n$$"


def test_lists_tables_emphasis_and_code_render():
    page = rendered(shown("- **a** `x[1]`\n\n| b | c |\n|:--|--:|\n| d [1] | e |\n\n```rust\nvec![$1]\n```"))
    for part in ("<li><strong>a</strong> <code>x[1]</code>", "</table>", '<a href="#cite-1">1</a>', "vec![$1]"):
        assert part in page


def test_a_link_shows_where_it_leads():
    assert plain_markdown("[Click](https://example.org/?q=a_b).") == "Click (<https://example.org/?q=a_b>)."
    assert "<a" not in rendered(plain_markdown("[1](#cite-1) [a](javascript:b)"))


def test_only_numbers_that_are_cited_become_links():
    assert shown("Yes [1], no [2].") == r"Yes [1](#cite-1), no \[2\]."
    assert answer_markdown(answer("Yes [1].")) == r"Yes \[1\]."


def test_a_doubtful_claim_is_followed_by_a_mark_with_its_reason():
    claims = (
        Claim(text="One [1].", citations=(1,), verdict="matched", start=0, end=8),
        Claim(text="Two [1].", citations=(1,), verdict="unmatched", reason='Not "two".', start=9, end=17),
    )
    page = rendered(shown("One [1]. Two [1]. Three.", claims=claims))
    assert page.count("#doubt") == 1
    assert '1</a>. <a href="#doubt-1" title="Not &quot;two&quot;.">?</a> Three.' in page
