"""Files as HTTP responses."""

import mimetypes
from collections.abc import Iterable
from pathlib import PurePosixPath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

VIEWABLE = (".html", ".svg", ".png", ".webp")
# A report brings its own styles and pictures. It may run nothing and fetch nothing.
DOCUMENT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin allow-modals"
)


def download(name: str, pieces: Iterable[bytes | str], *, inline: bool = False) -> StreamingHttpResponse:
    """Send a file in pieces. With `inline`, a page or picture opens in the browser instead."""
    path = PurePosixPath(name)
    content_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    charset = "; charset=utf-8" if content_type.startswith("text/") else ""
    response = StreamingHttpResponse(pieces, content_type=content_type + charset)
    as_attachment = not (inline and path.suffix in VIEWABLE)
    response["Content-Disposition"] = content_disposition_header(as_attachment, path.name) or ""
    response["Content-Security-Policy"] = DOCUMENT_POLICY
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response
