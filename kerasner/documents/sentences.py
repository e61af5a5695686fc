"""Unlabelled text to learn from, as strings or as sentences, from the files and folders that `tag` reads."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from kerasner.documents.collection import Collection
from kerasner.documents.json_lines import is_tokens
from kerasner.text.pieces import Piece, in_groups
from kerasner.text.tokens import Tokenizer


def read_texts(
    paths: Iterable[str | os.PathLike[str]], encoding: str = "utf-8", **options: Any
) -> Iterator[str]:
    """Read unlabelled documents as strings.

    Args:
        paths: Files and folders, as for `Collection`.
        encoding: The files' text encoding.
        **options: Other arguments of `Collection`, such as `column` and `raw`.

    Returns:
        A lazy iterator over the documents. A long one comes as several pieces, and blank ones are left out.
    """
    pieces = Collection(paths, encoding=encoding, **options).pieces()
    return (piece.text for piece in pieces if piece and piece.text.strip())


def read_sentences(
    paths: Iterable[str | os.PathLike[str]], tokenizer: Tokenizer, encoding: str = "utf-8", **options: Any
) -> Iterator[list[str]]:
    """Read unlabelled documents as tokenised sentences.

    Args:
        paths: Files and folders, as for `Collection`.
        tokenizer: Splits raw text. A JSON record with "tokens" is one sentence, and is not split again.
        encoding: The files' text encoding.
        **options: Other arguments of `Collection`, such as `column` and `raw`.

    Yields:
        Each sentence's tokens.
    """
    for group in in_groups(Collection(paths, encoding=encoding, **options).pieces()):
        given = list(map(_given_tokens, group))
        split = iter(tokenizer.split([p.text for p, tokens in zip(group, given, strict=True) if not tokens]))
        for tokens in given:
            yield from [tokens] if tokens else next(split).by_sentence()


def _given_tokens(piece: Piece) -> list[str] | None:
    tokens = piece.record.fields.get("tokens")
    return tokens if is_tokens(tokens) and piece.text == " ".join(tokens) else None
