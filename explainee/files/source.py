"""A user's file: from a path, an upload, or opened in a notebook."""

import gzip
import hashlib
import io
import re
import warnings
import zlib
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any

import chardet

from explainee.errors import InputError, InputNote
from explainee.files.understood import Understood

MAX_FILE_BYTES = 1_000_000_000
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets save. With the Central European, Thai and Big5 encodings to choose from as well,
# a short file's £ or ° is taken for one of their letters.
_OLDER = (
    "cp1252",
    "mac-roman",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp932",
    "cp949",
    "gb18030",
)
_WITH_SHEET = re.compile(r"(.*?\.xlsx)#([^/]+)", re.IGNORECASE | re.DOTALL)
_CHUNK_BYTES = 2**24


@dataclass(frozen=True)
class Source:
    name: str
    """That of a workbook can choose a sheet, as in waves.xlsx#second."""
    data: bytes
    _: KW_ONLY
    understood: Understood = field(default_factory=Understood, compare=False)
    warns: bool = field(default=False, compare=False)
    """Whether notes are also given as warnings, because no page will show them."""
    is_stored: bool = False
    """Whether it was accepted before and results rest on it. Since nobody can mend it any more, it is not
    refused for a doubt or a limit that the release which stored it did not know."""

    @classmethod
    def open(cls, given: "str | PathLike[str] | IO[Any] | Source", limit: int = MAX_FILE_BYTES) -> "Source":
        """`limit` is in bytes."""
        if isinstance(given, Source):
            source = given
        elif isinstance(given, str | PathLike):
            source = _from_path(str(Path(given)), limit)
        elif hasattr(given, "read"):
            source = _from_open_file(given, limit)
        else:
            raise InputError(f"A file is needed, by its path or opened, and not a {type(given).__name__}.")
        if len(source.data) > limit and not source.is_stored:
            raise _too_large(source.name, limit)
        return source

    @property
    def suffix(self) -> str:
        return Path(_file_and_sheet(self.name)[0]).suffix.lower()

    @property
    def sheet(self) -> str:
        return _file_and_sheet(self.name)[1]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def _encoding(self) -> str:
        found = chardet.detect(self.data, include_encodings=_UNICODE + _OLDER, max_bytes=len(self.data) + 1)
        return found["encoding"] or "utf-8"

    def text(self) -> str:
        refusal = self.error("this is not a text file. Save it as UTF-8 text.")
        try:
            text = self.data.decode(self._encoding)
        except UnicodeError as error:
            raise refusal from error
        if "\0" in text:
            raise refusal
        if self._encoding.lower() not in _UNICODE:
            self.note(
                f"Its encoding is taken to be {self._encoding}. If letters look wrong, save it as UTF-8."
            )
        return text

    def lines(self, newline: str | None = None) -> IO[str]:
        """As `open` gives them. A StringIO would take four bytes for each character."""
        return io.TextIOWrapper(io.BytesIO(self.text().encode()), encoding="utf-8", newline=newline)

    def note(self, sentence: str, *, warn: bool = True) -> None:
        if sentence not in self.understood.notes:
            self.understood.notes.append(sentence)
            if warn and self.warns:
                warnings.warn(f"{self.name}: {sentence}", InputNote, stacklevel=2)

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(f"{self.name}, row {row}: {cause}" if row else f"{self.name}: {cause}")


def _file_and_sheet(name: str) -> tuple[str, str]:
    named = _WITH_SHEET.fullmatch(name)
    return (named[1], named[2]) if named else (name, "")


def _from_path(given: str, limit: int) -> Source:
    path = Path(_file_and_sheet(given)[0])
    compressed = path.suffix.lower() == ".gz"
    try:
        is_too_large = _unpacks_past(path, limit) if compressed else path.stat().st_size > limit
        with gzip.open(path) if compressed else path.open("rb") as file:
            data = b"" if is_too_large else _read_at_most(file, limit + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).") from error
    if is_too_large:
        raise _too_large(str(path), limit)
    return Source(path.stem if compressed else Path(given).name, data, warns=True)


def _unpacks_past(path: Path, limit: int) -> bool:
    with gzip.open(path) as file:
        # Seeking unpacks without keeping anything.
        return file.seek(limit + 1) > limit


def _from_open_file(file: IO[Any], limit: int) -> Source:
    name = Path(str(getattr(file, "name", "the file"))).name
    try:
        return Source(name, _read_at_most(file, limit + 1), warns=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: cannot be read ({error}).") from error


def _read_at_most(file: Any, size: int) -> bytes:
    """In pieces, since `read(size)` would reserve that much memory for even a small file."""
    collected = io.BytesIO()
    while collected.tell() < size and (piece := file.read(_CHUNK_BYTES)):
        collected.write(piece.encode() if isinstance(piece, str) else piece)
    return collected.getvalue()


def _too_large(name: str, limit: int) -> InputError:
    return InputError(f"{name}: larger than the limit of {limit // 10**6} MB.")
