"""Embedders give each token a vector: `words` is the tagger's, and `characters` the detector's."""
