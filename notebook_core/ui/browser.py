"""The little that runs in the browser: a style sheet, clicks on citation marks, and scrolling."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

ASSETS = Path(__file__).parent / "assets"


def apply_style() -> None:
    st.html(ASSETS / "style.css")


def catch_links(on_follow: Callable[[str], None]) -> None:
    """Call back with the address of any "#cite-" or "#doubt-" link that is clicked."""
    key = "script-links"
    _script("links")(key=key, on_followed_change=lambda: on_follow(st.session_state[key].followed))


def scroll_to(name: str, selector: str, token: str, fraction: float = 0.0) -> None:
    """Scrolls again only when `token` changes."""
    _script("scroll")(key=f"script-{name}", data={"selector": selector, "fraction": fraction, "token": token})


@cache
def _script(name: str) -> ComponentRenderer:
    return st.components.v2.component(name, js=(ASSETS / f"{name}.js").read_text(encoding="utf-8"))
