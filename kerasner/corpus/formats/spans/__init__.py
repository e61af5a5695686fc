"""The one path from raw texts with character spans to sentences of tokens, whatever their format.

`documents.to_corpus` runs the first steps: `versions` keeps one checked version of each text, `quotes` finds the
entities that are given as strings, `offsets` converts offsets to code points, `repairs` mends label errors, and
`prefixes` joins spans labelled B- and I-. Then `tokenizer_choice` picks one tokeniser for all sources, and
`alignment` maps the spans onto its tokens.
"""
