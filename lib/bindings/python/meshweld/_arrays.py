"""The shapes of arrays that the package takes, and a native mesh made of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy

from . import _core
from ._errors import require
from ._kinds import FLOATS, INTEGERS, Numpy, adopt, dtype_name, kind_of

HOST = Numpy()


@dataclass
class Arrays:
    """A mesh as arrays. With `offsets`, `faces` is one list of all corners."""

    vertices: Any
    faces: Any = None
    attributes: Mapping[str, Any] = field(default_factory=dict)
    offsets: Any = None
    corner_attributes: Mapping[str, Any] = field(default_factory=dict)
    face_attributes: Mapping[str, Any] = field(default_factory=dict)


def is_pair_of_arrays(value: Any) -> bool:
    """`(vertices, faces)`, as a mesh unpacks."""
    if not isinstance(value, tuple) or len(value) != 2 or getattr(value[0], "ndim", 0) != 2:
        return False
    return dtype_name(value[1] if hasattr(value[1], "dtype") else numpy.asarray(value[1])) in INTEGERS


def unpack(value: Any, faces: Any, attributes: Mapping[str, Any] | None) -> Arrays:
    """Of a call whose first argument may also be a pair of arrays, or an object with `vertices`."""
    if faces is None and is_pair_of_arrays(value):
        value, faces = value
    if not hasattr(value, "vertices"):
        return Arrays(value, faces, attributes or {})
    require(faces is None, "faces go only with an array of vertices")
    if attributes is None:
        own = getattr(value, "attributes", None)
        attributes = dict(own.items()) if isinstance(own, Mapping) else {}
    return Arrays(value.vertices, getattr(value, "faces", None), attributes)


def adopt_vertices(kind: Numpy, vertices: Any) -> Any:
    array = adopt(kind, vertices, "vertices", FLOATS)
    if tuple(array.shape) == (0,):
        return array.reshape(0, 3)
    right = array.ndim in (2, 3) and array.shape[-1] in (2, 3) and (array.ndim == 2 or array.shape[1] >= 3)
    require(right, f"vertices must have the shape (n, 3), (n, 2) or (faces, corners, 3), not {tuple(array.shape)}")
    return array


def adopt_faces(kind: Numpy, faces: Any) -> Any:
    array = adopt(kind, faces, "faces", INTEGERS)
    if tuple(array.shape) == (0,):
        return array.reshape(0, 3)
    require(
        array.ndim == 2 and array.shape[1] >= 3, f"faces must have the shape (n, 3 or more), not {tuple(array.shape)}"
    )
    return array


def flatten(array: Any, leading: tuple[int, ...], name: str) -> Any:
    """Gives a soup's array a row for each corner."""
    shape = tuple(array.shape)
    require(shape[: len(leading)] == leading, f"{name} must have a row for each vertex: {leading}, not {shape}")
    return array.reshape(math.prod(leading), *shape[len(leading) :])


def as_matrix(kind: Numpy, array: Any, name: str) -> Any:
    """One row of supported numbers for each vertex. Widening changes no comparison."""
    dtype = dtype_name(array)
    if dtype in ("bool", "float16", "bfloat16"):
        array = kind.convert(array, "uint8" if dtype == "bool" else "float32")
    elif dtype not in INTEGERS | FLOATS:
        raise TypeError(f"{name} must hold real numbers, not {dtype}")
    return array.reshape(array.shape[0], math.prod(array.shape[1:]))


def on_host(value: Any) -> Any:
    kind = kind_of(value)
    return value if type(kind) is Numpy else kind.to_numpy(value)


def host_column(values: Any, leading: tuple[int, ...], name: str) -> Any:
    """An attribute from any device, as a matrix with a row for each vertex."""
    array = flatten(adopt(HOST, on_host(values), name), leading, name)
    return HOST.packed(as_matrix(HOST, array, name))


def checked_indices(faces: Any, vertex_count: int) -> Any:
    """As uint32. Reindexing each vertex to itself has the library refuse a bad index before it is narrowed."""
    checked = numpy.empty(faces.shape, faces.dtype)
    _core.reindex(HOST.packed(faces), numpy.arange(vertex_count, dtype="uint32"), checked)
    return checked.astype("uint32", copy=False)


def host_columns(named: Mapping[str, Any], leading: tuple[int, ...]) -> list[tuple[str, object]]:
    return [(name, host_column(values, leading, name)) for name, values in named.items()]


def mesh_of_arrays(arrays: Arrays) -> _core.Mesh:
    """Copies them from any device."""
    given = adopt_vertices(HOST, on_host(arrays.vertices))
    leading = tuple(given.shape[:-1])
    positions = HOST.packed(flatten(given, leading, "vertices"))
    columns = host_columns(arrays.attributes, leading)
    faces = arrays.faces
    if len(leading) == 2:
        require(faces is None, "a soup of shape (faces, corners, 3) takes no faces")
        faces = numpy.arange(len(positions)).reshape(leading)
    if faces is None:
        return _core.Mesh.from_arrays(positions, None, None, columns, [], [])
    offsets = None if arrays.offsets is None else numpy.ascontiguousarray(arrays.offsets, "uint64")
    rows = adopt_faces(HOST, on_host(faces)) if offsets is None else faces.reshape(-1, 1)
    indices = checked_indices(rows, len(positions))
    of_corners = host_columns(arrays.corner_attributes, (indices.size,))
    of_faces = host_columns(arrays.face_attributes, (len(indices) if offsets is None else len(offsets) - 1,))
    return _core.Mesh.from_arrays(positions, indices, offsets, columns, of_corners, of_faces)
