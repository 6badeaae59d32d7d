from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from explainee.errors import InputError


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Answer a mistake that the caller can mend with status 400 and its message."""
    return exception_handler(ParseError(str(error)) if isinstance(error, InputError) else error, context)
