"""Conversations from files: our own export, and those of other programs."""
