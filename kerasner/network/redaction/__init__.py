"""The graph of a model that finds the spans to hide, such as `pii`: a tagger's network, with rules beside it."""
