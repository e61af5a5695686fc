"""Replacing personal data by placeholders, and putting it back. docs/redaction.md is the guide."""

from kerasner.redaction.key import Key, Restorer, UnknownPlaceholderWarning
from kerasner.redaction.redactor import Redaction, Redactor

__all__ = ["Key", "Redaction", "Redactor", "Restorer", "UnknownPlaceholderWarning"]
