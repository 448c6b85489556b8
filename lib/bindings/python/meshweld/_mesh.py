"""One mesh, with all that its file held."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import NDArray

from . import _core, _libraries
from ._arrays import HOST, Arrays, adopt_vertices, flatten, host_column, mesh_of_arrays, on_host, unpack
from ._decode import from_json
from ._errors import require, warn_of
from ._options import is_path, native_options, takes
from ._tables import MeshWeldOptions, ReadOptions, WriteOptions
from .reports import WeldReport

if TYPE_CHECKING:
    from typing_extensions import Unpack

SCENE_FORMATS = ("gltf", "glb", "3mf")

Indices = NDArray[numpy.signedinteger[Any]]


class Attributes(MutableMapping[str, NDArray[Any]]):
    """The per-vertex attributes of a mesh. Assigning copies an array into the mesh."""

    def __init__(self, native: _core.Mesh) -> None:
        self._native = native

    def copy(self) -> dict[str, NDArray[Any]]:
        return self._native.attributes()

    def items(self) -> ItemsView[str, NDArray[Any]]:
        return self.copy().items()

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.copy()[name]

    def __setitem__(self, name: str, values: Any) -> None:
        require(isinstance(name, str) and name != "", f"an attribute's name must be some text, not {name!r}")
        vertex_count, _ = self._native.counts()
        self._native.set_attribute(name, host_column(values, (vertex_count,), name))

    def __delitem__(self, name: str) -> None:
        if not isinstance(name, str) or not self._native.delete_attribute(name):
            raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.copy())

    def __len__(self) -> int:
        return len(self.copy())

    def __repr__(self) -> str:
        return repr(self.copy())

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self.copy(),)


class Mesh:
    """A mesh, with all that its file held, which `weld`, `save` and pickling keep. Unpacks as `vertices, faces`.

    `vertices` and `attributes` share the mesh's memory, so `mesh.vertices *= 2` changes it. Once a column is replaced,
    or its document is welded, the arrays taken from it keep their values and are no longer the mesh's.
    """

    report: WeldReport | None = None
    """Of the `weld` that made this mesh."""

    _belongings = _libraries.Belongings()

    def __init__(self, vertices: Any, faces: Any = None, *, attributes: Mapping[str, Any] | None = None) -> None:
        """Copies arrays from any device, a mesh of trimesh, Open3D or PyVista, or an object with `vertices`."""
        given = as_mesh(vertices, faces, attributes)
        self._hold(given._native.copy() if given is vertices else given._native)
        self._belongings = given._belongings

    def _hold(self, native: _core.Mesh) -> None:
        self._native = native
        self._copies: dict[str, Any] = {}
        self._copied_revision = native.revision()

    @classmethod
    def _around(cls, native: _core.Mesh, belongings: _libraries.Belongings | None = None) -> Mesh:
        mesh = cls.__new__(cls)
        mesh._hold(native)
        mesh._belongings = belongings or cls._belongings
        return mesh

    @staticmethod
    @takes(ReadOptions)
    def from_bytes(data: bytes, name: str = "memory", **options: Unpack[ReadOptions]) -> Mesh:
        """`load` from memory. The extension of `name` settles a format that the content leaves open."""
        content = as_bytes(data)
        return read_with(lambda native: _core.read_bytes(content, name, native), options)

    @takes(WriteOptions)
    def to_bytes(self, **options: Unpack[WriteOptions]) -> bytes:
        """`save` into memory, by default in the format that the mesh was read from."""
        self._belongings.take_for("a file")
        heard = _core.Warnings()
        content = self._native.copy().document().to_bytes(native_options(options, WriteOptions) | {"on_warning": heard})
        warn_of(heard.take())
        return content

    @property
    def vertices(self) -> NDArray[Any]:
        """Text files give float64."""
        return self._native.positions()

    @vertices.setter
    def vertices(self, values: Any) -> None:
        vertex_count, _ = self._native.counts()
        given = adopt_vertices(HOST, on_host(values))
        require(given.ndim == 2, "the vertices of a mesh cannot be replaced by a soup")
        self._native.set_positions(HOST.packed(flatten(given, (vertex_count,), "vertices")))

    @property
    def attributes(self) -> Attributes:
        """Those of fixed width on vertices. An OBJ's UVs and normals are `corner_attributes`."""
        return Attributes(self._native)

    @property
    def corner_attributes(self) -> dict[str, NDArray[Any]]:
        """Read-only copies, with a row for each corner of `polygons`. A corner without a value has NaN, or else 0."""
        columns = {}
        for name, (values, rows) in self._native.corner_attributes().items():
            if len(rows) != 0:
                blank = numpy.full((1, values.shape[1]), numpy.nan if values.dtype.kind == "f" else 0, values.dtype)
                columns[name] = read_only(numpy.vstack([values, blank])[numpy.minimum(rows, len(values))])
            else:
                columns[name] = read_only(values)
        return columns

    @property
    def face_attributes(self) -> dict[str, NDArray[Any]]:
        """Read-only copies, with a row for each of the `polygons`."""
        return {name: read_only(values) for name, values in self._native.face_attributes().items()}

    @property
    def faces(self) -> Indices:
        """A copy of the faces as triangles, of shape (n, 3). The mesh keeps its polygons."""
        copies = self._current_copies()
        if "faces" not in copies:
            copies["faces"] = self._signed(self._native.triangles()).reshape(-1, 3)
        faces: Indices = copies["faces"]
        return faces

    @property
    def polygons(self) -> tuple[Indices, Indices]:
        """A copy of the faces as they are: face f is `indices[offsets[f]:offsets[f + 1]]` of `(indices, offsets)`."""
        copies = self._current_copies()
        if "polygons" not in copies:
            indices, offsets = self._native.polygons()
            copies["polygons"] = (self._signed(indices), offsets)
        polygons: tuple[Indices, Indices] = copies["polygons"]
        return polygons

    def _current_copies(self) -> dict[str, Any]:
        if self._copied_revision != self._native.revision():
            self._hold(self._native)
        return self._copies

    def _signed(self, indices: NDArray[Any]) -> NDArray[Any]:
        vertex_count, _ = self._native.counts()
        signed = indices.view("int32") if vertex_count <= 2**31 else indices.astype("int64")
        signed.flags.writeable = False  # A change would not reach the mesh.
        return signed

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.vertices, self.faces))

    def __repr__(self) -> str:
        vertex_count, face_count = self._native.counts()
        return f"<meshweld.Mesh of {vertex_count} vertices and {face_count} faces>"

    def __getstate__(self) -> tuple[bytes, dict[str, Any]]:
        others = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if self._belongings.items:
            others["_belongings"] = self._belongings
        return self._native.to_snapshot(), others

    def __setstate__(self, state: tuple[bytes, dict[str, Any]]) -> None:
        snapshot, others = state
        self._hold(_core.Mesh.from_snapshot(snapshot))
        vars(self).update(others)

    @takes(MeshWeldOptions)
    def weld(self, **options: Unpack[MeshWeldOptions]) -> Mesh:
        """A welded copy, with its `report`."""
        native = native_options(options, MeshWeldOptions)
        warn_if_angle_is_idle(options, self.attributes)
        welded = Mesh._around(self._native.copy(), self._belongings)
        welded.report = from_json(WeldReport, welded._native.document().weld(native))
        return welded

    def to_trimesh(self) -> Any:
        """A copy as a `Trimesh` or a `PointCloud`. Vertices are split where their corners have different values."""
        return _libraries.to_trimesh(self._arrays_for("trimesh", as_triangles=True), self._belongings)

    def to_open3d(self) -> Any:
        """A copy as a `TriangleMesh` or a `PointCloud` of `open3d.geometry`."""
        return _libraries.to_open3d(self._arrays_for("Open3D", as_triangles=True), self._belongings)

    def to_pyvista(self) -> Any:
        """A copy as a `PolyData`, with its polygons. Vertices are split as for trimesh."""
        return _libraries.to_pyvista(self._arrays_for("PyVista", as_triangles=False), self._belongings)

    def _arrays_for(self, library: str, as_triangles: bool) -> Arrays:
        warn_of(
            f"{library} does not get the mesh's {kind}; `meshweld.save` keeps them" for kind in self._native.unshown()
        )
        mesh = Mesh._around(self._native.triangulated() if as_triangles else self._native.copy())
        indices, offsets = mesh.polygons
        faces = indices.reshape(-1, 3) if as_triangles else indices
        vertices = numpy.pad(mesh.vertices, ((0, 0), (0, 3 - mesh.vertices.shape[1])))
        return Arrays(vertices, faces, mesh.attributes.copy(), offsets, mesh.corner_attributes, mesh.face_attributes)


@takes(MeshWeldOptions)
def repair(
    mesh: Any, faces: Any = None, *, attributes: Mapping[str, Any] | None = None, **options: Unpack[MeshWeldOptions]
) -> Mesh:
    """A welded and repaired copy of whatever `Mesh` takes.

    It is `Mesh.weld` with `repair=True`, unless `stitch`, `orient` or `manifold` picks out some of the steps.
    """
    if not (options.get("stitch") or options.get("orient") or options.get("manifold")):
        options.setdefault("repair", True)
    return as_mesh(mesh, faces, attributes).weld(**options)


def read_only(rows: NDArray[Any]) -> NDArray[Any]:
    """A change would not reach the mesh. A single column loses its second axis."""
    shaped = rows[:, 0] if rows.shape[1] == 1 else rows
    shaped.flags.writeable = False
    return shaped


def warn_if_angle_is_idle(options: Mapping[str, Any], attributes: Mapping[str, Any]) -> None:
    """Where an attribute could be the normals, under a name that does not say so."""
    if options.get("normal_angle") is None or any(str(name).lower() in ("normal", "normals") for name in attributes):
        return
    directions = [name for name, values in attributes.items() if name != "color" and values.shape[1:] == (3,)]
    warn_of(f'`normal_angle` is for the attribute "normal", and does nothing for {name!r}' for name in directions)


def as_bytes(data: bytes) -> bytes:
    """Takes any buffer, and copies one that could change during the call."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def whole_mesh_in(value: Any, faces: Any, attributes: Mapping[str, Any] | None) -> Mesh | None:
    """For what may hold more than arrays: a `Mesh`, another library's, or what `weld` made of one.

    `attributes` replace its own.
    """
    if isinstance(value, Mesh):
        mesh = value
    elif found := _libraries.from_library(value):
        mesh = Mesh._around(mesh_of_arrays(found[0]), found[1])
    elif isinstance(getattr(value, "mesh", None), Mesh):
        mesh = Mesh(value.mesh)
        if len(value.vertices) == len(mesh.vertices):  # Attributes may have been added to the result.
            at_corners = mesh._native.corner_attributes()
            mesh.attributes.update({name: rows for name, rows in value.attributes.items() if name not in at_corners})
    else:
        return None
    require(faces is None, "faces go only with an array of vertices")
    if attributes is None:
        return mesh
    mesh = Mesh(mesh)
    mesh.attributes.clear()
    mesh.attributes.update(attributes)
    return mesh


def as_mesh(value: Any, faces: Any = None, attributes: Mapping[str, Any] | None = None) -> Mesh:
    """A `Mesh` itself, or a new one."""
    if is_path(value):
        raise TypeError("this takes a mesh or arrays, not a path; `meshweld.load` reads a file")
    require(
        not isinstance(value, Mesh) or (faces is None and attributes is None),
        "faces and attributes go only with an array of vertices",
    )
    return whole_mesh_in(value, faces, attributes) or Mesh._around(mesh_of_arrays(unpack(value, faces, attributes)))


def read_with(read: Callable[[dict[str, object]], _core.Mesh], options: ReadOptions) -> Mesh:
    """Warns of what is lost, and where that is part of a scene, of how to keep it."""
    heard = _core.Warnings()
    native = read(native_options(options, ReadOptions) | {"on_warning": heard})
    document = native.document()
    lost = {f"{file}: {what}" for file, what in document.losses()} if document.format() in SCENE_FORMATS else set()
    advice = " (to keep a scene whole, use meshweld.Document or meshweld.weld_file)"
    warn_of(text + advice if text in lost else text for text in heard.take())
    return Mesh._around(native)
