"""Notebooks, their sources, and ingestion."""
