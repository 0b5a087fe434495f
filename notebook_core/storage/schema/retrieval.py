"""Passages, and what the indexes derive from them."""
