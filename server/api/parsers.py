from typing import IO, Any

from pydantic_core import from_json
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from explainee.errors import InputError
from explainee.files import Source
from explainee.files.documents import require_few_values
from studies.limits import MAX_REQUEST_LISTS_AND_OBJECTS, MAX_REQUEST_VALUES


class LimitedJSONParser(JSONParser):
    """Refuses JSON that would fill the memory or the stack once it is parsed."""

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        source = Source("The request", stream.read())
        try:
            text = source.data.decode(parser_context["encoding"])
            require_few_values(source, text, MAX_REQUEST_VALUES, MAX_REQUEST_LISTS_AND_OBJECTS)
            # Unlike Python's parser, this one limits the depth of nesting.
            return from_json(text, allow_inf_nan=False)
        except InputError:
            raise
        except ValueError as error:
            raise ParseError(f"JSON parse error - {error}") from error
