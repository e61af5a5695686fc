"""One reader for each layout of a record, whether the record came from JSON, a table or memory."""
