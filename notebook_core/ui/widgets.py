"""Small parts that several pages use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import TypeVar

import streamlit as st

from notebook_core.library.records import Notebook
from notebook_core.storage.identity import now
from notebook_core.ui.feedback import action

Item = TypeVar("Item")


def icon_button(label: str, icon: str, key: str, work: Callable[[], object], *, disabled: bool = False) -> None:
    st.button(
        label,
        key=f"icon-{key}",
        icon=f":material/{icon}:",
        help=label,
        type="tertiary",
        size="small",
        on_click=action(work),
        disabled=disabled,
    )


def menu(
    label: str,
    key: str,
    choices: Mapping[str, Callable[[], object]],
    *,
    icon: str = "more_horiz",
    disabled: bool = False,
    labelled: bool = False,
) -> None:
    """An icon that opens a menu. `choices` maps each Markdown label to what it does."""
    key = key if labelled else f"icon-{key}"
    st.menu_button(
        label,
        list(choices),
        key=key,
        icon=None if labelled else f":material/{icon}:",
        type="tertiary",
        size="small",
        disabled=disabled,
        on_click=action(lambda: choices[st.session_state[key]]()),
    )


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Number the labels that repeat. Streamlit tells options apart by label, and would confuse two alike."""
    numbered: dict[str, str] = {}
    taken = set(labels.values())
    seen: set[str] = set()
    for key, label in labels.items():
        if label in seen:
            label = next(other for number in count(2) if (other := f"{label} ({number})") not in taken)
            taken.add(label)
        seen.add(label)
        numbered[key] = label
    return numbered


def notebook_names(notebooks: Iterable[Notebook]) -> dict[str, str]:
    """Names by id, in an order that using a notebook does not change."""
    return distinct({n.id: n.name for n in sorted(notebooks, key=lambda n: (n.name.casefold(), n.created))})


def filtered(items: Sequence[Item], key: str, noun: str, text_of: Callable[[Item], str], above: int = 8) -> list[Item]:
    """A filter box, for a list that is long enough to need one."""
    if len(items) <= above:
        return list(items)
    label = f"Filter {noun}"
    typed = st.text_input(
        label, key=f"filter-{key}", type="search", live=True, placeholder=label, label_visibility="collapsed"
    )
    words = typed.casefold().split()
    found = [item for item in items if all(word in text_of(item).casefold() for word in words)]
    if not found:
        st.caption(f"No {noun} match.")
    return found


def show_paged(items: Sequence[Item], key: str, show: Callable[[Item], None], size: int = 20) -> None:
    rows, pages = st.container(), -(-len(items) // size)
    page = st.pagination(pages, key=f"page-{key}") if pages > 1 else 1
    with rows:
        for item in items[(page - 1) * size : page * size]:
            show(item)


def age(moment: datetime) -> str:
    minutes = (now() - moment).total_seconds() // 60
    if minutes < 1:
        return "just now"
    if minutes < 60:
        return f"{minutes:.0f} min ago"
    if minutes < 24 * 60:
        return f"{minutes // 60:.0f} h ago"
    if (days := minutes // (24 * 60)) < 30:
        return "1 day ago" if days == 1 else f"{days:.0f} days ago"
    return f"{moment.day} {moment:%b %Y}"
