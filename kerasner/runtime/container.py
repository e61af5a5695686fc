"""An ONNX file's metadata, read and written apart from its graph.

The metadata holds vocabularies and lexicons, which can be large. Reading it here keeps it out of
onnxruntime, which would hold several copies. Only the outermost protobuf fields are looked at.
"""

import binascii
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

_METADATA, _KEY, _VALUE = 14, 1, 2
_VARINT, _SIZED = 0, 2
_BASE64_BLOCK = 1 << 22


class Container:
    """Raises ValueError or EOFError for anything but a whole protobuf message."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._values: dict[str, tuple[int, int]] = {}
        stretches = [[0, 0]]
        for number, start, body, end in list(self._fields(0, file.seek(0, 2))):
            if number == _METADATA:
                entry = {field: (first, last) for field, _, first, last in self._fields(body, end)}
                self._values[self._read(*entry[_KEY]).decode()] = entry.get(_VALUE, (0, 0))
            elif start == stretches[-1][1]:
                stretches[-1][1] = end
            else:
                stretches.append([start, end])
        # Our own files have one stretch, which is then read without a copy.
        self.graph = b"".join([self._read(start, end) for start, end in stretches])

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def text(self, key: str) -> str:
        return self._read(*self._values[key]).decode()

    def binary(self, key: str) -> NDArray[np.uint8]:
        """A value in base64, decoded a block at a time."""
        start, end = self._values[key]
        data, size = np.empty((end - start) * 3 // 4, np.uint8), 0
        for at in range(start, end, _BASE64_BLOCK):
            block = binascii.a2b_base64(self._read(at, min(at + _BASE64_BLOCK, end)))
            data[size : size + len(block)] = np.frombuffer(block, np.uint8)
            size += len(block)
        return data[:size]

    def _fields(self, position: int, limit: int) -> Iterator[tuple[int, int, int, int]]:
        """Each field's number, and where it starts, where its body starts and where it ends."""
        for _ in range(10_000):
            if position == limit:
                return
            self._file.seek(position)
            number, kind = divmod(self._varint(), 8)
            if kind not in (_VARINT, _SIZED) or not number:
                break
            size = self._varint()
            body = self._file.tell()
            end = body + (size if kind == _SIZED else 0)
            if end > limit:
                raise EOFError
            yield number, position, body, end
            position = end
        raise ValueError("not an ONNX model")

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 70, 7):
            if not (byte := self._file.read(1)):
                raise EOFError
            value |= (byte[0] & 127) << shift
            if byte[0] < 128:
                return value
        raise ValueError("not an ONNX model")

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)


def metadata_entry(key: str, value: bytes) -> bytes:
    """Bytes that add an entry when they are appended to a model."""
    return _sized(_METADATA, _sized(_KEY, key.encode()) + _sized(_VALUE, value))


def _sized(number: int, body: bytes) -> bytes:
    head, size = bytearray([number << 3 | _SIZED]), len(body)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + body
