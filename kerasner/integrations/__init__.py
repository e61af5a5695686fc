"""Adapters that let other libraries, such as spaCy and Presidio, use a kerasner model."""
