"""Where things are kept: the catalog, original files, checkpoints and secrets."""
