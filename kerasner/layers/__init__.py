"""Keras layers for sequence tagging, on the TensorFlow backend."""

from kerasner.layers.bilstm import StackedBiLSTM, StackedLSTM
from kerasner.layers.char_cnn import CharCNN
from kerasner.layers.crf import CRF
from kerasner.layers.highway import Highway

__all__ = ["CRF", "CharCNN", "Highway", "StackedBiLSTM", "StackedLSTM"]
