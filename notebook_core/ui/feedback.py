"""Telling the user what happened: errors in place, notices that survive a rerun, and progress of long tasks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from notebook_core.errors import NotebookError
from notebook_core.serving import workspace
from notebook_core.ui.markdown import escape


def show_problem(problem: NotebookError | str) -> None:
    st.error(escape(str(problem)), icon=":material/error:")


@contextmanager
def problems_shown() -> Iterator[None]:
    """An error in the block is shown here, and the rest of the page goes on."""
    try:
        yield
    except NotebookError as error:
        show_problem(error)


def action(work: Callable[[], object]) -> Callable[[], None]:
    """A widget callback. It cannot draw, so its error becomes a notice."""

    def callback() -> None:
        try:
            work()
        except NotebookError as error:
            notify(str(error), failed=True)
            st.rerun()

    return callback


def notify(message: str, *, failed: bool = False) -> None:
    st.session_state.setdefault("notices", []).append((message, failed))


def show_notices() -> None:
    for message, failed in st.session_state.pop("notices", []):
        icon = ":material/error:" if failed else ":material/check:"
        st.toast(escape(message), icon=icon, duration="long" if failed else "short")


def show_task(name: str) -> bool:
    """Show a task's progress, or once, how it ended. True while it runs."""
    tasks = workspace().tasks
    task = tasks.get(name)
    if task is None:
        return False
    if not task.ended.is_set():
        st.fragment(_task_progress, run_every=0.5)(name)
        return True
    tasks.forget(name)
    if task.error:
        show_problem(task.error)
    else:
        st.success(escape(task.outcome or "Done."), icon=":material/check:")
    return False


def _task_progress(name: str) -> None:
    task = workspace().tasks.get(name)
    if task is None or task.ended.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = f": {task.done:,} of {task.total:,}" if task.total else ""
        st.progress(min(1.0, task.done / (task.total or 1)), escape(task.label + count))
        st.button("Cancel", key=f"cancel-{name}", on_click=task.cancel.set, disabled=task.cancel.is_set())
