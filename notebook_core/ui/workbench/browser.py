"""The workbench's style sheet and script."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

_HERE = Path(__file__).parent


def equip_page(on_cell: Callable[[str], None] = lambda cell: None, copied: str = "") -> None:
    """Text areas within the key "autosave" save as they are typed in, and a "#cell-" link calls `on_cell`.

    The button with the key "copy" puts `copied` on the clipboard.
    """
    key = "script-workbench"
    st.html(_HERE / "workbench.css")
    _script()(key=key, data={"copied": copied}, on_cell_change=lambda: on_cell(st.session_state[key].cell))


@cache
def _script() -> ComponentRenderer:
    return st.components.v2.component("workbench", js=(_HERE / "workbench.js").read_text(encoding="utf-8"))
