"""From answers to a literature review."""
