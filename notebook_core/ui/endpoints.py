"""Settings for chat models."""

from dataclasses import replace
from functools import partial

import streamlit as st

from notebook_core.errors import InvalidInput
from notebook_core.models.chat import SMALLEST_BUDGET, ChatModel, list_models
from notebook_core.models.endpoints import ENVIRONMENT_ID, QUOTES, Endpoint
from notebook_core.models.providers import PROVIDERS
from notebook_core.serving import workspace
from notebook_core.text import counted
from notebook_core.ui.chat.composer import model_names
from notebook_core.ui.dialogs import close_dialog, confirm, opener
from notebook_core.ui.feedback import action, notify, problems_shown
from notebook_core.ui.markdown import escape
from notebook_core.ui.widgets import icon_button


def show_chat_models() -> None:
    endpoints = workspace().endpoints
    st.caption(
        "With no model, answers are your sources' own sentences and nothing leaves this computer. "
        "A model writes the answer instead, and is sent your question, the chat and the passages found."
    )
    if endpoints.environment_key_unused:
        with st.container(border=True), problems_shown():
            st.markdown("`OPENAI_API_KEY` is set on this computer. It is not used unless you say so.")
            if st.button("Use this key", type="primary", icon=":material/key:"):
                with st.spinner("Asking for the list of models"):
                    notify(f"{endpoints.use_environment_key().name} now answers.")
                st.rerun()
    if endpoints.options():
        names, default = model_names(), endpoints.default()
        st.session_state.default_model = default.id if default else QUOTES
        st.selectbox(
            "Default for all chats",
            list(names),
            key="default_model",
            format_func=names.__getitem__,
            on_change=action(lambda: endpoints.set_default(st.session_state.default_model)),
        )
    for endpoint in endpoints.all():
        _row(endpoint)
    st.button("Connect a model", icon=":material/add:", on_click=opener("Connect a model", _add, "medium"))


def _row(endpoint: Endpoint) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            with st.container(gap=None):
                st.markdown(f"**{escape(endpoint.name)}**")
                st.caption(escape(f"{', '.join(endpoint.models)} · {endpoint.base_url}"))
            testing = st.button("Test connection", key=f"test-{endpoint.id}", size="medium")
            if endpoint.id != ENVIRONMENT_ID:
                edit = opener("Edit connection", partial(_form, endpoint), "medium")
                icon_button("Edit", "edit", f"edit-{endpoint.id}", edit)
                remove = opener("Remove this connection?", partial(_delete, endpoint))
                icon_button("Remove", "delete", f"remove-{endpoint.id}", remove)
        if testing:
            _test(endpoint, None)


def _add() -> None:
    provider = st.selectbox("Provider", PROVIDERS, format_func=lambda provider: provider.name)
    _form(Endpoint("" if provider.name == "Other" else provider.name, provider.base_url, ()), provider.needs_key)


def _form(endpoint: Endpoint, needs_key: bool = False) -> None:
    endpoints, form = workspace().endpoints, f"endpoint-{endpoint.id or endpoint.name}"
    base_url = st.text_input("Base URL", endpoint.base_url, key=f"{form}-url", placeholder="https://…/v1")
    had_key, moved = bool(endpoint.id) and endpoints.has_key(endpoint), base_url.rstrip("/") != endpoint.base_url
    hint = (
        ""
        if not had_key
        else "Type it again: a saved key never goes to a new address"
        if moved
        else "Kept unless you type another"
    )
    label = "Key" if needs_key or hint else "Key (if it needs one)"
    key = st.text_input(label, type="password", key=f"{form}-key", placeholder=hint, autocomplete="off") or None
    draft = replace(endpoint, base_url=base_url)
    row, feedback = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    picker = row.container()
    if row.button("List models", icon=":material/sync:"):
        with feedback, problems_shown(), st.spinner("Asking for the list of models"):
            offered = st.session_state[f"{form}-offered"] = list_models(endpoints.connection(draft, key))
            st.caption(f"It offers {counted(len(offered), 'model')}.")
            if len(offered) == 1:
                st.session_state[f"{form}-models"] = offered
    chosen = st.session_state.setdefault(f"{form}-models", list(endpoint.models))
    models = picker.multiselect(
        "Models",
        list(dict.fromkeys([*st.session_state.get(f"{form}-offered", []), *chosen])),
        key=f"{form}-models",
        accept_new_options=True,
        placeholder="List them, or type a name",
    )
    with st.expander("Name and limits", type="compact"):
        name = st.text_input("Name", endpoint.name, key=f"{form}-name")
        budget_help = "How much the model can take in and write at once. More lets it read more passages."
        budget = st.number_input("Token budget", SMALLEST_BUDGET, 10_000_000, endpoint.budget, 1000, help=budget_help)
        timeout = st.number_input("Time-out in seconds", 1.0, 86_400.0, float(endpoint.timeout), 30.0, "%.0f")
    draft = replace(draft, name=name, models=tuple(models), budget=budget, timeout=timeout)
    with st.container(horizontal=True, horizontal_alignment="right"):
        testing, saving = st.button("Test connection", key="test-draft"), st.button("Save", type="primary")
    if testing:
        _test(draft, key)
    if saving:
        notify(f"Saved {endpoints.save(draft, key).name}.")
        close_dialog()


def _test(endpoint: Endpoint, key: str | None) -> None:
    with problems_shown():
        connection = workspace().endpoints.connection(endpoint, key)
        if not endpoint.models:
            raise InvalidInput("Choose a model to test: list them, or type a name.")
        with st.spinner(f"Asking {escape(endpoint.models[0])}"):
            ChatModel(connection, endpoint.models[0], endpoint.budget).test()
        st.success(f"It works: {escape(endpoint.models[0])} answered.", icon=":material/check:")


def _delete(endpoint: Endpoint) -> None:
    st.markdown(f"**{escape(endpoint.name)}** and its saved key will be removed. Your chats stay.")
    confirm("Remove", partial(workspace().endpoints.delete, endpoint.id))
