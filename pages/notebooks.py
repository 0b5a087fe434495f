"""All notebooks."""

import streamlit as st

from notebook_core.serving import workspace
from notebook_core.ui.archives import IMPORT_TASK, show_transfer_buttons
from notebook_core.ui.dialogs import opener
from notebook_core.ui.feedback import show_task
from notebook_core.ui.notebooks import new_notebook, show_notebook
from notebook_core.ui.widgets import filtered, show_paged

st.title("Notebooks", anchor=False)
buttons = st.container(horizontal=True, gap="xsmall")
with st.container():
    importing = show_task(IMPORT_TASK)
with buttons:
    st.button("New notebook", icon=":material/add:", type="primary", on_click=opener("New notebook", new_notebook))
    show_transfer_buttons(importing=importing)

notebooks = filtered(workspace().notebooks.all(), "notebooks", "notebooks", lambda n: f"{n.name} {n.description}")
show_paged([notebook for notebook in notebooks if not notebook.archived], "notebooks", show_notebook)
if archived := [notebook for notebook in notebooks if notebook.archived]:
    st.subheader("Archived", anchor=False)
    st.caption("Kept whole, but left out of the notebook switcher.")
    show_paged(archived, "archived", show_notebook)
