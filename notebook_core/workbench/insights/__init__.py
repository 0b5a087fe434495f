"""Transformations, which are prompts run over whole sources, and the insights that they give."""
