"""The types of options and of reports. tests/lib/io/jobs/tables_test.cpp writes this from the library's tables."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
LISTS = {"ignore", "attribute_tolerances", "require"}


class ReadOptions(TypedDict, total=False):
    allow_outside_references: bool | None
    threads: int | None


class WriteOptions(TypedDict, total=False):
    format: str | None
    encoding: Literal["keep", "ascii", "binary"] | None
    precision: Literal["keep", "float", "double", "float32", "float64"] | None
    copy_references: bool | None
    ignore: Collection[str] | None
    threads: int | None


class ArrayOptions(TypedDict, total=False):
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    chain: bool | None
    order: Literal["first", "sorted"] | None
    boundary_only: bool | None
    merge: Literal["first", "mean"] | None
    keep_degenerate: bool | None
    drop_duplicate_faces: bool | None
    drop_unused: bool | None
    deformable: bool | None
    normals: float | Literal["flat", "drop", "keep"] | None
    topology: bool | None
    threads: int | None


class RankOptions(TypedDict, total=False):
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None


class MeshWeldOptions(TypedDict, total=False):
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    chain: bool | None
    order: Literal["first", "sorted"] | None
    per_object: bool | None
    boundary_only: bool | None
    merge: Literal["first", "mean"] | None
    keep_solids: bool | None
    keep_degenerate: bool | None
    drop_duplicate_faces: bool | None
    drop_unused: bool | None
    deformable: bool | None
    repair: bool | None
    fill_holes: Literal["auto", "all", "none"] | None
    stitch: bool | None
    max_gap: float | str | None
    orient: bool | None
    manifold: bool | None
    separate_sheets: bool | None
    across_primitives: bool | None
    normals: float | Literal["flat", "drop", "keep"] | None
    scale: float | None
    up: str | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None


class BatchOptions(TypedDict, total=False):
    format: str | None
    encoding: Literal["keep", "ascii", "binary"] | None
    precision: Literal["keep", "float", "double", "float32", "float64"] | None
    copy_references: bool | None
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    chain: bool | None
    order: Literal["first", "sorted"] | None
    per_object: bool | None
    boundary_only: bool | None
    merge: Literal["first", "mean"] | None
    keep_solids: bool | None
    keep_degenerate: bool | None
    drop_duplicate_faces: bool | None
    drop_unused: bool | None
    deformable: bool | None
    repair: bool | None
    fill_holes: Literal["auto", "all", "none"] | None
    stitch: bool | None
    max_gap: float | str | None
    orient: bool | None
    manifold: bool | None
    separate_sheets: bool | None
    across_primitives: bool | None
    normals: float | Literal["flat", "drop", "keep"] | None
    scale: float | None
    up: str | None
    require: Literal["watertight", "manifold", "solid", "clean", "lossless", "none"] | Collection[str] | None
    topology: bool | None
    allow_outside_references: bool | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class FileWeldOptions(TypedDict, total=False):
    format: str | None
    encoding: Literal["keep", "ascii", "binary"] | None
    precision: Literal["keep", "float", "double", "float32", "float64"] | None
    copy_references: bool | None
    remap: Path | None
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    chain: bool | None
    order: Literal["first", "sorted"] | None
    per_object: bool | None
    boundary_only: bool | None
    merge: Literal["first", "mean"] | None
    keep_solids: bool | None
    keep_degenerate: bool | None
    drop_duplicate_faces: bool | None
    drop_unused: bool | None
    deformable: bool | None
    repair: bool | None
    fill_holes: Literal["auto", "all", "none"] | None
    stitch: bool | None
    max_gap: float | str | None
    orient: bool | None
    manifold: bool | None
    separate_sheets: bool | None
    across_primitives: bool | None
    normals: float | Literal["flat", "drop", "keep"] | None
    scale: float | None
    up: str | None
    require: Literal["watertight", "manifold", "solid", "clean", "lossless", "none"] | Collection[str] | None
    topology: bool | None
    preview: Path | None
    view: Sequence[float] | None
    allow_outside_references: bool | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None
    memory_limit: int | str | None
    temp_dir: Path | None


class InspectOptions(TypedDict, total=False):
    max_gap: float | str | None
    require: Literal["watertight", "manifold", "solid", "clean", "lossless", "none"] | Collection[str] | None
    preview: Path | None
    view: Sequence[float] | None
    allow_outside_references: bool | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None


class PreviewOptions(TypedDict, total=False):
    view: Sequence[float] | None
    allow_outside_references: bool | None
    threads: int | None


class DiffOptions(TypedDict, total=False):
    tolerance: float | str | None
    ignore: Collection[str] | None
    normal_angle: float | None
    attribute_tolerances: Mapping[str, float] | None
    allow_outside_references: bool | None
    device: str | None
    cuda_index: int | None
    device_memory_limit: int | None
    threads: int | None


@dataclass(frozen=True)
class Topology:
    """How faces connect, going by their indices alone."""

    edges: int = 0
    open_edges: int = 0
    non_manifold_edges: int = 0
    parts: int = 0
    watertight: bool = False


@dataclass(frozen=True)
class MeshTopology(Topology):
    """Also which way they face."""

    non_manifold_vertices: int = 0
    flipped_edges: int = 0
    holes: int = 0
    inverted_parts: int = 0
    volume: float = 0.0
    manifold: bool = False
    solid: bool = False


@dataclass(frozen=True)
class RepairReport:
    """What a repair did."""

    stitched_vertices: int = 0
    cut_edges: int = 0
    widest_gap: float = 0.0
    turned_faces: int = 0
    unorientable_parts: int = 0
    split_vertices: int = 0
    separated_vertices: int = 0
    hidden_faces: int = 0
    added_faces: int = 0
    filled_holes: int = 0
    widest_filled_hole: float = 0.0
