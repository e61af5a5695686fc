"""The one featuriser, shared by training and tagging."""
