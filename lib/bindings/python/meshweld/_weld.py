"""Welding and bounds on arrays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, overload

import numpy
from numpy.typing import NDArray

from . import _core
from ._arrays import Arrays, adopt_faces, adopt_vertices, as_matrix, flatten, unpack
from ._decode import from_json
from ._errors import require
from ._kinds import FLOATS, INTEGERS, Numpy, adopt, allocations_of, dtype_name, kind_of
from ._libraries import from_library
from ._mesh import Indices, Mesh, as_mesh, warn_if_angle_is_idle, whole_mesh_in
from ._options import native_options, takes
from ._tables import ArrayOptions
from .reports import FaceChanges, KeptApart, Topology, VertexChanges, WeldReport

if TYPE_CHECKING:
    from typing_extensions import TypeVar as TypeVarWithDefault
    from typing_extensions import Unpack

NO_INDEX = 0xFFFFFFFF

Array = TypeVar("Array")
Array_co = TypeVar("Array_co", covariant=True)
Number = TypeVar("Number", bound=numpy.floating[Any])
if TYPE_CHECKING:
    Table = TypeVarWithDefault("Table", default=Any)
else:
    Table = TypeVar("Table")


class HasVertices(Protocol[Array_co]):
    @property
    def vertices(self) -> Array_co: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Welded(Generic[Array, Table]):
    """Unpacks as `vertices, faces`. The tables are int32, or int64 from 2**31 rows."""

    vertices: Array
    faces: Table | None
    attributes: dict[str, Array]
    remap: Table
    """For each old vertex, the new one, or -1 if it was dropped as unused."""
    sources: Table
    """For each new vertex, the old one that supplies its attributes."""
    anchors: Table
    """For each new vertex, the old one whose position it takes."""
    face_sources: Table | None
    """For each face, the input face. None if no face was dropped."""
    report: WeldReport = field(default_factory=WeldReport)
    topology: Topology | None = None
    """If it was asked for: of the welded faces, before creases split any vertex."""
    mesh: Mesh | None = None
    """If a mesh was given: all of it, welded, which is what `save` and the other calls then take."""

    if not TYPE_CHECKING:
        __class_getitem__ = classmethod(GenericAlias)  # It lets the second type be left out.

    def __iter__(self) -> Iterator[Any]:
        return iter((self.vertices, self.faces))

    def to_trimesh(self) -> Any:
        """As `Mesh.to_trimesh`."""
        return as_mesh(self).to_trimesh()

    def to_open3d(self) -> Any:
        """As `Mesh.to_open3d`."""
        return as_mesh(self).to_open3d()

    def to_pyvista(self) -> Any:
        """As `Mesh.to_pyvista`."""
        return as_mesh(self).to_pyvista()


@dataclass(frozen=True, kw_only=True)
class Bounds:
    """Of the `count` finite positions. An index is the lowest on a tie. If there are none, all is 0."""

    min: tuple[float, ...]
    max: tuple[float, ...]
    centroid: tuple[float, ...]
    min_index: tuple[int, ...]
    max_index: tuple[int, ...]
    count: int


def public_table(kind: Numpy, table: Any, limit: int) -> Any:
    """A native table is int32 that holds uint32. Its entries are below `limit`, or stand for none, which is -1 here."""
    if table is None or limit <= 2**31:
        return table
    wide = kind.convert(table, "int64") & NO_INDEX
    wide[wide == NO_INDEX] = -1
    return wide


def has_gradient(array: Any) -> bool:
    return bool(getattr(array, "requires_grad", False))


def like_old(kind: Numpy, welded: Any, old: Any, old_rows: Any) -> Any:
    """Gives new rows the shape, the type and the gradient of the old."""
    shaped = welded.reshape(len(welded), *old.shape[1:]) if 0 not in old.shape[1:] else old[old_rows]
    if not has_gradient(old):
        return shaped if dtype_name(old) in INTEGERS | FLOATS else kind.convert(shaped, dtype_name(old))
    taken = old[old_rows]
    kind.overwrite(taken, shaped)
    return taken


@overload
def weld(
    vertices: HasVertices[NDArray[Number]] | NDArray[Number],
    faces: Any = None,
    *,
    attributes: Mapping[str, Any] | None = None,
    **options: Unpack[ArrayOptions],
) -> Welded[NDArray[Number], Indices]: ...


@overload
def weld(
    vertices: HasVertices[Array] | Array,
    faces: Any = None,
    *,
    attributes: Mapping[str, Any] | None = None,
    **options: Unpack[ArrayOptions],
) -> Welded[Array, Array]: ...


@takes(ArrayOptions)
def weld(
    vertices: Any, faces: Any = None, *, attributes: Mapping[str, Any] | None = None, **options: Unpack[ArrayOptions]
) -> Welded[Any, Any]:
    """Merges vertices within `tolerance` whose `attributes` match, reindexes `faces`, and drops those that collapse.

    `vertices` is (n, 3) or (n, 2), with optional (m, k) `faces`; or a soup of shape (m, k, 3); or whatever else `Mesh`
    takes. Results have the inputs' kind, device and dtypes. On a GPU the work goes on the current stream, and the call
    waits for it. New `normals` go into `attributes["normal"]`.
    """
    whole = whole_mesh_in(vertices, faces, attributes)
    if whole is None:
        return weld_arrays(unpack(vertices, faces, attributes), options)
    has_faces = isinstance(vertices, Mesh) or len(whole.faces) != 0
    welded = weld_arrays(Arrays(whole.vertices, whole.faces if has_faces else None, whole.attributes.copy()), options)
    of_mesh: Any = {name: value for name, value in options.items() if name != "topology"}
    mesh = whole.weld(**of_mesh)
    if not numpy.array_equal(mesh.vertices, welded.vertices, equal_nan=True):  # Lines or creases make them differ.
        return replace(welded, mesh=mesh)
    return replace(welded, mesh=mesh, vertices=mesh.vertices, attributes=welded.attributes | mesh.attributes.copy())


def weld_arrays(arrays: Arrays, options: ArrayOptions) -> Welded[Any, Any]:
    native = native_options(options, ArrayOptions)
    given, faces, attributes = arrays.vertices, arrays.faces, arrays.attributes
    kind = kind_of(given)
    with allocations_of(kind) as made:
        given = adopt_vertices(kind, given)
        leading = tuple(given.shape[:-1])
        is_soup = len(leading) == 2
        require(faces is None or not is_soup, "a soup of shape (faces, corners, 3) takes no faces")
        positions = flatten(given, leading, "vertices")
        columns = {name: flatten(adopt(kind, array, name), leading, name) for name, array in attributes.items()}
        require(
            options.get("merge") != "mean" or not any(map(has_gradient, (positions, *columns.values()))),
            "a mean has no gradient; detach the arrays, or average them by the weld's remap",
        )
        warn_if_angle_is_idle(options, columns)
        face_count = leading[0] if is_soup else 0
        if faces is not None:
            faces = kind.packed(adopt_faces(kind, faces))
            face_count = len(faces)
            made.hold(faces)
        matrices = [(str(name), kind.packed(as_matrix(kind, array, name))) for name, array in columns.items()]
        result = _core.weld_arrays(
            made,
            kind.export(kind.packed(positions)),
            [(name, kind.export(matrix)) for name, matrix in matrices],
            None if faces is None else kind.export(faces),
            leading[1] if is_soup else 0,
            native,
        )

        count = len(result["sources"])
        sources = public_table(kind, result["sources"], len(positions))
        anchors = public_table(kind, result["anchors"], len(positions))
        if kind.address(anchors) == kind.address(sources):
            anchors = kind.copy(anchors)
        new_columns = {
            name: like_old(kind, rows, old, sources)
            for (name, old), rows in zip(columns.items(), result["attributes"], strict=True)
            if rows is not None
        }
        if result["normals"] is not None:
            new_columns["normal"] = result["normals"]
        return Welded(
            vertices=like_old(kind, result["positions"], positions, anchors),
            faces=public_table(kind, result["faces"], count) if is_soup else result["faces"],
            attributes=new_columns,
            remap=public_table(kind, result["remap"], count),
            sources=sources,
            anchors=anchors,
            face_sources=public_table(kind, result["face_sources"], face_count),
            report=report_of(result, len(positions), face_count),
            topology=from_json(Topology, result["topology"]) if "topology" in result else None,
        )


def report_of(result: dict[str, Any], vertex_count: int, face_count: int) -> WeldReport:
    return WeldReport(
        vertices=VertexChanges(
            before=vertex_count, after=len(result["sources"]), unused=result["unused"], at_creases=result["at_creases"]
        ),
        faces=FaceChanges(
            before=face_count,
            after=face_count - result["degenerate"] - result["duplicate"],
            degenerate=result["degenerate"],
            duplicate=result["duplicate"],
        ),
        tolerance=result["tolerance"],
        largest_move=result["largest_move"],
        kept_apart=KeptApart(*result["kept_apart"]),
    )


def bounds(vertices: Any, *, threads: int = 0) -> Bounds:
    """The box and centroid of the finite vertices, computed where they are. A soup's indices count its corners."""
    found = from_library(vertices)
    vertices = (found[0] if found else unpack(vertices, None, {})).vertices
    kind = kind_of(vertices)
    native = native_options({"threads": threads}, ArrayOptions)
    with allocations_of(kind) as made:
        given = adopt_vertices(kind, vertices)
        positions = kind.packed(flatten(given, tuple(given.shape[:-1]), "vertices"))
        low, high, centroid, at_low, at_high, count = _core.bounds(made, kind.export(positions), native)
    axes = given.shape[-1]
    return Bounds(
        min=tuple(low[:axes]),
        max=tuple(high[:axes]),
        centroid=tuple(centroid[:axes]),
        min_index=tuple(at_low[:axes]),
        max_index=tuple(at_high[:axes]),
        count=count,
    )
