"""Turn one WebAssembly object into a module that has its own memory, with our arrays in it.

LLVM writes an object as if it stood alone, with its constants from address 0. So nothing needs
relocating: its imports of a memory, a table and some globals only have to become definitions.
That spares users a linker of several hundred megabytes.
"""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pencilzero.export.c_math import standard_name

PAGE = 2**16
_MAGIC = b"\0asm\1\0\0\0"
_CUSTOM, _IMPORTS, _TABLES, _MEMORIES, _GLOBALS, _EXPORTS, _DATA = 0, 2, 4, 5, 6, 7, 11
_DATA_COUNT = 12
_FUNCTION, _TABLE, _MEMORY, _GLOBAL = range(4)
_I32, _I64 = 0x7F, 0x7E
_CONSTANTS = {_I32: b"\x41", _I64: b"\x42"}
_STACK_BYTES = 2**20
_BLOCK = 64
"""Arrays are aligned to it, and a block of zeros is left out of the file."""


class Linker:
    """Lays out the memory of a module. Call `place` for each array, and then `module`."""

    def __init__(self, wasm_object: bytes) -> None:
        self._sections = {
            kind: body
            for kind, body in sections_of(wasm_object)
            if kind not in (_CUSTOM, _DATA_COUNT)
        }
        self.functions: list[tuple[str, bytes]] = []
        """The name and import entry of each function that the host must supply."""
        self._globals: dict[str, bytes] = {}
        self._segments: list[bytes] = []
        self._placed: list[tuple[np.ndarray, int]] = []
        self._end = 0
        imports = io.BytesIO(self._sections[_IMPORTS])
        for _ in range(_read_leb128(imports)):
            self._take_import(imports)
        self._stack_top = self._end = self._end + _STACK_BYTES

    def place(self, array: np.ndarray) -> int:
        """Copy an array into the module's memory, and return its address."""
        address = self._end
        self._placed.append((array, address))
        self._end += math.ceil(array.nbytes / _BLOCK) * _BLOCK
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        if data.any():
            is_used = np.pad(data, (0, -len(data) % _BLOCK)).reshape(-1, _BLOCK).any(axis=1)
            edges = np.flatnonzero(np.diff(is_used, prepend=False, append=False)) * _BLOCK
            for first, stop in edges.reshape(-1, 2).tolist():
                run = _sized(data[first:stop].tobytes())
                self._segments.append(b"\0" + _constant(address + first) + run)
        return address

    def address_of(self, array: np.ndarray) -> int:
        return next(address for placed, address in self._placed if placed is array)

    def place_words(self, value: Any) -> int:
        """Place nested tuples of arrays, and return the address that `unflattener` takes."""
        return self.place(np.array(list(self._words(value)), np.int64))

    def module(self, links: Mapping[str, int], exported: Mapping[str, int], note: bytes) -> bytes:
        """Return the module. `links` sets its globals, and `exported` adds public ones."""
        values = {**links, "__stack_pointer": self._stack_top}
        defined = [kind + _constant(values[name], kind[0]) for name, kind in self._globals.items()]
        exports = [_sized(b"memory") + bytes([_MEMORY, 0])]
        for name, value in exported.items():
            exports.append(_sized(name.encode()) + bytes([_GLOBAL]) + _leb128(len(defined)))
            defined.append(bytes([_I32, False]) + _constant(value))
        sections = self._sections | {
            _IMPORTS: _vector([entry for _, entry in self.functions]),
            _MEMORIES: _vector([b"\0" + _leb128(math.ceil(self._end / PAGE))]),
            _GLOBALS: _vector(defined),
            _EXPORTS: _vector(exports, self._sections[_EXPORTS]),
            _DATA: _vector(self._segments, self._sections.get(_DATA, b"\0")),
            _CUSTOM: note,
        }
        return _MAGIC + b"".join(bytes([k]) + _sized(sections[k]) for k in sorted(sections))

    def _words(self, value: Any) -> Iterator[int]:
        if isinstance(value, tuple):
            for part in value:
                yield from self._words(part)
        else:
            yield from (self.place(value), *value.shape) if np.ndim(value) else [value]

    def _take_import(self, imports: io.BytesIO) -> None:
        source, name, (kind,) = _read_sized(imports), _read_sized(imports), imports.read(1)
        if kind == _FUNCTION:
            c_name, signature = standard_name(name.decode()), _leb128(_read_leb128(imports))
            entry = _sized(source) + _sized(c_name.encode()) + bytes([kind]) + signature
            self.functions.append((c_name, entry))
        elif kind == _TABLE:  # Its first slot is the null function, which the size leaves out.
            head = imports.read(2)
            self._sections[_TABLES] = _vector([head + _leb128(_read_leb128(imports) + 1)])
        elif kind == _MEMORY:
            imports.read(1)
            self._end = _read_leb128(imports) * PAGE
        else:
            self._globals[name.decode()] = imports.read(2)


def sections_of(wasm: bytes) -> Iterator[tuple[int, bytes]]:
    stream = io.BytesIO(wasm.removeprefix(_MAGIC))
    while kind := stream.read(1):
        yield kind[0], _read_sized(stream)


def custom_section(name: str, content: bytes) -> bytes:
    """Return the body of a custom section, which WebAssembly runtimes ignore."""
    return _sized(name.encode()) + content


def _leb128(value: int, bits_left: int = 7) -> bytes:
    """Encode a number as LEB128. A signed number has only six bits in its last byte."""
    if value < 2**bits_left:
        return bytes([value])
    return bytes([value & 0x7F | 0x80]) + _leb128(value >> 7, bits_left)


def _constant(value: int, kind: int = _I32) -> bytes:
    return _CONSTANTS[kind] + _leb128(value, bits_left=6) + b"\x0b"


def _sized(data: bytes) -> bytes:
    return _leb128(len(data)) + data


def _vector(items: Sequence[bytes], after: bytes = b"\0") -> bytes:
    earlier = io.BytesIO(after)
    return _leb128(_read_leb128(earlier) + len(items)) + earlier.read() + b"".join(items)


def _read_leb128(stream: io.BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte if byte < 0x80 else byte & 0x7F | _read_leb128(stream) << 7


def _read_sized(stream: io.BytesIO) -> bytes:
    return stream.read(_read_leb128(stream))
