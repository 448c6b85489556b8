"""What the package raises and warns of."""

import sys
import warnings
from collections.abc import Iterable


class Error(Exception):
    """`code` names the cause, as in "index_out_of_range". Most are also a built-in error, such as ValueError."""

    code: str = "unknown"


class MeshWarning(UserWarning):
    """Something in a file is odd, or a format cannot hold it."""


class ArgumentError(Error, ValueError):
    pass


class BadIndexError(Error, IndexError):
    pass


class FileAccessError(Error, OSError):
    pass


class DeviceMemoryError(Error, MemoryError):
    pass


# In the order of meshweld::ErrorCode, which counts from 1.
_KINDS: list[tuple[str, type[Error]]] = [
    ("invalid_argument", ArgumentError),
    ("index_out_of_range", BadIndexError),
    ("too_large", ArgumentError),
    ("no_device", Error),
    ("device_failure", Error),
    ("out_of_device_memory", DeviceMemoryError),
    ("io_failure", FileAccessError),
    ("bad_file", ArgumentError),
    ("unsupported", ArgumentError),
    ("cancelled", Error),
]


def error_for(code: int, message: str) -> Error:
    name, kind = _KINDS[code - 1]
    error = kind(message)
    error.code = name
    return error


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise error_for(1, complaint)


def warn_of(texts: Iterable[str]) -> None:
    """Each warning points at the line that called the package."""
    level = 1
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    for text in texts:
        warnings.warn(text, MeshWarning, stacklevel=level)
