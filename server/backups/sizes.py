"""A small ZIP file can unpack to gigabytes, so sizes are checked before anything is held in memory."""

from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from explainee.errors import InputError
from server.backups import archive

MAX_MANIFEST_BYTES = 10_000_000
# In Base64, the largest file that can be fetched from PostgreSQL.
MAX_ROW_BYTES = 700_000_000
_CHUNK_BYTES = 2**20


def require_within_limits(zipped: ZipFile, name: str) -> None:
    for member in zipped.infolist():
        # Python unpacks the other methods without any bound.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InputError(f"{name}: it was packed again by another method. Use the original backup.")
        is_table = member.filename not in (archive.MANIFEST, archive.SECRET_KEY)
        limit = MAX_ROW_BYTES if is_table else MAX_MANIFEST_BYTES
        if member.file_size > limit and (not is_table or _has_a_longer_row(zipped, member)):
            part = f"a row of {member.filename[:100]}" if is_table else member.filename
            raise InputError(f"{name}: {part} unpacks to more than the limit of {limit // 10**6} MB.")


def small_member(zipped: ZipFile, name: str) -> bytes:
    """`ZipFile.read` would unpack past the size that the file states."""
    with zipped.open(name) as member:
        return member.read(MAX_MANIFEST_BYTES + 1)


def _has_a_longer_row(zipped: ZipFile, member: ZipInfo) -> bool:
    length = 0
    with zipped.open(member) as file:
        while length <= MAX_ROW_BYTES and (chunk := file.read(_CHUNK_BYTES)):
            _, line_end, rest = chunk.rpartition(b"\n")
            length = len(rest) if line_end else length + len(rest)
    return length > MAX_ROW_BYTES
