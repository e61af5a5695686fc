"""An ONNX file's metadata, read and written without the `onnx` library, which is slow to import.

Only the outermost protobuf fields are looked at.
"""

from collections.abc import Iterator

_METADATA, _KEY, _VALUE = 14, 1, 2
_VARINT, _SIZED = 0, 2
_MOST_FIELDS = 10_000


class Container:
    """A model's `graph`, which is all but its metadata. Raises ValueError or IndexError unless the message is whole."""

    def __init__(self, data: bytes) -> None:
        self._values: dict[str, memoryview] = {}
        others = []
        for number, whole, body in _fields(memoryview(data)):
            if number == _METADATA:
                entry = {field: value for field, _, value in _fields(body)}
                self._values[str(entry[_KEY], "utf-8")] = entry.get(_VALUE, memoryview(b""))
            else:
                others.append(whole)
        self.graph = b"".join(others)

    def text(self, key: str) -> str:
        """Give an entry of the metadata."""
        return str(self._values[key], "utf-8")


def metadata_entry(key: str, value: bytes) -> bytes:
    """Give the bytes that add an entry when they are appended to a model."""
    return _sized(_METADATA, _sized(_KEY, key.encode()) + _sized(_VALUE, value))


def _fields(data: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's number, the whole field, and its body."""
    for _ in range(_MOST_FIELDS):
        if not data:
            return
        tag, at = _varint(data, 0)
        size, at = _varint(data, at)
        end = at + size * (tag & 7 == _SIZED)
        if tag & 7 not in (_VARINT, _SIZED) or tag < 8 or end > len(data):
            break
        yield tag >> 3, data[:end], data[at:end]
        data = data[end:]
    raise ValueError("not an ONNX model")


def _varint(data: memoryview, start: int) -> tuple[int, int]:
    """A number, and where it ends."""
    value = 0
    for at in range(10):
        value |= (data[start + at] & 127) << 7 * at
        if data[start + at] < 128:
            return value, start + at + 1
    raise ValueError("not an ONNX model")


def _sized(number: int, body: bytes) -> bytes:
    head, size = bytearray([number << 3 | _SIZED]), len(body)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + body
