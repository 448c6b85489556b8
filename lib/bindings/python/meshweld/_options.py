"""Keyword options. The library takes each by its name, with values as text. `_tables` has their types."""

import inspect
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ._errors import require
from ._tables import HELP, LISTS, Path

Function = TypeVar("Function", bound=Callable[..., Any])


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def encoded(path: Path) -> bytes:
    name = os.fsencode(path)
    require(b"\0" not in name, "the path holds a null byte")
    return name


def existing(path: Path) -> bytes:
    """Raises the usual FileNotFoundError."""
    name = encoded(path)
    if name != b"-":
        os.stat(path)
    return name


def text_of(value: Any) -> bytes:
    """Of a path, a word or a number."""
    if is_path(value):
        return encoded(value)
    try:
        return b"%d" % operator.index(value)
    except TypeError:
        return b"%r" % float(value)


def texts_of(name: str, value: Any, annotation: object) -> list[bytes]:
    if annotation == bool | None:
        return [b"true" if value else b"false"]
    if isinstance(value, Mapping):
        return [text_of(str(key)) + b"=" + text_of(item) for key, item in value.items()]
    if is_path(value) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return [text_of(value)]
    texts = [text_of(item) for item in value]
    return texts if name in LISTS else [b",".join(texts)]


def native_options(given: Mapping[str, Any], allowed: type) -> dict[str, object]:
    """Checks their names against one of the classes in `_tables`. None stands for the default."""
    known = allowed.__annotations__
    for name in given:
        if name not in known:
            raise TypeError(f"there is no option {name!r} here; there are {', '.join(sorted(known))}")
    return {name: texts_of(name, value, known[name]) for name, value in given.items() if value is not None}


def takes(allowed: type) -> Callable[[Function], Function]:
    """Lists the options of one of the classes in `_tables` in a function's help."""

    def add_help(function: Function) -> Function:
        lines = [f"  {name}{HELP[name]}" for name in allowed.__annotations__]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Options:", *lines])
        return function

    return add_help
