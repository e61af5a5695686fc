"""Unlabelled input: finding, opening and streaming files and folders of text."""
