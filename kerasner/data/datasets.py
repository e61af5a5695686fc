"""The data sets that `--dataset` can name, with their credits and terms of use."""

from pathlib import Path

from kerasner.corpus.formats import read
from kerasner.corpus.splits import Splits
from kerasner.corpus.types import Document, Sentence, Source
from kerasner.data.download import locate
from kerasner.data.locations import folders_for
from kerasner.data.remotes import DATASETS
from kerasner.documents.lines import read_lines
from kerasner.errors import KerasnerError
from kerasner.text.tags import Span

DEMO = Path(__file__).parent / "demo"
TERMS = {
    "conll2003": "Tjong Kim Sang and De Meulder 2003; Reuters text, for research use",
    "wnut17": "Derczynski, Nichols, van Erp and Limsopatham 2017; CC BY 4.0",
    "ontonotes": "OntoNotes 5.0; under your licence from the LDC",
    "ptb": "Marcus, Santorini and Marcinkiewicz 1993; for research use",
    "demo": "made up for this package and model-labelled",
}


def dataset_source(name: str) -> Source:
    """Give the credit and terms that a model trained on this data set records.

    Args:
        name: A key of `TERMS`.

    Returns:
        The entry for the model's list of sources.
    """
    return Source("data", name, TERMS[name])


def load_dataset(name: str, folder: str | None = None, *, with_test: bool = True) -> Splits:
    """Read a named data set, downloading it first if it is not on this machine.

    Args:
        name: "conll2003", "wnut17", "ontonotes", "ptb" or "demo".
        folder: The folder that holds the files. By default they are looked for under `$KERASNER_DATA` and then
            in the download cache.
        with_test: Whether to read the test set. If not, it is left empty.

    Returns:
        The documents of the training, dev and test sets.

    Raises:
        KerasnerError: The name is unknown, or the files are malformed or can be neither found nor downloaded.
    """
    if name not in TERMS:
        raise KerasnerError(f"unknown data set '{name}'; choose from {', '.join(TERMS)}, or use --train FILE")
    if name == "ontonotes":
        parts = _ontonotes_files(folder)
    elif name == "demo":
        parts = [[DEMO / f"{part}.conll"] for part in Splits._fields]
    elif folder:
        parts = [[Path(folder, file)] for remote in DATASETS[name] for file in remote.files]
    else:
        parts = [[path] for path in locate(name, DATASETS[name]).values()]
    load = _read_ptb if name == "ptb" else _read_labelled
    return Splits(load(parts[0]), load(parts[1]), load(parts[2]) if with_test else [])


def _read_labelled(files: list[Path]) -> list[Document]:
    return read(files).documents if files else []


def _read_ptb(files: list[Path]) -> list[Document]:
    """Read the Penn Treebank, which has no entity labels. Each rare word, written <unk>, counts as an entity."""
    (file,) = files
    documents = []
    for line, tokens in enumerate(map(str.split, read_lines(file)), 1):
        if tokens:
            spans = [Span(at, at + 1, "UNK") for at, token in enumerate(tokens) if token == "<unk>"]
            documents.append(Document([Sentence(tokens, spans, path=str(file), line=line)]))
    return documents


def _ontonotes_files(folder: str | None) -> list[list[Path]]:
    """List the English CoNLL-2012 files for train, dev and test, without the unlabelled New Testament."""
    root = Path(folder) if folder else next(filter(Path.is_dir, folders_for("ontonotes")), None)
    if root is None:
        raise KerasnerError("OntoNotes is licensed by the LDC: name your copy's folder with --data-dir")
    files = {
        file: set(file.relative_to(root).parts)
        for file in sorted(root.rglob("*gold_conll"))
        if not {"nt", "arabic", "chinese"} & set(file.relative_to(root).parts)
    }
    parts = []
    for names in (("train",), ("development", "dev"), ("conll-2012-test", "test")):
        choices = ([file for file, folders in files.items() if name in folders] for name in names)
        parts.append(next(filter(None, choices), []))
    if not parts[0]:
        raise KerasnerError(f"{root}: no *gold_conll files under a folder named train")
    return parts
