"""Reports. Their fields are the keys of the command's JSON, which docs/json.md explains."""

from dataclasses import dataclass, field
from typing import ClassVar

from ._tables import MeshTopology as MeshTopology
from ._tables import RepairReport as RepairReport
from ._tables import Topology as Topology

Point = tuple[float, ...]


@dataclass(frozen=True)
class Loss:
    """Something that a reader ignored, or that a writer dropped."""

    file: str
    what: str


@dataclass(frozen=True)
class Box:
    min: Point
    max: Point


@dataclass(frozen=True)
class Defect:
    kind: str
    position: Point
    size: float
    """Of a hole, the diagonal of its box."""


@dataclass(frozen=True)
class Diagnosis:
    """What `stitch` would close and what it would leave, and the options that would help."""

    topology: MeshTopology
    """With the seams of attributes closed."""
    crack_vertices: int
    t_junctions: int
    real_holes: int
    remedy: list[str]
    remedy_max_gap: float | None
    """A wider `max_gap` with which stitching would close every hole."""
    remedy_fill_holes: str | None
    """The least `fill_holes` that would fill what can be filled."""
    estimated: bool = False
    """The three counts come from no trial stitch."""


@dataclass(frozen=True, kw_only=True)
class Journal:
    inputs: list[str]
    seconds: float
    stages: dict[str, float]
    warnings: list[str]
    losses: list[Loss]


@dataclass(frozen=True)
class WriteReport:
    """What a file holds, and what it lacks of the mesh and of the file that the mesh came from."""

    vertices: int
    faces: int
    losses: list[Loss]


@dataclass(frozen=True, kw_only=True)
class VertexChanges:
    before: int = 0
    after: int = 0
    written: int | None = None
    unused: int = 0
    at_creases: int = 0
    """Added so that each has one normal."""


@dataclass(frozen=True, kw_only=True)
class FaceChanges:
    before: int = 0
    after: int = 0
    written: int | None = None
    degenerate: int = 0
    duplicate: int = 0


@dataclass(frozen=True)
class KeptApart:
    """How many more vertices would merge if attributes were ignored, and the attributes in which they differ."""

    vertices: int = 0
    attributes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class WeldReport:
    vertices: VertexChanges = VertexChanges()
    faces: FaceChanges = FaceChanges()
    tolerance: float = 0.0
    """The distance that was used."""
    largest_move: float = 0.0
    kept_apart: KeptApart = field(default_factory=KeptApart)
    repair: RepairReport = RepairReport()


@dataclass(frozen=True)
class SizeChange:
    before: int
    after: int | None


@dataclass(frozen=True)
class TopologyChange:
    before: MeshTopology
    after: MeshTopology


@dataclass(frozen=True)
class InPartsReport:
    blocks: int
    memory_limit: int
    temporary_bytes: int


@dataclass(frozen=True, kw_only=True)
class FileReport(Journal, WeldReport):
    output: str | None
    changed: bool | None
    """Known for a check and in place."""
    bounds: Box | None
    topology: TopologyChange | None
    diagnosis: Diagnosis | None
    defects: list[Defect] | None
    self_intersections: int | None
    requirement_met: bool | None
    passed_through: list[Loss]
    made_non_manifold: bool | None
    surface_spans_objects: bool
    across_primitives_would_help: bool
    flat_shaded: bool | None
    bytes: SizeChange
    device: str
    in_parts: InPartsReport | None
    error: ClassVar[None] = None


@dataclass(frozen=True)
class FailedFile:
    inputs: list[str]
    error: str


@dataclass(frozen=True)
class SkippedFile:
    file: str
    reason: str


@dataclass(frozen=True)
class BatchReport:
    files: list[FailedFile | FileReport]
    files_changed: int
    files_failed: int
    files_unmet: int
    files_solid: int | None
    skipped: list[SkippedFile]
    seconds: float


@dataclass(frozen=True)
class VertexInfo:
    count: int
    unused: int
    not_finite: int
    duplicate: int
    mergeable: int


@dataclass(frozen=True)
class FaceInfo:
    count: int
    triangles: int
    degenerate: int
    duplicate: int


@dataclass(frozen=True)
class Count:
    count: int


@dataclass(frozen=True)
class AttributeInfo:
    name: str
    on: str
    type: str
    components: int | None


@dataclass(frozen=True)
class ObjectInfo:
    name: str
    faces: int
    bounds: Box | None


@dataclass(frozen=True)
class BoundsInfo(Box):
    min_index: tuple[int, ...]
    max_index: tuple[int, ...]
    centroid: Point


@dataclass(frozen=True)
class TopologyInfo:
    stored: MeshTopology
    merged: MeshTopology


@dataclass(frozen=True, kw_only=True)
class Info(Journal):
    """For a mesh that is no file, `inputs` is empty, and `format` and `encoding` are None."""

    format: str | None
    encoding: str | None
    precision: str
    vertices: VertexInfo
    faces: FaceInfo
    lines: Count
    points: Count
    attributes: list[AttributeInfo]
    materials: list[str]
    bounds: BoundsInfo | None
    objects: list[ObjectInfo]
    topology: TopologyInfo
    diagnosis: Diagnosis
    defects: list[Defect]
    self_intersections: int
    requirement_met: bool | None
    stored_diagnosis: Diagnosis | None
    stored_defects: list[Defect] | None
    auto_tolerance: float
    fingerprint: str


@dataclass(frozen=True)
class ElementCounts:
    faces: int
    lines: int
    points: int


@dataclass(frozen=True)
class DiffSide:
    compared: ElementCounts
    unmatched: ElementCounts
    extra_attributes: list[str]


@dataclass(frozen=True)
class Mismatch:
    element: str
    kind: str
    index_a: int | None
    index_b: int | None
    position: Point
    deviation: float
    attribute: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Diff:
    """True if the meshes are the same. It prints as its explanation."""

    same: bool
    tolerance: float
    a: DiffSide
    b: DiffSide
    largest_deviation: float
    attribute_deviations: dict[str, float]
    mismatches: list[Mismatch]
    notes: list[str]
    explanation: str
    summary: str
    """The start of the explanation, on one line."""

    def __bool__(self) -> bool:
        return self.same

    def __str__(self) -> str:
        return self.explanation

    def __repr__(self) -> str:
        return f"<{self.summary}>"
