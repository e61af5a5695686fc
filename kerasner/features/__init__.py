"""Turning tokens into the network's inputs, with the same code for training and for tagging."""
