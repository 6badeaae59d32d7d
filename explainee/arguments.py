"""What a notebook passes to the library: tokens and scores in any container, and options."""

import inspect
import math
from collections.abc import Callable, Iterable, KeysView, Mapping, Set
from functools import wraps
from itertools import islice
from numbers import Real
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

from explainee.errors import InputError

# An iterator may never end.
MAX_LENGTH = 1_000_000
# How far arithmetic in single precision strays.
ROUNDING = 1e-6
_PLAIN_TYPES = {str: "a text", int: "a whole number", float: "a number", NoneType: "None"}

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def checks_options(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Refuse another type for each parameter that is annotated as a text or a number."""
    signature = inspect.signature(function)
    allowed = {name: _types_in(each.annotation) for name, each in signature.parameters.items()}
    plain = {name: types for name, types in allowed.items() if types <= _PLAIN_TYPES.keys()}

    @wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        call = signature.bind(*args, **kwargs)
        for name in plain.keys() & call.arguments.keys():
            value, default = call.arguments[name], signature.parameters[name].default
            # None can stand for an empty title, but it must not switch off a limit.
            call.arguments[name] = _as_one_of(
                plain[name], value if value is not None or default else default, name
            )
        return function(*call.args, **call.kwargs)

    return checked


def _types_in(annotation: Any) -> set[Any]:
    if get_origin(annotation) in (Union, UnionType):
        return set().union(*map(_types_in, get_args(annotation)))
    return set(map(type, get_args(annotation))) if get_origin(annotation) is Literal else {annotation}


def _as_one_of(types: set[Any], value: Any, name: str) -> Any:
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if (value is None and NoneType in types) or (isinstance(value, str) and str in types):
        return value
    number: Any = value
    if isinstance(value, Real) and (abs(number) < 2**64 or number == math.inf):
        if float in types:
            return number
        if int in types and number % 1 == 0:
            return int(number)
    wanted = " or ".join(words for each, words in _PLAIN_TYPES.items() if each in types)
    raise InputError(f"{name} must be {wanted}, not {value!r:.40}.")


def as_list(values: Any, what: str) -> list[Any]:
    """A batch of one, or a single column, counts as its values."""
    if isinstance(values, Mapping | Set):
        raise InputError(f"Give the {what} as a list, in their order, and not as a {type(values).__name__}.")
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if hasattr(values, "tolist"):
        values = values.tolist()
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"Give the {what} as a list.")
    listed = list(islice(values, MAX_LENGTH + 1))
    if len(listed) > MAX_LENGTH:
        raise InputError(f"There are more than the limit of {MAX_LENGTH:,} {what}.")
    if len(listed) == 1 and isinstance(listed[0], list):
        return as_list(listed[0], what)
    if all(isinstance(each, list) and len(each) == 1 for each in listed):
        return [each[0] for each in listed]
    return listed


def token_list(tokens: Any) -> list[str]:
    if isinstance(tokens, Mapping | KeysView):
        tokens = list(tokens)
    listed = [] if isinstance(tokens, str) else as_list(tokens, "tokens")
    if not listed or any(isinstance(token, list | tuple | dict | None) for token in listed):
        raise InputError("Give the tokens as a list of one or more strings.")
    return list(map(str, listed))


def finite_numbers(scores: Any) -> list[float]:
    listed = as_list(scores, "scores")
    try:
        values = [float(score) for score in listed]
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError("Give the scores as a flat list of numbers.") from error
    if not all(map(math.isfinite, values)):
        raise InputError("Every score must be a finite number.")
    return values


def is_share(score: float) -> bool:
    """Whether it lies from 0 to 1, but for rounding."""
    return -ROUNDING <= score <= 1 + ROUNDING


def as_share(score: float) -> float:
    return min(1.0, max(0.0, score))
