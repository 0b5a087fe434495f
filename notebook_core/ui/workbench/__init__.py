"""The parts of the Notes, Review and Search pages."""
