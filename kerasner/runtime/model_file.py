"""The one file that holds a model: an ONNX graph, with the featuriser in its metadata."""

import base64
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kerasner.errors import KerasnerError
from kerasner.features.characters import Alphabet
from kerasner.features.featuriser import Featuriser
from kerasner.features.vocabulary import Vocabulary
from kerasner.files import check_format, replacing
from kerasner.lexicon.matching import Lexicon
from kerasner.runtime.container import Container, metadata_entry
from kerasner.text.tokens import Tokenizer

FORMAT = 1
ENGLISH = Path(__file__).with_name("en.onnx")


def model_path(model: str | os.PathLike[str]) -> Path:
    """From an .onnx file, a run folder, or `en`."""
    if model == "en":
        return ENGLISH
    path = Path(model)
    return path / "model.onnx" if path.is_dir() else path


@dataclass(frozen=True, eq=False)
class ModelFile:
    """`about` holds the kind of model, its labels, architecture and sources, and reference outputs."""

    graph: bytes
    featuriser: Featuriser
    about: dict[str, Any]

    @classmethod
    def read(cls, model: str | os.PathLike[str], kind: str = "tagger") -> "ModelFile":
        path = model_path(model)
        with path.open("rb") as file:
            try:
                container = Container(file)
                check_format(path, int(container.text("kerasner.format")), FORMAT)
                about = json.loads(container.text("kerasner.about"))
                if about["kind"] != kind:
                    raise KerasnerError(f"{path} holds a {about['kind']}, and this needs a {kind}")
                return cls(container.graph, _read_featuriser(container), about)
            except KerasnerError:
                raise
            except (EOFError, KeyError, TypeError, ValueError):
                raise KerasnerError(f"{path} is not a kerasner model, or is cut short or damaged") from None

    def write(self, path: Path) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        # The version goes last, so that a file cut between two entries is not taken for a whole one.
        entries = _featuriser_entries(self.featuriser) | {"about": _json(self.about), "format": _json(FORMAT)}
        return b"".join([self.graph, *(metadata_entry(f"kerasner.{k}", v) for k, v in entries.items())])


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _row_type(ways: int) -> str:
    return np.min_scalar_type(ways).newbyteorder("<").str


def _featuriser_entries(featuriser: Featuriser) -> dict[str, bytes]:
    settings = {
        "tokenizer": asdict(featuriser.tokenizer),
        "splits_digits": featuriser.splits_digits,
        "alphabet": featuriser.alphabet.characters,
        "max_word_length": featuriser.alphabet.max_length,
        "vocabularies": [{"cased": v.cased, "folds_digits": v.folds_digits} for v in featuriser.vocabularies],
        "lexicons": [
            {"categories": x.categories, "encoding": x.encoding, "folds_digits": x.folds_digits}
            for x in featuriser.lexicons
        ],
    }
    entries = {"featuriser": _json(settings)}
    for number, vocabulary in enumerate(featuriser.vocabularies):
        entries[f"vocabulary.{number}"] = vocabulary.text.encode(errors="replace")
    for number, lexicon in enumerate(featuriser.lexicons):
        arrays = {
            "keys": lexicon.keys.astype("<u8"),
            "rows": lexicon.rows.astype(_row_type(len(lexicon.ways))),
            "ways": lexicon.ways,
        }
        entries |= {f"lexicon.{number}.{name}": base64.b64encode(a.tobytes()) for name, a in arrays.items()}
    return entries


def _read_featuriser(container: Container) -> Featuriser:
    settings = json.loads(container.text("kerasner.featuriser"))
    tokenizer = settings["tokenizer"] | {"abbreviations": tuple(settings["tokenizer"]["abbreviations"])}
    vocabularies = [
        Vocabulary(container.text(f"kerasner.vocabulary.{number}"), **options)
        for number, options in enumerate(settings["vocabularies"])
    ]
    lexicons = []
    for number, options in enumerate(settings["lexicons"]):
        keys, rows, ways = (
            container.binary(f"kerasner.lexicon.{number}.{n}") for n in ("keys", "rows", "ways")
        )
        categories = tuple(options.pop("categories"))
        ways = ways.reshape(-1, len(categories))
        lexicons.append(
            Lexicon(
                categories, **options, keys=keys.view("<u8"), rows=rows.view(_row_type(len(ways))), ways=ways
            )
        )
    alphabet = Alphabet(settings["alphabet"], settings["max_word_length"])
    return Featuriser(
        Tokenizer(**tokenizer), alphabet, tuple(vocabularies), tuple(lexicons), settings["splits_digits"]
    )
