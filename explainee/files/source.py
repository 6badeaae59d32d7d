"""A user's file, from a path or an upload."""

import gzip
import hashlib
import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from bs4 import UnicodeDammit

from explainee.errors import InputError

MAX_FILE_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @classmethod
    def open(cls, path: "str | PathLike[str] | Source") -> "Source":
        if isinstance(path, Source):
            return path
        path = Path(path)
        compressed = path.suffix.lower() == ".gz"
        try:
            with gzip.open(path) if compressed else path.open("rb") as file:
                data = b"" if path.stat().st_size > MAX_FILE_BYTES else file.read(MAX_FILE_BYTES + 1)
            too_large = max(path.stat().st_size, len(data)) > MAX_FILE_BYTES
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"{path}: cannot be read ({getattr(error, 'strerror', None) or error})."
            ) from error
        if too_large:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        return cls(path.stem if compressed else path.name, data)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def text(self) -> str:
        text = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        if "\0" in text:
            raise self.error("this is not a text file. Save it as UTF-8 text.")
        return text

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(f"{self.name}, row {row}: {cause}" if row else f"{self.name}: {cause}")
