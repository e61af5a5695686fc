import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import options
from kerasner.console import progress, say
from kerasner.errors import KerasnerError
from kerasner.files import replacing


def command(
    files: Annotated[list[str], Argument(help="Plain text or JSON Lines.")],
    output: Annotated[Path, Option("--output", "-o", help="The file to make, for --vectors.")],
    size: Annotated[int, Option(min=1)] = 50,
    epochs: Annotated[int, Option(min=1)] = 5,
    min_count: Annotated[int, Option(min=1, help="Leave out rarer words.")] = 3,
    seed: Annotated[int, Option(min=0)] = 1,
    threads: Annotated[int, Option(min=1, help="More than one makes results vary from run to run.")] = 1,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train skip-gram word vectors, in lower case, on your own text."""
    from gensim.models import Word2Vec

    from kerasner.data.documents import read_sentences
    from kerasner.text.normal import normalise
    from kerasner.text.tokens import Tokenizer

    if output.exists():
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
    with replacing(output) as scratch:
        model.wv.save_word2vec_format(str(scratch))
    say(f"wrote {len(model.wv):,} vectors to {output}")
