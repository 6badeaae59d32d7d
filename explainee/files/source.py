"""A user's file: from a path, an upload, or opened in a notebook."""

import codecs
import gzip
import hashlib
import io
import re
import warnings
import zlib
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import IO, Any

import chardet
from chardet import EncodingEra

from explainee.errors import InputError, InputNote
from explainee.files.understood import Understood

MAX_FILE_BYTES = 1_000_000_000
MAX_WORDS_SHOWN = 30
_WITH_SHEET = re.compile(r"(.*?\.xlsx)#([^/]+)", re.IGNORECASE | re.DOTALL)
_WITH_ENCODING = re.compile(r"(.+)#([\w -]+)", re.DOTALL)
_BETWEEN_WORDS = r'[\x00-\x20,;.:!?|"()\[\]{}]'
_CHUNK_BYTES = 2**24


@dataclass(frozen=True)
class Source:
    name: str
    """The name can choose a workbook's sheet (waves.xlsx#second) or an encoding (items.csv#cp1250)."""
    data: bytes
    _: KW_ONLY
    understood: Understood = field(default_factory=Understood, compare=False)
    warns: bool = field(default=False, compare=False)
    """Whether notes are also given as warnings, because no page will show them."""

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
        if len(source.data) > limit:
            raise _too_large(source.name, limit)
        return source

    def with_encoding(self, encoding: str) -> "Source":
        """Return the file under a name that chooses `encoding`, if one is given and this is no workbook."""
        if not encoding or self.suffix == ".xlsx":
            return self
        if not _codec(encoding):
            raise self._unknown_encoding(encoding)
        return replace(self, name=f"{self.file_name}#{_codec(encoding)}", understood=Understood())

    @property
    def file_name(self) -> str:
        """The name without a sheet or an encoding."""
        return split_name(self.name)[0]

    @property
    def title(self) -> str:
        """The name for what is made from the file: with its sheet, but without its encoding."""
        return self.name if self.sheet else self.file_name

    @property
    def name_to_store(self) -> str:
        """The name with a guessed encoding spelt out, so that no later guess reads the file otherwise."""
        return self.name if self.is_unicode else self.with_encoding(self.encoding).name

    @property
    def suffix(self) -> str:
        return Path(self.file_name).suffix.lower()

    @property
    def sheet(self) -> str:
        return split_name(self.name)[1] if self.suffix == ".xlsx" else ""

    @property
    def named_encoding(self) -> str:
        return "" if self.suffix == ".xlsx" else split_name(self.name)[1]

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def encoding(self) -> str:
        """The encoding that the name chooses, or else chardet's guess."""
        if self.named_encoding:
            return _codec(self.named_encoding) or self.named_encoding
        found = chardet.detect(
            self.data,
            encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC,
            max_bytes=len(self.data) + 1,
            compat_names=False,
        )
        return found["encoding"] or "utf-8"

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith(("ascii", "utf-8", "utf-16", "utf-32"))

    def text(self) -> str:
        try:
            text = self.data.decode(self.encoding).removeprefix("\N{BYTE ORDER MARK}")
            if not (self.is_unicode or self.understood.encoding):
                self._note_affected_words(text)
        except LookupError as error:
            raise self._unknown_encoding(self.encoding) from error
        except UnicodeError as error:
            raise self.error(
                f"this is not text in the encoding {self.encoding}. Choose another encoding, or none."
                if self.named_encoding
                else "this is not a text file. Save it as UTF-8 text."
            ) from error
        if (position := text.find("\0")) >= 0:
            row = text.count("\n", 0, position) + 1
            raise self.error(
                "this is not a text file: it holds a null character. Save it as UTF-8 text.", row
            )
        return text

    def _note_affected_words(self, text: str) -> None:
        words = _affected_words(text)
        if not words:
            return
        self.understood.encoding = self.encoding
        other = "cp1250" if self.encoding == "cp1252" else "cp1252"
        self.note(
            f"Its encoding is {'given as' if self.named_encoding else 'guessed to be'} {self.encoding}, "
            f"which gives these words: {', '.join(words)}. If a letter is wrong, choose another encoding in "
            f"the form, or after the file's name, as in {self.file_name}#{other}.",
            warn=not self.named_encoding,
        )

    def _unknown_encoding(self, encoding: str) -> InputError:
        return self.error(f"no encoding is named {encoding[:40]!r}. Use a name such as cp1250 or utf-8.")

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


def split_name(name: str) -> tuple[str, str]:
    """Return a file's own name or path, and the sheet or encoding that follows it after a #."""
    if named := _WITH_SHEET.fullmatch(name):
        return named[1], named[2]
    named = _WITH_ENCODING.fullmatch(name)
    # In "wave#2", the # belongs to the file's own name.
    if named and (re.search(r"\.[A-Za-z]\w*$", named[1]) or (named[2][0].isalpha() and _codec(named[2]))):
        return named[1], named[2]
    return name, ""


def _codec(encoding: str) -> str:
    """Return Python's own name for an encoding, or a blank if there is no such encoding."""
    try:
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        return ""


def _affected_words(text: str) -> list[str]:
    """Return a word for each character outside ASCII, so that a wrong letter shows wherever it stands."""
    characters = {character for character in set(text) if not character.isascii()}
    # Escape codecs can give half a surrogate pair, which nothing could store. This raises for one.
    "".join(characters).encode()
    words: list[str] = []
    for position in sorted(map(text.find, characters)):
        if any(text[position] in word[1:-1] for word in words):
            continue
        if len(words) == MAX_WORDS_SHOWN:
            return [*words, "and more"]
        before = re.split(_BETWEEN_WORDS, text[max(0, position - 15) : position])[-1]
        after = re.split(_BETWEEN_WORDS, text[position : position + 15])[0]
        words.append(f"“{before}{after}”")
    return words


def _from_path(given: str, limit: int) -> Source:
    file_name = split_name(given)[0]
    path, choice = Path(file_name), given.removeprefix(file_name)
    compressed = path.suffix.lower() == ".gz"
    try:
        is_too_large = _unpacks_past(path, limit) if compressed else path.stat().st_size > limit
        with gzip.open(path) if compressed else path.open("rb") as file:
            data = b"" if is_too_large else _read_at_most(file, limit + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({getattr(error, 'strerror', None) or error}).") from error
    if is_too_large:
        raise _too_large(str(path), limit)
    return Source((path.stem if compressed else path.name) + choice, data, warns=True)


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
