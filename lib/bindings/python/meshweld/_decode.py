"""Makes reports from what the library gives."""

import json
import math
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

from .reports import Loss, WriteReport

Report = TypeVar("Report")


def decode(wanted: Any, value: Any) -> Any:
    """Gives a value from JSON the type of its field."""
    choices = get_args(wanted)
    if isinstance(wanted, UnionType):
        return None if value is None else decode(next(c for c in choices if can_hold(c, value)), value)
    if get_origin(wanted) is dict:
        return {key: decode(choices[1], item) for key, item in value.items()}
    if get_origin(wanted) in (list, tuple):
        return get_origin(wanted)(decode(choices[0], item) for item in value)
    if isinstance(wanted, type) and is_dataclass(wanted):
        return wanted(**{part.name: decode(part.type, value[part.name]) for part in fields(wanted)})
    if wanted is float:
        return math.nan if value is None else float(value)  # JSON has null for what is not finite.
    return value


def can_hold(choice: Any, value: Any) -> bool:
    if is_dataclass(choice):
        return all(part.name in value for part in fields(choice))
    return choice is not NoneType


def from_json(wanted: type[Report], text: str, **overrides: object) -> Report:
    report: Report = decode(wanted, json.loads(text) | overrides)
    return report


def as_losses(pairs: list[tuple[str, str]]) -> list[Loss]:
    return [Loss(*pair) for pair in pairs]


def as_write_report(vertices: int, faces: int, losses: list[tuple[str, str]]) -> WriteReport:
    return WriteReport(vertices, faces, as_losses(losses))
