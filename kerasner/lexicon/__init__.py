"""Lexicons (gazetteers): lists of names by category, and the features that come from matching them in text."""
