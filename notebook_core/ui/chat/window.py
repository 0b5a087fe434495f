"""Which turns of a long conversation are drawn."""

import streamlit as st

_TURNS_AT_FIRST = 5


def window(count: int, found: int | None) -> tuple[int, int]:
    """The latest turns, or those around the one that a search found, unless the user has asked for more."""
    visit, first, last = st.session_state.get("window", (None, 0, 0))
    if visit != st.session_state.visits:
        first = max(0, count - _TURNS_AT_FIRST if found is None else min(found - 1, count - _TURNS_AT_FIRST))
        last = first + _TURNS_AT_FIRST
    if found is None:
        return min(first, max(0, count - _TURNS_AT_FIRST)), count
    return first, last


def keep_window(first: int, last: int) -> None:
    st.session_state.window = (st.session_state.visits, first, last)


def forget_window() -> None:
    """After a change of branch, a reload must not go back to the message that a search once found."""
    st.session_state.pop("window", None)
    if "message" in st.query_params:
        del st.query_params["message"]
