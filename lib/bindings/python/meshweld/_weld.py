"""Welding and bounds on arrays."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from ._arrays import adopt_faces, adopt_vertices, flatten, unpack
from ._errors import require
from ._kinds import adopt, kind_of
from ._options import Merge, MeshWeldOptions, Normals, Order, ThreadOptions, Tolerance, native_options
from ._steps import Steps
from .reports import FaceChanges, Topology, VertexChanges, WeldReport

Array = TypeVar("Array")
Array_co = TypeVar("Array_co", covariant=True)


class HasVertices(Protocol[Array_co]):
    @property
    def vertices(self) -> Array_co: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Welded(Generic[Array]):
    """Unpacks as `vertices, faces`. The tables are int32, or int64 from 2**31 rows."""

    vertices: Array
    faces: Array | None
    attributes: dict[str, Array]
    remap: Array
    """For each old vertex, the new one, or -1 if it was dropped as unused."""
    sources: Array
    """For each new vertex, the old one that supplies its attributes."""
    anchors: Array
    """For each new vertex, the old one whose position it takes."""
    face_sources: Array | None
    """For each face, the input face. None if no face was dropped."""
    report: WeldReport = field(default_factory=WeldReport)
    topology: Topology | None = None
    """If it was asked for: of the welded faces, before creases split any vertex."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.vertices, self.faces))


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """Of the `count` finite positions. An index is the lowest on a tie. If there are none, all is 0."""

    min: tuple[float, ...]
    max: tuple[float, ...]
    centroid: tuple[float, ...]
    min_index: tuple[int, ...]
    max_index: tuple[int, ...]
    count: int


def take_rows(positions: Any, columns: dict[str, Any], rows: Any | None) -> tuple[Any, dict[str, Any]]:
    """None stands for all of them."""
    if rows is None:
        return positions, columns
    return positions[rows], {name: array[rows] for name, array in columns.items()}


def weld(
    vertices: HasVertices[Array] | Array,
    faces: Any = None,
    *,
    tolerance: Tolerance = 0.0,
    attributes: Mapping[str, Any] | None = None,
    ignore: Collection[str] = (),
    normal_angle: float | None = None,
    attribute_tolerances: Mapping[str, float] | None = None,
    chain: bool = False,
    order: Order = "first",
    keep_degenerate: bool = False,
    drop_duplicate_faces: bool = False,
    drop_unused: bool = False,
    deformable: bool = False,
    merge: Merge = "first",
    normals: Normals | None = None,
    topology: bool = False,
    threads: int = 0,
) -> Welded[Array]:
    """Merges vertices within `tolerance` whose `attributes` match, reindexes `faces`, and drops those that collapse.

    `vertices` is (n, 3) or (n, 2), with optional (m, k) `faces`; or a soup of shape (m, k, 3); or an object that has
    `vertices` and `faces`. `tolerance` is a distance, a percentage such as "0.01%", or "auto". Results have the inputs'
    kind, device and dtypes. On a GPU the work goes on the current stream, and the call waits for it.

    `normals` is a crease angle in degrees or "flat", and puts new ones in `attributes["normal"]`; or it is "drop".
    """
    chosen = {
        "tolerance": tolerance,
        "ignore": ignore,
        "normal_angle": normal_angle,
        "attribute_tolerances": attribute_tolerances,
        "chain": chain,
        "order": order,
        "keep_degenerate": keep_degenerate,
        "drop_duplicate_faces": drop_duplicate_faces,
        "deformable": deformable,
        "merge": merge,
        "normals": normals,
        "threads": threads,
    }
    options = native_options(chosen, MeshWeldOptions)
    given, faces, attributes = unpack(vertices, faces, attributes)
    kind = kind_of(given)
    with kind.runner(options) as runner:
        given = adopt_vertices(kind, given)
        leading = tuple(given.shape[:-1])
        is_soup = len(leading) == 2
        require(faces is None or not is_soup, "a soup of shape (faces, corners, 3) takes no faces")
        needing_faces = {"drop_unused": drop_unused, "normals": runner.computes_normals(), "topology": topology}
        for name, is_asked in needing_faces.items():
            require(faces is not None or is_soup or not is_asked, f"`{name}` needs faces")
        if not runner.keeps_normals():
            attributes = {name: array for name, array in attributes.items() if str(name).lower() != "normal"}
        faces = None if faces is None else adopt_faces(kind, faces)
        columns = {name: flatten(adopt(kind, array, name), leading, name) for name, array in attributes.items()}
        steps = Steps(kind, runner, flatten(given, leading, "vertices"), columns)
        size = len(steps.positions)

        if runner.tolerance_needs_faces():
            require(
                faces is not None or is_soup,
                "'auto' looks for cracks between faces; without them, the tolerance is a distance or a percentage",
            )
            distance = steps.crack_tolerance(kind.counting(size).reshape(leading) if is_soup else faces)
        else:
            distance = runner.distance_for(steps.export(steps.positions))
        tables = steps.exported_tables()
        count = runner.weld(*steps.exported_vertices(), distance, *tables)
        steps.trim_tables(count)
        largest_move, kept_apart = steps.effects(distance)

        face_sources = None
        face_changes = FaceChanges()
        if is_soup:
            faces, face_sources, face_changes = steps.clean(steps.public(steps.remap, count).reshape(leading), None)
        elif faces is not None:
            faces, face_sources, face_changes = steps.clean(faces, steps.remap)
        if merge == "mean":
            positions, columns, largest_move = steps.average()
        if drop_unused:
            faces = steps.drop_unused(faces)
        if merge == "mean":
            positions, columns = take_rows(positions, columns, steps.kept)
        else:
            positions, columns = steps.apply(order == "sorted")
        used = len(positions)

        edge_counts = steps.topology(faces) if topology else None
        if runner.computes_normals():
            faces, new_normals, copied_from = steps.shade(positions, faces, has_seams=bool(columns))
            positions, columns = take_rows(positions, columns, copied_from)
            columns["normal"] = new_normals

        return Welded(
            vertices=positions,
            faces=faces,
            attributes=columns,
            remap=steps.public(steps.remap, count),
            sources=steps.public(steps.sources, size),
            anchors=steps.public(steps.anchors, size),
            face_sources=face_sources,
            report=WeldReport(
                vertices=VertexChanges(
                    before=size, after=len(positions), unused=count - used, at_creases=len(positions) - used
                ),
                faces=face_changes,
                tolerance=distance,
                largest_move=largest_move,
                kept_apart=kept_apart,
            ),
            topology=edge_counts,
        )


def bounds(vertices: Any, *, threads: int = 0) -> Bounds:
    """The box and centroid of the finite vertices, computed where they are. A soup's indices count its corners."""
    vertices = getattr(vertices, "vertices", vertices)
    kind = kind_of(vertices)
    with kind.runner(native_options({"threads": threads}, ThreadOptions)) as runner:
        given = adopt_vertices(kind, vertices)
        positions = kind.packed(flatten(given, tuple(given.shape[:-1]), "vertices"))
        low, high, centroid, at_low, at_high, count = runner.bounds(kind.export(positions))
    axes = given.shape[-1]
    return Bounds(
        min=tuple(low[:axes]),
        max=tuple(high[:axes]),
        centroid=tuple(centroid[:axes]),
        min_index=tuple(at_low[:axes]),
        max_index=tuple(at_high[:axes]),
        count=count,
    )
