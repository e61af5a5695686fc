"""Labelling plain text with a large teacher, for a tagger to learn from.

`base.Teacher` is the interface, and each `*_teacher` module has one kind. `labelling` picks the kind for a run, and
turns its answers into training data.
"""
