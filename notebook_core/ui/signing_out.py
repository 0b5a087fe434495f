"""Signing out. Only the browser can drop its cookie, so the button has it post to the server."""

import streamlit as st

_SCRIPT = '<script>fetch("/logout", {method: "POST", redirect: "manual"}).then(() => location.assign("/"))</script>'


def show_sign_out() -> None:
    if st.button("Sign out", icon=":material/logout:"):
        st.html(_SCRIPT, unsafe_allow_javascript=True)
    st.caption("This browser stays signed in for 30 days, or until the password changes.")
