from hypothesis import given
from hypothesis import strategies as st

from notebook_core.text import file_stem, number_ranges, one_line

ANY_TEXT = st.text(st.characters())


@given(ANY_TEXT, st.integers(2, 60))
def test_one_line_is_short_storable_and_on_one_line(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert not {0, 10, 13} & set(line.encode())


@given(ANY_TEXT)
def test_a_file_stem_is_never_empty_or_a_path(text):
    assert file_stem(text).strip(".")
    assert not set(file_stem(text)) & set('\\/:*?"<>|')


def test_runs_of_numbers_are_joined():
    assert number_ranges([2, 5, 6, 7, 9]) == "2, 5–7, 9"
