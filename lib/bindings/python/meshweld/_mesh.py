"""One mesh, with all that its file held."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from . import _core
from ._arrays import HOST, adopt_vertices, flatten, host_column, mesh_of_arrays, on_host, unpack
from ._decode import from_json
from ._errors import require, warn_of
from ._options import is_path, native_options
from ._tables import MeshWeldOptions, ReadOptions, WriteOptions
from .reports import WeldReport

if TYPE_CHECKING:
    from typing_extensions import Unpack

SCENE_FORMATS = ("gltf", "glb", "3mf")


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

    def __init__(self, vertices: Any, faces: Any = None, *, attributes: Mapping[str, Any] | None = None) -> None:
        """Copies arrays from any device, or an object that has `vertices` and `faces`."""
        native = native_mesh(vertices, faces, attributes)
        self._hold(native.copy() if isinstance(vertices, Mesh) else native)

    def _hold(self, native: _core.Mesh) -> None:
        self._native = native
        self._copies: dict[str, Any] = {}
        self._copied_revision = native.revision()

    @classmethod
    def _around(cls, native: _core.Mesh) -> Mesh:
        mesh = cls.__new__(cls)
        mesh._hold(native)
        return mesh

    @staticmethod
    def from_bytes(data: bytes, name: str = "memory", **options: Unpack[ReadOptions]) -> Mesh:
        """`load` from memory. The extension of `name` settles a format that the content leaves open."""
        content = as_bytes(data)
        return read_with(lambda native: _core.read_bytes(content, name, native), options)

    def to_bytes(self, **options: Unpack[WriteOptions]) -> bytes:
        """`save` into memory, by default in the format that the mesh was read from."""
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
        """Those of fixed width on vertices. Corner and face data is kept but not shown."""
        return Attributes(self._native)

    @property
    def faces(self) -> NDArray[Any]:
        """A copy of the faces as triangles, of shape (n, 3). The mesh keeps its polygons."""
        copies = self._current_copies()
        if "faces" not in copies:
            copies["faces"] = self._signed(self._native.triangles()).reshape(-1, 3)
        faces: NDArray[Any] = copies["faces"]
        return faces

    @property
    def polygons(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """A copy of the faces as they are: face f is `indices[offsets[f]:offsets[f + 1]]` of `(indices, offsets)`."""
        copies = self._current_copies()
        if "polygons" not in copies:
            indices, offsets = self._native.polygons()
            copies["polygons"] = (self._signed(indices), offsets)
        polygons: tuple[NDArray[Any], NDArray[Any]] = copies["polygons"]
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
        return self._native.to_snapshot(), others

    def __setstate__(self, state: tuple[bytes, dict[str, Any]]) -> None:
        snapshot, others = state
        self._hold(_core.Mesh.from_snapshot(snapshot))
        vars(self).update(others)

    def weld(self, **options: Unpack[MeshWeldOptions]) -> Mesh:
        """A welded copy, with its `report`. docs/python.md lists the options."""
        native = native_options(options, MeshWeldOptions)
        welded = Mesh._around(self._native.copy())
        welded.report = from_json(WeldReport, welded._native.document().weld(native))
        return welded


def repair(
    mesh: Any, faces: Any = None, *, attributes: Mapping[str, Any] | None = None, **options: Unpack[MeshWeldOptions]
) -> Mesh:
    """A welded and repaired copy of a `Mesh`, of arrays, or of an object that has `vertices` and `faces`.

    It is `Mesh.weld` with `repair=True`, unless `stitch`, `orient` or `manifold` picks out some of the steps.
    """
    if not (options.get("stitch") or options.get("orient") or options.get("manifold")):
        options.setdefault("repair", True)
    return Mesh._around(native_mesh(mesh, faces, attributes)).weld(**options)


def as_bytes(data: bytes) -> bytes:
    """Takes any buffer, and copies one that could change during the call."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def native_mesh(value: Any, faces: Any = None, attributes: Mapping[str, Any] | None = None) -> _core.Mesh:
    """That of a `Mesh`, or a new one from arrays or from an object that has them."""
    if is_path(value):
        raise TypeError("this takes a mesh or arrays, not a path; `meshweld.load` reads a file")
    if not isinstance(value, Mesh):
        return mesh_of_arrays(*unpack(value, faces, attributes))
    require(faces is None and attributes is None, "faces and attributes go only with an array of vertices")
    return value._native


def read_with(read: Callable[[dict[str, object]], _core.Mesh], options: ReadOptions) -> Mesh:
    """Warns of what is lost, and where that is part of a scene, of how to keep it."""
    heard = _core.Warnings()
    native = read(native_options(options, ReadOptions) | {"on_warning": heard})
    document = native.document()
    lost = {f"{file}: {what}" for file, what in document.losses()} if document.format() in SCENE_FORMATS else set()
    advice = " (to keep a scene whole, use meshweld.Document or meshweld.weld_file)"
    warn_of(text + advice if text in lost else text for text in heard.take())
    return Mesh._around(native)
