"""Training word vectors on unlabelled text."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from kerasner.console import progress
from kerasner.documents.sentences import read_sentences
from kerasner.errors import KerasnerError
from kerasner.files import check_output, replacing
from kerasner.text.normal import normalise
from kerasner.text.tokens import Tokenizer


def train_vectors(
    files: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    *,
    size: int = 50,
    epochs: int = 5,
    min_count: int = 3,
    seed: int = 1,
    threads: int = 1,
    encoding: str = "utf-8",
) -> int:
    """Train lower-case skip-gram vectors (Mikolov et al. 2013) with gensim.

    Args:
        files: Text files or folders, in any format that `kerasner tag` reads.
        output: The file to write, in word2vec's text format. It must not exist yet.
        size: The number of dimensions.
        epochs: The number of passes over the text.
        min_count: A word that occurs less often than this gets no vector.
        seed: The random seed.
        threads: The number of threads. With more than one, results vary from run to run.
        encoding: The character encoding of `files`.

    Returns:
        The number of words that got a vector.

    Raises:
        KerasnerError: `output` exists, or no word occurs `min_count` times.
    """
    from gensim.models import Word2Vec

    output = Path(output)
    check_output(output, files)
    if output.is_file():
        raise KerasnerError(f"{output} exists; choose another --output")
    model = Word2Vec(vector_size=size, sg=1, min_count=min_count, seed=seed, workers=threads)
    with tempfile.TemporaryDirectory() as folder, progress("training vectors", None):
        corpus = str(Path(folder, "sentences.txt"))
        with open(corpus, "w", encoding="utf-8", errors="replace") as file:
            for tokens in read_sentences(files, Tokenizer(), encoding):
                print(*(normalise(token).lower() for token in tokens), file=file)
        model.build_vocab(corpus_file=corpus)
        if not len(model.wv):
            raise KerasnerError(f"no word comes {min_count} times; give more text, or lower --min-count")
        model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=epochs)
    with replacing(output, files) as scratch:
        model.wv.save_word2vec_format(str(scratch))
    return len(model.wv)
