"""Mesh files."""

import os
import warnings
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, Literal

from numpy.typing import NDArray

from . import _core
from ._errors import MeshWarning, require
from ._kinds import Numpy, adopt, kind_of
from ._weld import Order, Welded, adopt_faces, adopt_vertices, as_matrix, flatten, is_sorted, names_in, thread_limit

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]


class Mesh:
    """What `load` returns: all that a file held, which `weld` and `save` keep. Unpacks as `vertices, faces`."""

    def __init__(self, native: _core.Mesh) -> None:
        self._native = native

    @property
    def vertices(self) -> NDArray[Any]:
        """Shares the mesh's memory, so `mesh.vertices[:] *= 2` changes it. Text files give float64."""
        return self._native.positions()

    @property
    def attributes(self) -> dict[str, NDArray[Any]]:
        """The per-vertex attributes of fixed width, shared likewise. Corner and face data is kept but not shown."""
        return self._native.attributes()

    @cached_property
    def faces(self) -> NDArray[Any]:
        """A copy of the faces as triangles, of shape (n, 3). The mesh keeps its polygons."""
        return self._signed(self._native.triangles()).reshape(-1, 3)

    @cached_property
    def polygons(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """A copy of the faces as they are: face f is `indices[offsets[f]:offsets[f + 1]]` of `(indices, offsets)`."""
        indices, offsets = self._native.polygons()
        return self._signed(indices), offsets

    def _signed(self, indices: NDArray[Any]) -> NDArray[Any]:
        signed = indices.view("int32") if len(self.vertices) <= 2**31 else indices.astype("int64")
        signed.flags.writeable = False  # A change would not reach the mesh.
        return signed

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter((self.vertices, self.faces))

    def __repr__(self) -> str:
        return f"<meshweld.Mesh of {len(self.vertices)} vertices and {self._native.face_count()} faces>"

    def weld(
        self,
        *,
        tolerance: float | Literal["auto"] = 0.0,
        ignore: Collection[str] = (),
        normal_angle: float | None = None,
        attribute_tolerances: Mapping[str, float] | None = None,
        chain: bool = False,
        order: Order = "first",
        per_object: bool = False,
        boundary_only: bool = False,
        keep_degenerate: bool = False,
        drop_duplicate_faces: bool = False,
        drop_unused: bool = False,
        threads: int = 0,
    ) -> "Mesh":
        """A welded copy, made on the CPU. The options are those of the command line."""
        require(
            tolerance == "auto" or not isinstance(tolerance, str),
            f"tolerance must be a number or 'auto', not {tolerance!r}",
        )
        options: dict[str, object] = {
            "ignore": names_in(ignore),
            "normal_angle": None if normal_angle is None else float(normal_angle),
            "attribute_tolerances": {name: float(value) for name, value in (attribute_tolerances or {}).items()},
            "chain": bool(chain),
            "sorted": is_sorted(order),
            "per_object": bool(per_object),
            "boundary_only": bool(boundary_only),
            "keep_degenerate": bool(keep_degenerate),
            "drop_duplicate_faces": bool(drop_duplicate_faces),
            "drop_unused": bool(drop_unused),
            "threads": thread_limit(threads),
        }
        return Mesh(self._native.welded(None if tolerance == "auto" else float(tolerance), options))


def encoded(path: Path) -> bytes:
    name = os.fsencode(path)
    require(b"\0" not in name, "the path holds a null byte")
    return name


def pass_on(heard: list[str]) -> None:
    for text in heard:
        warnings.warn(text, MeshWarning, stacklevel=3)


def load(path: Path, *, allow_outside_references: bool = False, threads: int = 0) -> Mesh:
    """Reads any format that the command line reads. A glTF scene is flattened."""
    heard: list[str] = []
    if (name := encoded(path)) != b"-":
        os.stat(path)  # For the usual FileNotFoundError.
    native = _core.Mesh.read(name, bool(allow_outside_references), thread_limit(threads), heard)
    pass_on(heard)
    return Mesh(native)


def from_arrays(vertices: Any, faces: Any, attributes: Mapping[str, Any]) -> _core.Mesh:
    def on_host(value: Any) -> Any:
        kind = kind_of(value)
        return value if type(kind) is Numpy else kind.to_numpy(value)

    host = Numpy()
    given = adopt_vertices(host, on_host(vertices))
    leading = tuple(given.shape[:-1])
    positions = flatten(given, leading, "vertices")
    if len(leading) == 2:
        require(faces is None, "a soup of shape (faces, corners, 3) takes no faces")
        faces = host.library.arange(len(positions)).reshape(leading)
    columns = [
        (name, host.rows(as_matrix(host, flatten(adopt(host, on_host(array), name), leading, name), name)))
        for name, array in attributes.items()
    ]
    indices = None if faces is None else host.rows(adopt_faces(host, on_host(faces)))
    return _core.Mesh.from_arrays(host.rows(positions), indices, columns)


def save(
    path: Path,
    mesh: Mesh | Welded[Any] | Any,
    faces: Any = None,
    *,
    attributes: Mapping[str, Any] | None = None,
    format: str | None = None,
    binary: bool | None = None,
    threads: int = 0,
) -> None:
    """Writes a `Mesh`, the result of `weld`, or vertices with their `faces` and `attributes`, from any device.

    The file appears whole or not at all. The names "normal", "uv" and "color" mean the same in every format.
    """
    if isinstance(mesh, Mesh | Welded):
        require(faces is None and attributes is None, "faces and attributes go only with an array of vertices")
    if isinstance(mesh, Mesh):
        native = mesh._native
    elif isinstance(mesh, Welded):
        native = from_arrays(mesh.vertices, mesh.faces, mesh.attributes)
    else:
        native = from_arrays(mesh, faces, attributes or {})
    heard: list[str] = []
    native.write(encoded(path), format or "", None if binary is None else bool(binary), thread_limit(threads), heard)
    pass_on(heard)
