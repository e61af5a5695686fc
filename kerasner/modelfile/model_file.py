"""The one file that holds a model: an ONNX graph from bytes to entities, with a description and a checksum."""

import errno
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
PII = ENGLISH.with_name("pii.onnx")

UNICODE_NOTICE = (
    "This model's table of characters is derived from the Unicode Character Database. Copyright © Unicode, Inc. "
    "Used under the Unicode License v3: https://www.unicode.org/license.txt"
)
"""The credit that every model file carries, in the metadata entry `kerasner.notice`."""

_NO_SUCH_MODEL = (
    "No such file or run folder. The packaged models are 'en' and 'pii', both for English. To make a model "
    "for another language from plain text, see 'Another language' in docs/distilling.md"
)

# An ONNX tensor can take its data from another file, which it names in an entry with the key "location". Our
# tensors never do, and following such a name could read any file. These patterns match that key in protobuf.
_EXTERNAL = re.compile(rb"location(?<=[\x00\x08]location)")
_KEY_FIELD = re.compile(rb"(?:\x0a|\x8a\x80*\x00)(?:\x08|\x88\x80*\x00)\Z")


def model_path(model: str | os.PathLike[str]) -> Path:
    """Find a model's file.

    Args:
        model: The path of an .onnx file, the path of a run folder, or the name of a packaged model: "en" or "pii".

    Returns:
        The path of the .onnx file, which may not exist.
    """
    if model in ("en", "pii"):
        return ENGLISH if model == "en" else PII
    path = Path(model)
    return path / "model.onnx" if path.is_dir() else path


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model file in memory.

    Attributes:
        graph: The serialised ONNX model without its metadata, ready for onnxruntime.
        description: The model's kind, entity types, architecture and sources.
        settings: The featuriser's settings. Tagging does not need them, but fine-tuning and export do.
    """

    graph: bytes
    description: Description
    settings: dict[str, Any]

    @classmethod
    def read(cls, model: str | os.PathLike[str], kind: str = "tagger") -> "ModelFile":
        """Read a model and verify its checksum. A file of format 1 is migrated in memory.

        Args:
            model: The path of an .onnx file, the path of a run folder, "en" or "pii".
            kind: The kind of model that the caller needs: "tagger" or "detector".

        Returns:
            The model, in the current format.

        Raises:
            KerasnerError: If the file is damaged, is not a kerasner model, or is of another kind or a newer format.
            OSError: If the file cannot be read.
        """
        path = model_path(model)
        if re.fullmatch(r"[\w-]+", str(path)) and not path.exists():  # a bare name, such as "de"
            raise FileNotFoundError(errno.ENOENT, _NO_SUCH_MODEL, str(path))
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
    def of(cls, spec: "ModelSpec") -> "ModelFile":
        """Build a model file, with its ONNX graph, from the description, featuriser and weights in `spec`."""
        from kerasner.network.graphs import build_graph

        return cls(build_graph(spec), spec.description, json.loads(_json(spec.settings())))

    def spec(self) -> "ModelSpec":
        """Recover the description, featuriser and weights from the graph. This is the inverse of `of`."""
        from kerasner.network.spec import ModelSpec

        return ModelSpec.restore(self.description, self.settings, self.graph)

    def described(self, **changes: Any) -> "ModelFile":
        """Return the same model, with the fields of its description that `changes` names replaced."""
        return replace(self, description=replace(self.description, **changes))

    def write(self, path: Path, inputs: Inputs = (), *, required_inputs: bool = False) -> None:
        """Write the file atomically.

        Args:
            path: Where to write it.
            inputs: The files that the caller has read, which must not be overwritten.
            required_inputs: Whether to make every input of the graph required, as `to_bytes` describes.

        Raises:
            KerasnerError: If `path` is one of `inputs`.
        """
        with replacing(path, inputs) as scratch:
            scratch.write_bytes(self.to_bytes(required_inputs=required_inputs))

    def to_bytes(self, *, required_inputs: bool = False) -> bytes:
        """Return the file's content: the graph, then the metadata, and last the checksum.

        Args:
            required_inputs: Whether to move the defaults of the graph's inputs into the metadata. A caller must then
                feed every input, which all of onnxruntime's bindings can do, and the file loads without warnings.
                `read` moves the defaults back.
        """
        graph = self.graph
        entries = {"format": FORMAT, "about": asdict(self.description), "featuriser": self.settings}
        if required_inputs:
            from kerasner.modelfile.defaults import without_defaults
            from kerasner.modelfile.quiet import without_warnings

            graph, entries["defaults"] = without_defaults(without_warnings(graph))
        data = graph + b"".join(
            metadata_entry(f"kerasner.{key}", _json(value)) for key, value in entries.items()
        )
        data += metadata_entry("kerasner.notice", UNICODE_NOTICE.encode())
        return data + _checksum(data)

    @classmethod
    def _parse(cls, path: Path, data: bytes) -> "ModelFile":
        size = len(_checksum(b""))
        is_intact = data[-size:] == _checksum(memoryview(data)[:-size])
        damaged = KerasnerError(f"{path} is damaged or cut short: its checksum does not match; copy it again")
        if not is_intact and data[-size:-8] == _checksum(b"")[:-8]:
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
        if not is_intact:
            raise damaged
        description = Description.from_json(json.loads(container.text("kerasner.about")))
        graph = container.graph
        if "kerasner.defaults" in container:
            from kerasner.modelfile.defaults import with_defaults

            graph = with_defaults(graph, json.loads(container.text("kerasner.defaults")))
        return cls(graph, description, json.loads(container.text("kerasner.featuriser")))


def _checksum(data: bytes | memoryview) -> bytes:
    """Encode the last entry of the metadata: the CRC-32 of all that comes before it."""
    return metadata_entry("kerasner.checksum", b"%08x" % zlib.crc32(data))


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
