"""Welding and bounds on arrays."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from . import _core
from ._errors import require
from ._kinds import FLOATS, INTEGERS, Numpy, adopt, dtype_name, kind_of

Array = TypeVar("Array")
Order = Literal["first", "sorted"]
EXACT, DISTANCE, ANGLE, IGNORE = range(4)  # meshweld::Match


@dataclass(frozen=True, eq=False, kw_only=True)
class Welded(Generic[Array]):
    """Unpacks as `vertices, faces`. The tables are int32, or int64 from 2**31 rows."""

    vertices: Array
    faces: Array | None
    attributes: dict[str, Array]
    remap: Array
    """For each old vertex, the new one."""
    sources: Array
    """For each new vertex, the old one that supplies its attributes."""
    anchors: Array
    """For each new vertex, the old one whose position it takes."""
    face_sources: Array | None
    """For each face, the input face. None if no face was dropped."""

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


def is_sorted(order: str) -> bool:
    require(order in ("first", "sorted"), f"order must be 'first' or 'sorted', not {order!r}")
    return order == "sorted"


def thread_limit(threads: int) -> int:
    require(threads >= 0, "threads must be 0 or more")
    return min(threads, 2**31)


def names_in(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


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


def matches(
    names: Collection[str], ignore: list[str], tolerances: Mapping[str, float], angle: float | None
) -> dict[str, tuple[int, float]]:
    """How each attribute is compared. Ignoring wins over a tolerance, and a name over "all"."""
    for name in [*ignore, *tolerances]:
        require(
            name in names or name in ("all", "normal", "uv", "color"),
            f"there is no attribute {name!r}; there are {list(names)}",
        )

    def match(name: str) -> tuple[int, float]:
        if name in ignore or "all" in ignore:
            return IGNORE, 0.0
        if name in tolerances:
            return DISTANCE, float(tolerances[name])
        if name == "normal" and angle is not None:
            return ANGLE, float(angle)
        return (DISTANCE, float(tolerances["all"])) if "all" in tolerances else (EXACT, 0.0)

    return {name: match(name) for name in names}


class Steps:
    """The native steps, with results in arrays of the caller's kind. Inside, every table is int32 holding uint32."""

    def __init__(self, kind: Numpy, runner: _core.Runner) -> None:
        self.kind, self.runner = kind, runner

    def table(self, rows: int) -> Any:
        return self.kind.empty((rows,), "int32")

    def public(self, table: Any, limit: int) -> Any:
        return table if limit <= 2**31 else self.kind.convert(table, "int64") & 0xFFFFFFFF

    def take(self, array: Any, rows: Any) -> Any:
        native = dtype_name(array) in INTEGERS | FLOATS and array.ndim <= 2 and 0 not in array.shape
        if not native or getattr(array, "requires_grad", False):  # The library's own indexing keeps the gradient.
            return array[self.public(rows, len(array))]
        out = self.kind.empty((len(rows), *array.shape[1:]), dtype_name(array))
        self.runner.gather(self.kind.rows(array), self.kind.export(rows), self.kind.export(out))
        return out

    def export(self, array: Any | None) -> object | None:
        return None if array is None else self.kind.export(array)

    def reindex(self, faces: Any, remap: Any, out: Any) -> None:
        self.runner.reindex(self.kind.rows(faces), self.export(remap), self.export(out))

    def clean(self, faces: Any, remap: Any | None, out: Any, clusters: Any | None) -> tuple[Any, Any | None]:
        """The faces that stay, and their sources unless all do. With `remap`, it reindexes them in the same pass."""
        kept = self.table(len(faces))
        count = self.runner.clean_faces(self.kind.rows(faces), *map(self.export, (remap, out, clusters, kept)))
        return (out, None) if count == len(faces) else (out[:count], kept[:count])


def weld(
    vertices: Array,
    faces: Any = None,
    *,
    tolerance: float = 0.0,
    attributes: Mapping[str, Any] | None = None,
    ignore: Collection[str] = (),
    normal_angle: float | None = None,
    attribute_tolerances: Mapping[str, float] | None = None,
    chain: bool = False,
    order: Order = "first",
    keep_degenerate: bool = False,
    threads: int = 0,
) -> Welded[Array]:
    """Merges vertices within `tolerance` whose `attributes` match, reindexes `faces`, and drops those that collapse.

    `vertices` is (n, 3) or (n, 2), with optional (m, k) `faces`; or it is a soup of shape (m, k, 3). Results have the
    inputs' kind, device and dtypes. On a GPU the work goes on the current stream, and the call waits for it.
    """
    require(not isinstance(tolerance, str), f"on arrays the tolerance is a distance, not {tolerance!r}")
    kind = kind_of(vertices)
    with kind.runner(thread_limit(threads)) as runner:
        steps = Steps(kind, runner)
        given = adopt_vertices(kind, vertices)
        leading = tuple(given.shape[:-1])
        require(faces is None or len(leading) == 1, "a soup of shape (faces, corners, 3) takes no faces")
        faces = None if faces is None else adopt_faces(kind, faces)
        positions = flatten(given, leading, "vertices")
        columns = {name: flatten(adopt(kind, a, name), leading, name) for name, a in (attributes or {}).items()}
        how = matches(columns, names_in(ignore), attribute_tolerances or {}, normal_angle)
        key = [(kind.rows(as_matrix(kind, array, name)), *how[name]) for name, array in columns.items()]

        size = len(positions)
        remap, sources = steps.table(size), steps.table(size)
        anchors = steps.table(size) if key else None
        tables = [steps.export(table) for table in (remap, sources, anchors)]
        count = runner.weld(
            kind.rows(positions), key, tables[0], tables[1], tables[2], tolerance, bool(chain), is_sorted(order)
        )
        sources = kind.copy(sources[:count])
        anchors = kind.copy(sources if anchors is None else anchors[:count])

        kept, clusters = None, anchors if key else None
        face_count = leading[0] if faces is None else len(faces)
        if faces is not None:
            given_faces, faces = faces, kind.empty(tuple(faces.shape), dtype_name(faces))
            if keep_degenerate:
                steps.reindex(given_faces, remap, faces)
            else:
                faces, kept = steps.clean(given_faces, remap, faces, clusters)
        elif len(leading) == 2:
            corners = steps.public(remap, count).reshape(leading)
            if keep_degenerate:
                faces = kind.copy(corners)
            else:
                faces, kept = steps.clean(corners, None, kind.empty(leading, dtype_name(corners)), clusters)
        welded = steps.take(positions, anchors)
        columns = {name: steps.take(array, sources) for name, array in columns.items()}
        if order == "sorted":
            welded, columns = canonical(welded), {name: canonical(a) for name, a in columns.items()}
        return Welded(
            vertices=welded,
            faces=faces,
            attributes=columns,
            remap=steps.public(remap, count),
            sources=steps.public(sources, size),
            anchors=steps.public(anchors, size),
            face_sources=None if kept is None else steps.public(kept, face_count),
        )


def canonical(array: Any) -> Any:
    """Which of several equal values survives depends on input order, so zeros and NaNs are written one way."""
    if "float" not in dtype_name(array):
        return array
    array = array + 0.0
    array[array != array] = math.nan
    return array


def bounds(vertices: Any, *, threads: int = 0) -> Bounds:
    """The box and centroid of the finite vertices, computed where they are. A soup's indices count its corners."""
    kind = kind_of(vertices)
    with kind.runner(thread_limit(threads)) as runner:
        given = adopt_vertices(kind, vertices)
        low, high, centroid, at_low, at_high, count = runner.bounds(
            kind.rows(flatten(given, tuple(given.shape[:-1]), "vertices"))
        )
    axes = given.shape[-1]
    return Bounds(
        min=tuple(low[:axes]),
        max=tuple(high[:axes]),
        centroid=tuple(centroid[:axes]),
        min_index=tuple(at_low[:axes]),
        max_index=tuple(at_high[:axes]),
        count=count,
    )
