"""Keyword options. Each has the name, the meaning and the default of a field in the C++ library."""

import operator
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypedDict, get_args

from ._errors import require

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Order = Literal["first", "sorted"]
Merge = Literal["first", "mean"]
Normals = float | Literal["flat", "drop", "keep"]
Tolerance = float | str
"""A distance, a share of the bounding-box diagonal such as "0.01%", or "auto"."""


class ThreadOptions(TypedDict, total=False):
    threads: int


class DeviceOptions(ThreadOptions, total=False):
    device: Literal["auto", "cpu", "cuda"]
    """Unlike the library's, the default is "cpu"."""
    cuda_index: int
    device_memory_limit: int


class InputOptions(TypedDict, total=False):
    allow_outside_references: bool


class ReadOptions(InputOptions, ThreadOptions, total=False):
    pass


class FormatOptions(TypedDict, total=False):
    format: str | None
    encoding: Literal["keep", "ascii", "binary"]
    precision: Literal["keep", "float32", "float64", "float", "double"]
    copy_references: bool


class WriteOptions(FormatOptions, ThreadOptions, total=False):
    ignore: Collection[str]


class MatchOptions(DeviceOptions, total=False):
    tolerance: Tolerance
    ignore: Collection[str]
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None


class MeshWeldOptions(MatchOptions, total=False):
    chain: bool
    order: Order
    per_object: bool
    boundary_only: bool
    keep_degenerate: bool
    drop_duplicate_faces: bool
    drop_unused: bool
    deformable: bool
    repair: bool
    stitch: bool
    orient: bool
    manifold: bool
    max_gap: Tolerance
    across_primitives: bool
    scale: float
    up: str | None
    merge: Merge
    normals: Normals | None


Requirement = Literal["none", "watertight", "manifold", "solid", "lossless"]


class RequireOptions(TypedDict, total=False):
    require: Requirement | Collection[Requirement] | None


class BatchOptions(MeshWeldOptions, InputOptions, FormatOptions, RequireOptions, total=False):
    topology: bool
    memory_limit: int | str | None
    """In bytes, or such as "512M"."""
    temp_dir: Path | None


class ViewOptions(TypedDict, total=False):
    view: Sequence[float] | None
    """From the mesh towards the eye."""


class PreviewOptions(ReadOptions, ViewOptions, total=False):
    pass


class FileWeldOptions(BatchOptions, ViewOptions, total=False):
    remap: Path | None
    preview: Path | None


class InspectOptions(DeviceOptions, InputOptions, ViewOptions, RequireOptions, total=False):
    max_gap: Tolerance
    preview: Path | None


class DiffOptions(MatchOptions, InputOptions, total=False):
    pass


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


def one_of(option: str, *choices: str) -> Callable[[str], int]:
    """`choices` are in the order of the library's enum."""
    listed = f"{', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}"

    def convert(value: str) -> int:
        require(value in choices, f"{option} must be {listed}, not {value!r}")
        return choices.index(value)

    return convert


def amount(option: str, bits: int) -> Callable[[int], int]:
    def convert(value: int) -> int:
        require(value >= 0, f"{option} must be 0 or more")
        return min(operator.index(value), (1 << bits) - 1)

    return convert


def names_in(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def distance_or_text(tolerance: Tolerance) -> Tolerance:
    return tolerance if isinstance(tolerance, str) else float(tolerance)


def precision_number(name: str) -> int:
    """It also takes the names that reports and the command use."""
    numpy_name = {"float": "float32", "double": "float64"}.get(name, name)
    return one_of("precision", "keep", "float32", "float64")(numpy_name)


def requirement_bits(names: Collection[str]) -> int:
    """Each but the first has a bit of its own."""
    number_of = one_of("require", *get_args(Requirement))
    return sum({(1 << number_of(name)) >> 1 for name in names_in(names)})


def direction(view: Sequence[float]) -> list[float]:
    require(len(view) == 3, "view must be three numbers")
    return [float(number) for number in view]


# Any other option is a flag.
CONVERTERS: dict[str, Callable[[Any], object]] = {
    "attribute_tolerances": lambda tolerances: {str(name): float(value) for name, value in tolerances.items()},
    "cuda_index": amount("cuda_index", 31),
    "device": one_of("device", "auto", "cpu", "cuda"),
    "device_memory_limit": amount("device_memory_limit", 64),
    "encoding": one_of("encoding", "keep", "ascii", "binary"),
    "format": str,
    "ignore": names_in,
    "max_gap": distance_or_text,
    "memory_limit": str,
    "merge": one_of("merge", "first", "mean"),
    "normal_angle": float,
    "normals": str,
    "order": one_of("order", "first", "sorted"),
    "precision": precision_number,
    "preview": encoded,
    "remap": encoded,
    "require": requirement_bits,
    "scale": float,
    "temp_dir": encoded,
    "threads": amount("threads", 31),
    "tolerance": distance_or_text,
    "up": str,
    "view": direction,
}


def native_options(given: Mapping[str, Any], allowed: type) -> dict[str, object]:
    """Checks them against one of the classes above, and gives each its native type. None stands for the default."""
    known = allowed.__annotations__
    for name in given:
        if name not in known:
            raise TypeError(f"there is no option {name!r} here; there are {', '.join(sorted(known))}")
    return {name: CONVERTERS.get(name, bool)(value) for name, value in given.items() if value is not None}
