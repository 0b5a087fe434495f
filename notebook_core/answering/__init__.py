"""From a question and its passages to a cited, checked answer."""
