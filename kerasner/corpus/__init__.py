"""Labelled data: its types, the formats that it is read from and written to, splits and checks."""
