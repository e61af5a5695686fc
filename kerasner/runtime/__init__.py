"""The model file and the tagger that runs it."""
