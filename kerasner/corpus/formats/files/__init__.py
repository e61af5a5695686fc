"""One reader for each file format, with a row in `formats.adapters`.

A format's `is_mine` takes an `Input` and says whether the file is in that format. Its `read` gives the
file's parts.
"""
