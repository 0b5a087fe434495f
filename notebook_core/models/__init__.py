"""Chat endpoints and local encoders."""
