"""Bytes in, pages of clean text out."""
