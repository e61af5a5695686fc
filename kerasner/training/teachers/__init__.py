"""Labelling plain text with a large teacher, for a tagger to learn from."""
