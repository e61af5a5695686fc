"""The English model's word table: one lower-case entry for all of a word's spellings.

A word's features are Explosion's vectors for it with a capital and in lower case, BERT's input vectors for its pieces,
and whether GeoNames lists it as a city. The first `COMPONENTS` columns of the table are the features' principal
components, which serve any task. The last `PRIORS` columns estimate how the teacher tags the word and how often it has
a capital. They spare the small network from memorising names.

The priors of a rare word must not show its own training labels, or the network would trust them too far on new words.
So they are cross-fitted: a small network predicts them from the features, having learnt only from other words. A word
that occurs in n passages, for n of at least `_FEWEST_PASSAGES`, gets (n * observed + k * predicted) / (n + k).
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from names import city_sizes
from numpy.typing import NDArray

from kerasner.corpus.types import Document
from kerasner.data.vectors import load_vectors
from kerasner.training.startup import start_tensorflow

Matrix = NDArray[np.float32]

WORDS = 210_000
COMPONENTS, PRIORS = 64, 16
ENCODER = "google-bert/bert-base-cased"
_OWN_ROWS = 342_918
"""So many of Explosion's words have a vector of their own. The others borrow one."""
_CLASSES = ["O", "PER first", "PER last", "PER alone", "ORG first", "ORG last", "ORG alone", "LOC alone", "LOC part",
            "NORP", "FAC", "PRODUCT", "WORK_OF_ART", "DATE", "number"]  # fmt: skip
_NUMBERS = ("CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY")
_FEWEST_PASSAGES, _PREDICTION_WEIGHT = 5, 5.0
_FOLDS, _EPOCHS, _HIDDEN = 3, 8, 256


def write_table(documents: Sequence[Document], path: Path) -> None:
    """Write the table in word2vec's binary format, with the most useful words first.

    Args:
        documents: The training passages, with the teacher's labels.
        path: The file to write.
    """
    uses, cities = _count_uses(documents), city_sizes()
    passages = Counter(
        word for document in documents for word in {t.lower() for s in document.sentences for t in s.tokens}
    )
    words, vectors, _ = load_vectors("en_core_web_lg", limit=lambda size: _OWN_ROWS)
    capitalised: dict[str, str] = {}
    for word in words:
        if word[0].isupper() and (word.lower() not in capitalised or word.istitle()):
            capitalised[word.lower()] = word
    keys = _choose_words(words, capitalised, passages, cities)

    # Row -1 is all zeros, for a word that Explosion lacks.
    rows = {word: row for row, word in enumerate(words)}
    vectors = np.vstack([_unit(vectors), np.zeros((1, vectors.shape[1]), np.float32)])
    upper = np.array([rows.get(capitalised.get(key, key), -1) for key in keys])
    lower = np.array([rows.get(key, row) for key, row in zip(keys, upper, strict=True)])
    pieces = _piece_vectors([capitalised.get(key, key if key in rows else key.title()) for key in keys])
    features = np.hstack([vectors[upper], 0.7 * vectors[lower], 0.6 * pieces])
    components = _components(_unit(features), COMPONENTS)

    # Explosion lists the commonest spellings first, so the two rows' order hints at a word's usual case.
    hints = [
        0.3 * np.log((lower + 100) / (upper + 100)).clip(-3, 3),
        [key not in rows for key in keys],
        [key not in capitalised for key in keys],
        [np.log10(cities.get(key, 1000) / 1000) for key in keys],
    ]
    features = np.hstack([features, 0.3 * np.array(hints, np.float32).T])
    priors = _priors(
        features, np.array([uses[key] for key in keys]), np.array([passages[key] for key in keys])
    )
    table = np.hstack([components / components.std(), priors / priors.std()]).astype("<f4")
    with path.open("wb") as file:
        file.write(f"{len(keys)} {table.shape[1]}\n".encode())
        for key, row in zip(keys, table, strict=True):
            file.write(key.encode() + b" " + row.tobytes() + b"\n")


def _choose_words(
    words: Sequence[str], capitalised: Mapping[str, str], passages: Counter[str], cities: Mapping[str, int]
) -> list[str]:
    """Rank words as Explosion does, but move up likely names and the text's own words, and leave out web debris."""

    def is_clean(key: str) -> bool:
        return key.replace(".", "").replace("'", "").isalpha() and len(key) < 20

    used = {
        word: rank for rank, word in enumerate(sorted(passages, key=lambda word: (-passages[word], word)))
    }
    ranks: dict[str, float] = {}
    for rank, word in enumerate(words):
        key = word.lower()
        if key not in ranks and key.split() == [key] and (is_clean(key) or passages[key] >= _FEWEST_PASSAGES):
            factor = (0.5 if word == capitalised.get(key) else 1) * (0.3 if key in used else 1)
            ranks[key] = min(rank * factor, used.get(key, np.inf))
    for key in filter(is_clean, used):
        if passages[key] >= _FEWEST_PASSAGES:
            ranks.setdefault(key, used[key])
    for key, population in cities.items():
        ranks[key] = min(ranks.get(key, np.inf), 50_000 + 4e9 / population)
    return sorted(ranks, key=ranks.__getitem__)[:WORDS]


def _piece_vectors(words: list[str]) -> Matrix:
    from transformers import AutoModel, AutoTokenizer

    table = AutoModel.from_pretrained(ENCODER).get_input_embeddings().weight.detach().numpy()
    table = _components(_unit(table), 200)
    pieces = AutoTokenizer.from_pretrained(ENCODER)(words, add_special_tokens=False)["input_ids"]
    return _unit(np.stack([table[ids].sum(axis=0) for ids in pieces]))


def _count_uses(documents: Sequence[Document]) -> defaultdict[str, Matrix]:
    """Count each lower-case word's uses in each of `_CLASSES`, and then inside sentences with and without a capital.

    A use in lower case counts a tenth toward its class, since the columns matter most where the word has a capital.
    """
    seen: Counter[tuple[str, int]] = Counter()
    inside: Counter[str] = Counter()
    for sentence in (sentence for document in documents for sentence in document.sentences):
        classes = [0] * len(sentence.tokens)
        for start, end, label in sentence.spans:
            classes[start:end] = [_class_of(label, at == start, at == end - 1) for at in range(start, end)]
        seen.update(zip(sentence.tokens, classes, strict=True))
        inside.update(sentence.tokens[1:])
    uses: defaultdict[str, Matrix] = defaultdict(lambda: np.zeros(len(_CLASSES) + 2, np.float32))
    for (token, number), count in seen.items():
        uses[token.lower()][number] += count if token[0].isupper() else 0.1 * count
    for token, count in inside.items():
        uses[token.lower()][-2 + token[0].islower()] += count
    return uses


def _priors(features: Matrix, uses: Matrix, passages: NDArray[np.int64]) -> Matrix:
    """Give the prior columns (words, PRIORS), as the module's docstring describes."""
    tags, cases = np.split(uses, [-2], axis=1)
    capital_share = (cases[:, :1] + 0.1) / (cases.sum(1, keepdims=True) + 0.2)
    observed = np.hstack([tags / np.maximum(tags.sum(1, keepdims=True), 1e-6), capital_share])
    predicted = _cross_fitted(features, observed, np.log1p(passages))
    trusted = np.where(passages >= _FEWEST_PASSAGES, passages, 0)[:, None]
    # The square root spreads out the small probabilities, which quantisation would otherwise merge.
    priors = np.sqrt((trusted * observed + _PREDICTION_WEIGHT * predicted) / (trusted + _PREDICTION_WEIGHT))
    return (priors - priors.mean(axis=0)) / np.sqrt(priors.std(axis=0))


def _cross_fitted(features: Matrix, targets: Matrix, weights: Matrix) -> Matrix:
    """Predict each word's targets with the networks that did not learn from it. A word of weight 0 teaches none."""
    start_tensorflow()
    import keras

    keras.utils.set_random_seed(0)
    features = 8 * (features - features.mean(axis=0))
    folds = np.where(weights > 0, np.arange(len(features)) % _FOLDS, -1)
    sums = np.zeros_like(targets)
    for fold in range(_FOLDS):
        learnt = (folds != fold) & (folds >= 0)
        network = keras.Sequential(
            [
                keras.layers.Dense(_HIDDEN, "relu"),
                keras.layers.Dropout(0.4),
                keras.layers.Dense(targets.shape[1], "sigmoid"),
            ]
        )
        rate = keras.optimizers.schedules.CosineDecay(0.003, _EPOCHS * int(learnt.sum()) // 512)
        network.compile(keras.optimizers.AdamW(rate, weight_decay=0.3), "binary_crossentropy")
        network.fit(features[learnt], targets[learnt], 512, _EPOCHS, verbose=0, sample_weight=weights[learnt])
        sums[~learnt] += network.predict(features[~learnt], 8192, verbose=0)
    return sums / np.where(folds < 0, _FOLDS, 1)[:, None]


def _class_of(label: str, is_first: bool, is_last: bool) -> int:
    place = "alone" if is_first and is_last else "last" if is_last else "first"
    names = (f"{label} {place}", f"{label} part", label, "number" if label in _NUMBERS else "WORK_OF_ART")
    merged = {"TIME": "DATE", "LANGUAGE": "NORP"}.get(label)
    return _CLASSES.index(merged or next(name for name in names if name in _CLASSES))


def _components(matrix: Matrix, size: int) -> Matrix:
    matrix = matrix - matrix.mean(axis=0)
    axes = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))[1]
    return matrix @ axes[:, ::-1][:, :size].astype(np.float32)


def _unit(matrix: Matrix) -> Matrix:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
