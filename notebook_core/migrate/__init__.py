"""Copying an embedded data folder into the shared back ends."""
