"""Unlabelled text to learn from, as strings or as sentences, from the files and folders that `tag` reads."""

import os
from collections.abc import Iterable, Iterator

from kerasner.documents.collection import Collection
from kerasner.documents.json_lines import is_tokens
from kerasner.text.pieces import Piece, in_groups
from kerasner.text.tokens import Tokenizer


def read_texts(paths: Iterable[str | os.PathLike[str]], encoding: str = "utf-8") -> Iterator[str]:
    """Yield the text of each document, a long one as several pieces. Blank ones are left out."""
    pieces = Collection(paths, encoding=encoding).pieces()
    return (piece.text for piece in pieces if piece and piece.text.strip())


def read_sentences(
    paths: Iterable[str | os.PathLike[str]], tokenizer: Tokenizer, encoding: str = "utf-8"
) -> Iterator[list[str]]:
    """Yield the tokens of each sentence. A JSON record with "tokens" is one sentence, already split."""
    for group in in_groups(Collection(paths, encoding=encoding).pieces()):
        given = list(map(_given_tokens, group))
        split = iter(tokenizer.split([p.text for p, tokens in zip(group, given, strict=True) if not tokens]))
        for tokens in given:
            yield from [tokens] if tokens else next(split).by_sentence()


def _given_tokens(piece: Piece) -> list[str] | None:
    tokens = piece.record.fields.get("tokens")
    return tokens if is_tokens(tokens) and piece.text == " ".join(tokens) else None
