"""The English model's word table: one lower-case entry for all of a word's spellings.

An entry starts from Explosion's vectors for the word with a capital and in lower case, and from BERT's input
vectors for its pieces. Most of its dimensions are their main components. The rest are a linear guess, from
the same numbers, at the tags that the word gets when it is capitalised; components alone lose much of that.
"""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from kerasner.data.vectors import load_vectors
from kerasner.text.normal import normalise
from kerasner.training.english_vectors import COMPONENTS
from kerasner.training.tables import reduce_size

WORDS = 190_000
ENCODER = "google-bert/bert-base-cased"
_RIDGE = 3.0


def write_table(sentences, spacy_model: str, path: Path) -> None:
    words, matrix, _ = load_vectors(spacy_model, limit=lambda size: 342_918)
    rows = {word: row for row, word in enumerate(words)}
    capitalised = {}
    for word in words:
        if word[0].isupper() and (word.lower() not in capitalised or word.istitle()):
            capitalised[word.lower()] = word
    keys = _choose_words(words, capitalised, sentences)
    matrix = np.vstack([_unit(matrix), np.zeros((1, matrix.shape[1]), np.float32)])
    upper = [rows.get(capitalised.get(key), rows.get(key, -1)) for key in keys]
    lower = [rows.get(key, row) for key, row in zip(keys, upper, strict=True)]
    pieces = _piece_vectors([capitalised.get(key, key) for key in keys])
    features = np.hstack([matrix[upper], 0.7 * matrix[lower], 0.6 * pieces])
    components = reduce_size(features, COMPONENTS)
    guesses = _tag_guesses(features, keys, sentences)
    table = np.hstack([components / components.std(), guesses / guesses.std()]).astype("<f4")
    with path.open("wb") as file:
        file.write(f"{len(keys)} {table.shape[1]}\n".encode())
        for key, row in zip(keys, table, strict=True):
            file.write(key.encode() + b" " + row.tobytes() + b"\n")


def _choose_words(words, capitalised, sentences):
    """By rank, with words that are usually capitalised moved up and web debris left out."""
    used = {normalise(token).lower() for sentence in sentences for token in sentence.tokens}
    ranks = {}
    for rank, word in enumerate(words):
        key = word.lower()
        is_clean = key.replace("-", "").replace(".", "").replace("'", "").isalpha() and len(key) < 20
        if key not in ranks and normalise(key) == key and key.split() == [key] and (is_clean or key in used):
            ranks[key] = rank * (0.5 if word == capitalised.get(key) else 1) * (0.2 if key in used else 1)
    return sorted(ranks, key=ranks.get)[:WORDS]


def _piece_vectors(words):
    from transformers import AutoModel, AutoTokenizer

    table = AutoModel.from_pretrained(ENCODER).get_input_embeddings().weight.detach().numpy()
    table = reduce_size(table, 200)
    pieces = AutoTokenizer.from_pretrained(ENCODER)(words, add_special_tokens=False)["input_ids"]
    return _unit(np.stack([table[ids].sum(axis=0) for ids in pieces]))


def _tag_guesses(features, keys, sentences):
    counts = defaultdict(Counter)
    for sentence in sentences:
        tags = ["O"] * len(sentence.tokens)
        for start, end, label in sentence.spans:
            tags[start:end] = (
                [f"S{label}"] if end - start == 1 else [f"B{label}"] * (end - start - 1) + [f"E{label}"]
            )
        for token, tag in zip(sentence.tokens, tags, strict=True):
            counts[normalise(token).lower()][tag] += 1 if token[0].isupper() else 0.1
    names = sorted({tag for tags in counts.values() for tag in tags})
    known = [row for row, key in enumerate(keys) if key in counts]
    targets = np.array([[counts[keys[row]][name] for name in names] for row in known], np.float32)
    targets /= targets.sum(axis=1, keepdims=True)
    centre = features[known].mean(axis=0)
    x = features[known] - centre
    weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1], dtype=np.float32), x.T @ targets)
    guesses = features @ weights - centre @ weights
    return guesses / np.sqrt(guesses.std(axis=0))


def _unit(matrix):
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
