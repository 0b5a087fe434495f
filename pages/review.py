"""The tools of a literature review, one at a time."""

import streamlit as st

from notebook_core.ui.workbench.bibliography import show_bibliography
from notebook_core.ui.workbench.draft import show_draft_check
from notebook_core.ui.workbench.insights import show_insights
from notebook_core.ui.workbench.matrix import show_matrices

tools = {
    "Matrix": show_matrices,
    "Draft check": show_draft_check,
    "Insights": show_insights,
    "Bibliography": show_bibliography,
}

st.title("Review", anchor=False)
tool = st.segmented_control(
    "Tool",
    list(tools),
    default="Matrix",
    required=True,
    wrap=False,
    key="tool",
    bind="query-params",
    label_visibility="collapsed",
)
tools[tool or "Matrix"]()
