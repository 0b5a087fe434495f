"""Data as one file: a backup of the whole folder, and the portable notebook."""
