"""Passages, their keyword and vector indexes, and ranking."""
