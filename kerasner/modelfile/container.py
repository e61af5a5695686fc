"""An ONNX file's metadata, read and written without the `onnx` library, which is slow to import.

An ONNX file is one protobuf message: a sequence of fields, each a varint tag (field number * 8 + wire type)
followed by either a varint or a length and that many bytes. Field 14 repeats, and holds one metadata entry as a
nested message with a key (field 1) and a value (field 2). Nothing else in the file needs to be parsed.
"""

from collections.abc import Iterator

_METADATA, _KEY, _VALUE = 14, 1, 2
_VARINT, _LENGTH_DELIMITED = 0, 2
_MAX_FIELDS = 10_000


class Container:
    """An ONNX file, split into its metadata and everything else.

    Args:
        data: The file's content.

    Attributes:
        graph: The file without its metadata, which is still a valid ONNX model.

    Raises:
        ValueError: If `data` is not a protobuf message.
        IndexError: If `data` ends in the middle of a number.
    """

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

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def text(self, key: str) -> str:
        """Return the value of the metadata entry `key`, or raise KeyError if there is none."""
        return str(self._values[key], "utf-8")


def metadata_entry(key: str, value: bytes) -> bytes:
    """Encode one metadata entry.

    Args:
        key: The entry's name.
        value: Its value, in UTF-8.

    Returns:
        The bytes that add the entry to an ONNX file when they are appended to it.
    """
    return _encode_field(_METADATA, _encode_field(_KEY, key.encode()) + _encode_field(_VALUE, value))


def _fields(data: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Yield each field of a message as its number, all of its bytes, and its body alone."""
    for _ in range(_MAX_FIELDS):
        if not data:
            return
        tag, at = _read_varint(data, 0)
        size, at = _read_varint(data, at)
        end = at + size * (tag & 7 == _LENGTH_DELIMITED)
        if tag & 7 not in (_VARINT, _LENGTH_DELIMITED) or tag < 8 or end > len(data):
            break
        yield tag >> 3, data[:end], data[at:end]
        data = data[end:]
    raise ValueError("not an ONNX model")


def _read_varint(data: memoryview, start: int) -> tuple[int, int]:
    """Read the varint at `start` (seven bits to a byte, lowest first), and return it with the offset after it."""
    value = 0
    for at in range(10):
        value |= (data[start + at] & 127) << 7 * at
        if data[start + at] < 128:
            return value, start + at + 1
    raise ValueError("not an ONNX model")


def _encode_field(number: int, body: bytes) -> bytes:
    """Encode a length-delimited field whose number is below 16, so that its tag takes one byte."""
    head, size = bytearray([number << 3 | _LENGTH_DELIMITED]), len(body)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + body
