"""One reader for each file format. Each has `is_mine` and `read`, and a row in `formats.adapters`."""
