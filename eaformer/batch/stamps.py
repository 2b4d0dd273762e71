"""What a result records about its making, and from that, whether a run may replace or skip it.

Editors keep tags that they do not know, so a stamp ends in a checksum of the rest of its file. It holds only
checksums, and no path.
"""

import hashlib
import json
import os
import re
import struct
import zlib
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..files import read_json
from ..images.decoding import decoding

_MAKER = "mmseg_eaformer"
_DIGITS = 32  # of a SHA-256 in hexadecimal
_STAMP = re.compile(rf"input=(\w+) settings=(\w+) content=(\w{{{_DIGITS}}})")
_BLOCK_BYTES = 1 << 20
PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk


class Stamp(NamedTuple):
    source: str  # a checksum of the input file and the page's number
    settings: str  # a checksum of the weights and options

    def text(self, content: bytes) -> str:
        return f"input={self.source} settings={self.settings} content={checksum(content)}"


class Standing(Enum):
    """Of the file that stands where a result is to go."""

    ABSENT = auto()
    CURRENT = auto()  # our untouched result, for the same input and settings
    OUTDATED = auto()  # the same, for other settings
    OTHER_INPUT = auto()
    FOREIGN = auto()


_REASONS = {
    Standing.OTHER_INPUT: "was made from another picture, or from this one before it changed",
    Standing.FOREIGN: "was made or edited elsewhere, or by an earlier version",
}


def checksum(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else repr(part).encode())
    return digest.hexdigest()[:_DIGITS]


def file_checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with decoding(path), path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()[:_DIGITS]


def standing(path: Path, stamp: Stamp) -> Standing:
    if not os.path.lexists(path):
        return Standing.ABSENT
    try:
        text, content = _split_json(path) if path.suffix == ".json" else _split_png(path)
    except (InputError, OSError):
        return Standing.FOREIGN
    found = _STAMP.search(text)
    if not found or found[3] != checksum(content):
        return Standing.FOREIGN
    if found[1] != stamp.source:
        return Standing.OTHER_INPUT
    return Standing.CURRENT if found[2] == stamp.settings else Standing.OUTDATED


def objection(path: Path, found: Standing) -> str | None:
    """Why the file may not be replaced, if it may not."""
    if found not in _REASONS:
        return None
    return f"{path} {_REASONS[found]}, so it is kept. Write elsewhere, or pass --overwrite."


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def _stamp_chunk(text: str) -> bytes:
    return png_chunk(b"tEXt", f"{_MAKER}\0{text}".encode())


_SOFTWARE = png_chunk(b"tEXt", f"Software\0{_MAKER}".encode())
_STAMP_START = PNG_HEADER_BYTES + len(_SOFTWARE)
_STAMP_END = _STAMP_START + len(_stamp_chunk(Stamp(checksum(), checksum()).text(b"")))


def stamped_png(png: bytes, stamp: Stamp) -> bytes:
    head, rest = png[:PNG_HEADER_BYTES] + _SOFTWARE, png[PNG_HEADER_BYTES:]
    return head + _stamp_chunk(stamp.text(head + rest)) + rest


def _split_png(path: Path) -> tuple[str, bytes]:
    png = path.read_bytes() if names_us(path) else b""
    return png[_STAMP_START:_STAMP_END].decode("latin-1"), png[:_STAMP_START] + png[_STAMP_END:]


def names_us(path: Path) -> bool:
    """Whether a file began as a result, of any version. Such a file is not taken for an input."""
    try:
        with path.open("rb") as file:
            if path.suffix == ".json":
                return f'"generator": "{_MAKER}'.encode() in file.read()
            return file.read(_STAMP_START).endswith(_SOFTWARE)
    except OSError:
        return False


def stamped_json(document: dict[str, Any], stamp: Stamp) -> bytes:
    text = stamp.text(json.dumps(document).encode())
    return json.dumps(document | {"generator": f"{_MAKER} {text}"}).encode()


def _split_json(path: Path) -> tuple[str, bytes]:
    document = read_json(path)
    text = document.pop("generator", "") if isinstance(document, dict) else ""
    return str(text), json.dumps(document).encode()
