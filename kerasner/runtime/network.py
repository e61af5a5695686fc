"""Running a model's graph, with the word stage done once for each distinct word."""

import threading
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from kerasner.errors import KerasnerError
from kerasner.features.batches import by_length, grid
from kerasner.runtime.model_file import ModelFile
from kerasner.text.flat import Text

Vectors = NDArray[np.float32]

_BATCH_TOKENS = 1024
_BATCH_WORDS = 256
_CACHE_BYTES = 8 << 20
_CACHE_WORDS = 50_000
_LONGEST_CACHED = 64


class WordCache:
    """Word-stage results. When full it starts again: common words are back within a page of text."""

    def __init__(self, size: int) -> None:
        self._vectors = np.zeros((min(_CACHE_BYTES // (4 * size), _CACHE_WORDS), size), np.float32)
        self._rows: dict[str, int] = {}
        self._used = 0
        self._lock = threading.Lock()

    def get(self, words: Sequence[str]) -> tuple[Vectors, NDArray[np.intp]]:
        """A vector for each word, and which of them are still to be filled in."""
        with self._lock:
            rows = np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp, len(words))
            return self._vectors[rows], (rows < 0).nonzero()[0]

    def put(self, words: Sequence[str], vectors: Vectors) -> None:
        count = min(len(words), len(self._vectors))
        with self._lock:
            if self._used + count > len(self._vectors):
                self._rows, self._used = {}, 0
            self._vectors[self._used : self._used + count] = vectors[:count]
            rows = zip(words, range(self._used, self._used + count), strict=False)
            self._rows.update(row for row in rows if len(row[0]) <= _LONGEST_CACHED)
            self._used += count


class Network:
    """Safe to share between threads. Each call runs on the caller's thread alone, so nothing spins."""

    def __init__(self, model: ModelFile) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.enable_cpu_mem_arena = False  # so that batches reuse the memory that loading freed
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model.graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise KerasnerError(f"the model's graph is damaged: {str(error).splitlines()[0]}") from None
        self._featuriser = model.featuriser
        size = next(given.shape[1] for given in self._session.get_inputs() if given.name == "known")
        self._cache = WordCache(size)
        # The graph runs both stages. A stage that is not needed gets the smallest input there is.
        self._least: dict[str, Any] = {
            **self._featuriser.words(["."]),
            "known": np.zeros((0, size), np.float32),
            "tokens": np.zeros((1, 1), np.int32),
            "matches": np.zeros((1, 1, self._featuriser.categories), np.int32),
            "lengths": np.ones(1, np.int32),
        }

    def __call__(self, text: Text) -> tuple[NDArray[np.int32], Vectors]:
        """Each token's tag and score."""
        vectors, missing = self._cache.get(text.words)
        matches = self._featuriser.matches(text).astype(np.int32)
        if len(text.lengths) == 1 and len(text.tokens) and len(missing) <= _BATCH_WORDS:
            return self._one_sentence(text, vectors, missing, matches)
        self._fill(text.words, vectors, missing)
        tags, scores = np.zeros(len(text.tokens), np.int32), np.zeros(len(text.tokens), np.float32)
        starts = text.lengths.cumsum() - text.lengths
        for batch in by_length(text.lengths, _BATCH_TOKENS):
            places, real = grid(starts[batch], text.lengths[batch])
            found = self._run(
                known=vectors[text.tokens[places.ravel()]],
                tokens=np.arange(places.size, dtype=np.int32).reshape(places.shape),
                matches=matches[places],
                lengths=text.lengths[batch].astype(np.int32),
            )
            places = places[real]
            tags[places], scores[places] = found[1][real], found[2][real]
        return tags, scores

    def _one_sentence(
        self, text: Text, vectors: Vectors, missing: NDArray[np.intp], matches: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], Vectors]:
        """Both stages in one call, for the lowest latency."""
        new = [text.words[at] for at in missing.tolist()]
        rows = np.arange(len(vectors), dtype=np.int32)
        rows[missing] = np.arange(len(vectors), len(vectors) + len(new))
        computed, tags, scores = self._run(
            **(self._featuriser.words(new) if new else {}),
            known=vectors,
            tokens=rows[text.tokens][None],
            matches=matches[None],
            lengths=text.lengths.astype(np.int32),
        )
        self._cache.put(new, computed)
        return tags[0], scores[0]

    def _fill(self, words: list[str], vectors: Vectors, missing: NDArray[np.intp]) -> None:
        if not len(missing):
            return
        new = [words[at] for at in missing.tolist()]
        features = self._featuriser.words(new)
        sizes = np.count_nonzero(features["characters"], axis=1)
        order = sizes.argsort()
        for first in range(0, len(order), _BATCH_WORDS):
            batch = order[first : first + _BATCH_WORDS]
            given = {name: values[batch] for name, values in features.items()}
            given["characters"] = given["characters"][:, : max(sizes[batch[-1]], 1)]
            vectors[missing[batch]] = self._run(**given)[0]
        self._cache.put(new, vectors[missing])

    def _run(self, **given: Any) -> Any:
        return self._session.run(["words", "tags", "scores"], self._least | given)
