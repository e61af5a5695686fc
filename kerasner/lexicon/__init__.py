"""Lists of names, and matching them in text."""
