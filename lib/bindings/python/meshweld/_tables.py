"""The types of options and of reports. tests/lib/io/jobs/tables_test.cpp writes this from the library's tables."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
LISTS = {"ignore", "attribute_tolerances", "require"}
# What follows an option's name in a function's help.
# ruff: noqa: E501
HELP = {
    "format": ": str\n      The format to write, if not the output's extension",
    "encoding": ": 'keep', 'ascii', 'binary'\n      How to write PLY or STL",
    "precision": ": 'keep', 'float', 'double', 'float32', 'float64'\n      The type of the positions; in PLY, float also writes byte colours and float UVs",
    "copy_references": ": bool\n      Copy materials and textures beside an output in another folder, or into a GLB",
    "remap": ": Path\n      Write each old vertex's new number",
    "tolerance": ": float | str\n      Merge within a distance, a share of the bounding-box diagonal, or what closes the cracks",
    "ignore": ": Collection[str]\n      Merge though these differ: normal, uv, color, a property, or all",
    "normal_angle": ": float\n      Normals match up to this far apart",
    "attribute_tolerances": ": Mapping[str, float]\n      Values of an attribute match up to this far apart",
    "chain": ": bool\n      Merge whatever steps within the tolerance connect",
    "order": ": 'first', 'sorted'\n      Keep input order (default), or sort by x, y, z",
    "per_object": ": bool\n      Merge only inside an OBJ object, an STL solid or an input",
    "boundary_only": ": bool\n      Merge only vertices on open edges",
    "merge": ": 'first', 'mean'\n      Which values a merged vertex takes (default first)",
    "keep_solids": ": bool\n      Leave solids alone that the weld would make non-manifold",
    "keep_degenerate": ": bool\n      Keep faces that collapse",
    "drop_duplicate_faces": ": bool\n      Drop repeats of a face; a reversed one stays",
    "drop_unused": ": bool\n      Drop vertices that nothing uses",
    "deformable": ": bool\n      Only merged vertices collapse a face, as if the mesh had a skin",
    "repair": ": bool\n      Drop needless faces, and `stitch`, `orient` and `manifold`",
    "fill_holes": ": 'auto', 'all', 'none'\n      Do a `repair`, and fill the small holes, or all",
    "stitch": ": bool\n      Close the cracks and T-junctions that the weld left open",
    "max_gap": ": float | str\n      The widest gap to stitch (default auto: 0.1% of the size of its part)",
    "orient": ": bool\n      Wind faces alike; closed parts face outward, and cavities inward",
    "manifold": ": bool\n      Give each sheet that meets at an edge or a vertex its own vertices",
    "separate_sheets": ": bool\n      After `manifold`, move the sheets that touch a little apart",
    "across_primitives": ": bool\n      Treat the primitives of a glTF mesh as one surface",
    "normals": ": float | 'flat', 'drop', 'keep'\n      New normals, smooth across edges that bend by less",
    "scale": ": float\n      Multiply all coordinates, before the weld; a negative one mirrors",
    "up": ": str\n      Turn one up axis into another, as in z:y",
    "require": ": 'watertight', 'manifold', 'solid', 'clean', 'lossless', 'none' | Collection[str]\n      Exit with status 1 if the result lacks this property; may be repeated",
    "topology": ": bool\n      Report topology before and after, and the defects that remain",
    "preview": ": Path\n      Draw the mesh before and after, with its defects marked",
    "view": ": Sequence[float]\n      Draw it as seen from this direction",
    "allow_outside_references": ": bool\n      Read materials, textures and buffers outside the input's folder",
    "device": ": str\n      Where to weld; the result is the same",
    "cuda_index": ": int\n      The number of the GPU",
    "device_memory_limit": ": int\n      The most GPU memory to take, in bytes; 0 is what is free",
    "threads": ": int\n      The most CPU threads to use; 0 (default) is all",
    "memory_limit": ": int | str\n      The most memory to take, as in 512M or 8G; a larger job goes in parts",
    "temp_dir": ": Path\n      Where a weld in parts keeps its temporary files (default: beside the output)",
}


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
