"""Checking that a workspace is sound, and rebuilding what is derived."""
