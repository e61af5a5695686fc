"""The one file that holds a model: an ONNX graph from bytes to entities, with a description and a checksum."""

import json
import os
import re
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasner.errors import KerasnerError
from kerasner.files import Inputs, check_format, replacing
from kerasner.modelfile.container import Container, metadata_entry
from kerasner.network.description import Description

if TYPE_CHECKING:
    from kerasner.network.spec import ModelSpec

FORMAT = 2
ENGLISH = Path(__file__).parents[1] / "runtime" / "en.onnx"

# A tensor may name a file to be read in its place, by an entry with this key. Ours never do.
_EXTERNAL = re.compile(rb"location(?<=[\x00\x08]location)")
_KEY_FIELD = re.compile(rb"(?:\x0a|\x8a\x80*\x00)(?:\x08|\x88\x80*\x00)\Z")


def model_path(model: str | os.PathLike[str]) -> Path:
    """Give the file that an .onnx file, a run folder or `en` stands for."""
    if model == "en":
        return ENGLISH
    path = Path(model)
    return path / "model.onnx" if path.is_dir() else path


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A serialised graph, with what its metadata says. `settings` are the featuriser's, which fine-tuning needs."""

    graph: bytes
    description: Description
    settings: dict[str, Any]

    @classmethod
    def read(cls, model: str | os.PathLike[str], kind: str = "tagger") -> "ModelFile":
        """Read and check a file. One of format 1 is migrated in memory."""
        path = model_path(model)
        try:
            file = cls._parse(path, path.read_bytes())
        except KerasnerError:
            raise
        except (EOFError, IndexError, KeyError, TypeError, ValueError):
            raise KerasnerError(f"{path} is not a kerasner model, or is cut short or damaged") from None
        if file.description.kind != kind:
            raise KerasnerError(f"{path} holds a {file.description.kind}, and this needs a {kind}")
        return file

    @classmethod
    def of(cls, parts: "ModelSpec") -> "ModelFile":
        """Build the graph for a model's parts."""
        from kerasner.network.networks import build_graph

        return cls(build_graph(parts), parts.description, json.loads(_json(parts.settings())))

    def spec(self) -> "ModelSpec":
        """Take the model apart again."""
        from kerasner.network.spec import ModelSpec, named_tensors

        return ModelSpec.restore(self.description, self.settings, named_tensors(self.graph))

    def described(self, **changes: Any) -> "ModelFile":
        """Give the same model with a changed description."""
        return replace(self, description=replace(self.description, **changes))

    def write(self, path: Path, inputs: Inputs = ()) -> None:
        """Write the file, unless that would replace one of `inputs`."""
        with replacing(path, inputs) as scratch:
            scratch.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """Give the file's content."""
        entries = {"format": FORMAT, "about": asdict(self.description), "featuriser": self.settings}
        data = self.graph + b"".join(
            metadata_entry(f"kerasner.{key}", _json(value)) for key, value in entries.items()
        )
        return data + _checksum(data)

    @classmethod
    def _parse(cls, path: Path, data: bytes) -> "ModelFile":
        size = len(_checksum(b""))
        is_sound = data[-size:] == _checksum(memoryview(data)[:-size])
        damaged = KerasnerError(f"{path} is damaged or cut short: its checksum does not match; copy it again")
        if not is_sound and data[-size:-8] == _checksum(b"")[:-8]:
            raise damaged
        container = Container(data)
        version = int(container.text("kerasner.format"))
        check_format(path, version, FORMAT)
        for found in _EXTERNAL.finditer(container.graph):
            if _KEY_FIELD.search(container.graph[max(found.start() - 24, 0) : found.start()]):
                raise KerasnerError(f"{path} is not a kerasner model: it takes weights from another file")
        if version == 1:
            from kerasner.modelfile.format1 import migrate

            return cls.of(migrate(container))
        if not is_sound:
            raise damaged
        description = Description.from_json(json.loads(container.text("kerasner.about")))
        return cls(container.graph, description, json.loads(container.text("kerasner.featuriser")))


def _checksum(data: bytes | memoryview) -> bytes:
    """The last entry of the metadata: the CRC-32 of all that comes before it."""
    return metadata_entry("kerasner.checksum", b"%08x" % zlib.crc32(data))


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
