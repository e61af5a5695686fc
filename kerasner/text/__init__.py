"""Sentences, tokens, spans and tag schemes."""
