"""Reads an ONNX file's metadata from its Protocol Buffers encoding, so that no runtime or `onnx` package is needed."""

from collections.abc import Iterator

_GRAPH, _METADATA = 7, 14  # fields of ModelProto
_KEY, _VALUE = 1, 2  # fields of each metadata entry
_VARINT, _DELIMITED = 0, 2  # the only wire types that those two messages use


def read_metadata(model: bytes) -> dict[str, str]:
    """The free-form notes of an ONNX file. Raises ValueError if it is some other file, or cut short."""
    fields = list(_delimited_fields(memoryview(model)))
    if all(number != _GRAPH for number, _ in fields):
        raise ValueError("it holds no graph")
    entries = (dict(_delimited_fields(entry)) for number, entry in fields if number == _METADATA)
    return {str(entry.get(_KEY, b""), "utf-8"): str(entry.get(_VALUE, b""), "utf-8") for entry in entries}


def _delimited_fields(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The number and content of each string or nested message."""
    while data:
        tag, data = _varint(data)
        number, wire_type = divmod(tag, 8)
        if not number or wire_type not in (_VARINT, _DELIMITED):
            raise ValueError("it is in another format")
        size, data = _varint(data)
        if wire_type == _DELIMITED:
            if size > len(data):
                raise ValueError("it is cut short")
            yield number, data[:size]
            data = data[size:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    """The number at the start, and what follows it."""
    value = 0
    for n, byte in enumerate(data[:10]):
        value |= (byte & 0x7F) << 7 * n
        if byte < 0x80:
            return value, data[n + 1 :]
    raise ValueError("it is damaged or cut short")
