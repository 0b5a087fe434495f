"""Formats that are shown as text and not as pictures: one module a format."""
