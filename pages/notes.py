"""The notebook's notes, or one of them."""

import streamlit as st

from notebook_core.ui.workbench.notes import show_note, show_note_list

if note_id := st.query_params.get("note"):
    show_note(note_id)
else:
    show_note_list()
