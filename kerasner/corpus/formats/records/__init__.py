"""One reader for each layout of a record, whether the record came from JSON, a table or memory.

A layout's `is_mine` takes a record's fields and says whether they are in that layout. Its `read` takes all such
records of a file and gives one part. `layouts` has the table of them.
"""
