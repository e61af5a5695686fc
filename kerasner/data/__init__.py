"""Corpus formats, named data sets and word vectors."""
