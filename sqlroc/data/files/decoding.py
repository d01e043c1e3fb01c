"""Turns a text file's bytes into the UTF-8 that the readers scan."""

import codecs
import io
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from sqlroc.errors import SqlrocError

BLOCK = 2**17
COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
STATE_IT = "Name its encoding with --encoding (in Python, read it with polars.read_csv(path, encoding=...))."
NO_TEXT = "it is binary, or text in an unknown encoding. Save it as CSV or Parquet. Or: " + STATE_IT


def check_name(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise SqlrocError(
            f"--encoding is {encoding!r}, but must name a text encoding, such as utf-8, cp1252, cp932 or utf-16."
        ) from None


def as_utf8(path: Path, stated: str | None, scratch: Path) -> Path:
    """The file itself where it can be scanned as it is, or else a copy in `scratch`."""
    encoding = codecs.lookup(stated or _detected(path)).name
    start = next(_blocks(path), b"")
    if encoding == "utf-8" and not _compression(path) and not re.search(rb"\r[^\n]", start):
        return path
    # A two-byte character can end in the byte of a bar, so a wrong guess could join two cells.
    bars_matter = not stated and not encoding.startswith("utf") and start.count(b"|") * 2 > start.count(b"\n")
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    copy = scratch / uuid.uuid4().hex
    try:
        with copy.open("wb") as output:
            for block in _blocks(path):
                text = decoder.decode(block)
                if bars_matter and text.count("|") != block.count(b"|"):
                    raise SqlrocError(f"cannot read {path}: its cells depend on whether it is {encoding}. {STATE_IT}")
                output.write(text.encode())
            output.write(decoder.decode(b"", final=True).encode())
    except UnicodeError as error:
        advice = "Give another --encoding, or none." if stated else STATE_IT
        raise SqlrocError(f"cannot read {path}: it is not {encoding} text throughout. {advice}") from error
    return copy


def _detected(path: Path) -> str:
    import chardet

    # ASCII says nothing about the encoding, so the evidence is the first lines with more, however late they come.
    blocks = _blocks(path)
    window = next((block for block in blocks if not block.isascii()), b"") + next(blocks, b"")
    evidence = b"".join(line for line in window.splitlines(keepends=True) if not line.isascii())
    found = chardet.detect(evidence, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
    if found is None:
        raise SqlrocError(f"cannot read {path}: {NO_TEXT}")
    return found


def _compression(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(4)
    return next((name for signature, name in COMPRESSIONS.items() if start.startswith(signature)), None)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file, pa.input_stream(file, compression=_compression(path)) as stream:
        yield from iter(lambda: stream.read(BLOCK), b"")
