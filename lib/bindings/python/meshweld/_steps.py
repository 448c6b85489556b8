"""The steps that meshweld/apply.hpp lists, with results in arrays of the caller's kind."""

from collections.abc import Mapping
from typing import Any

import numpy

from . import _core
from ._arrays import as_matrix
from ._errors import require
from ._kinds import FLOATS, INTEGERS, Numpy, dtype_name
from .reports import FaceChanges, KeptApart, Topology

NO_INDEX = 0xFFFFFFFF


def needs_own_indexing(array: Any) -> bool:
    """Only the array's library keeps a gradient, or a type such as float16."""
    return bool(getattr(array, "requires_grad", False)) or dtype_name(array) not in INTEGERS | FLOATS


class Steps:
    """The vertices of one weld, and its tables. Inside, every table is int32 holding uint32."""

    def __init__(self, kind: Numpy, runner: _core.Runner, positions: Any, columns: Mapping[str, Any]) -> None:
        self.kind = kind
        self.runner = runner
        self.positions = kind.packed(positions)
        self.columns = columns
        self.matrices = [kind.packed(as_matrix(kind, array, name)) for name, array in columns.items()]
        self.remap = self.table(len(positions))
        self.sources = self.table(len(positions))
        self.anchors: Any = self.table(len(positions)) if columns else None
        self.kept: Any = None  # If unused vertices were dropped, the others.

    def table(self, rows: int) -> Any:
        return self.kind.empty((rows,), "int32")

    def public(self, table: Any, limit: int) -> Any:
        """With entries below `limit`, or -1 for none."""
        if limit <= 2**31:
            return table
        wide = self.kind.convert(table, "int64") & NO_INDEX
        wide[wide == NO_INDEX] = -1
        return wide

    def export(self, array: Any | None) -> object | None:
        return None if array is None else self.kind.export(array)

    def exported_vertices(self) -> tuple[object, list[tuple[str, object]]]:
        named = zip(self.columns, self.matrices, strict=True)
        return self.export(self.positions), [(str(name), self.export(matrix)) for name, matrix in named]

    def exported_tables(self) -> tuple[object, object, object]:
        return self.export(self.remap), self.export(self.sources), self.export(self.anchors)

    def trim_tables(self, count: int) -> None:
        """To the number of new vertices. They are copies, so that the rest of the memory is freed."""
        self.sources = self.kind.copy(self.sources[:count])
        self.anchors = self.kind.copy(self.anchors[:count] if self.columns else self.sources)

    def effects(self, distance: float) -> tuple[float, KeptApart]:
        """The largest move, and what attributes did."""
        if distance == 0 and not self.columns:  # There are none, and asking would wait for a GPU.
            return 0.0, KeptApart()
        move, kept_apart, places = self.runner.effects(*self.exported_vertices(), distance, *self.exported_tables())
        names = list(self.columns)
        return move, KeptApart(kept_apart, [names[place] for place in places])

    def clean(self, faces: Any, remap: Any | None) -> tuple[Any, Any | None, FaceChanges]:
        """The faces that stay, and their sources unless all do. With `remap`, it reindexes them in the same pass."""
        out = self.kind.empty(tuple(faces.shape), dtype_name(faces))
        kept = self.table(len(faces))
        clusters = self.anchors if self.columns else None
        arrays = (self.kind.packed(faces), remap, out, clusters, kept)
        count, degenerate, duplicate = self.runner.clean_faces(*map(self.export, arrays))
        changes = FaceChanges(before=len(faces), after=count, degenerate=degenerate, duplicate=duplicate)
        if count == len(faces):
            return out, None, changes
        return out[:count], self.public(kept[:count], len(faces)), changes

    def gather(self, table: Any, rows: Any) -> Any:
        out = self.table(len(rows))
        if len(rows) != 0:
            self.runner.gather(*map(self.export, (table, rows, out)))
        return out

    def drop_unused(self, faces: Any) -> Any:
        """Updates the tables, and returns the faces with their new indices."""
        count = len(self.sources)
        renumbering = self.table(count)
        kept = self.table(count)
        used = self.runner.find_used(*map(self.export, (faces, renumbering, kept)))
        if used == count:
            return faces
        out = self.kind.empty(tuple(faces.shape), dtype_name(faces))
        if len(faces) != 0:
            self.runner.reindex(*map(self.export, (faces, renumbering, out)))
        self.kept = self.public(kept[:used], count)
        self.remap = self.gather(renumbering, self.remap)
        self.sources = self.gather(self.sources, kept[:used])
        self.anchors = self.gather(self.anchors, kept[:used])
        return out

    def apply(self, is_sorted: bool) -> tuple[Any, dict[str, Any]]:
        """The new positions and attributes."""
        count = len(self.sources)

        def room_for(array: Any, matrix: Any) -> Any | None:
            if needs_own_indexing(array) and not is_sorted:  # Then the rows are plain copies, and indexing does all.
                return None
            return self.kind.empty((count, *array.shape[1:]), dtype_name(matrix))

        def result_for(array: Any, rows: Any, written: Any | None) -> Any:
            if not needs_own_indexing(array):
                return written
            taken = array[self.public(rows, len(array))]
            if written is not None:
                self.kind.overwrite(taken, written)
            return taken

        positions = room_for(self.positions, self.positions)
        attributes = list(map(room_for, self.columns.values(), self.matrices))
        if count != 0:
            self.runner.apply(
                *self.exported_vertices(),
                self.export(self.sources),
                self.export(self.anchors),
                self.export(positions),
                [self.export(room) for room in attributes],
            )
        written = zip(self.columns.items(), attributes, strict=True)
        columns = {name: result_for(array, self.sources, room) for (name, array), room in written}
        return result_for(self.positions, self.anchors, positions), columns

    def average(self) -> tuple[Any, dict[str, Any], float]:
        """The new positions and attributes as means, and the largest move. It has to come before `drop_unused`."""
        has_gradient = any(getattr(array, "requires_grad", False) for array in (self.positions, *self.columns.values()))
        require(not has_gradient, "a mean has no gradient; detach the arrays, or average them by the weld's remap")
        count = len(self.sources)
        positions, *rows = (
            self.kind.empty((count, matrix.shape[1]), dtype_name(matrix)) for matrix in (self.positions, *self.matrices)
        )
        move = 0.0
        if count != 0:
            destinations = [self.export(room) for room in rows]
            move = self.runner.average(
                *self.exported_vertices(), *self.exported_tables(), self.export(positions), destinations
            )
        columns = {
            name: self.kind.convert(room, dtype_name(array)).reshape(count, *array.shape[1:])
            for (name, array), room in zip(self.columns.items(), rows, strict=True)
        }
        return positions, columns, move

    def as_table(self, faces: Any) -> Any:
        return faces if dtype_name(faces) == "int32" else self.kind.convert(faces, "int32")

    def crack_tolerance(self, faces: Any) -> float:
        return self.runner.crack_tolerance(
            self.export(self.positions), self.export(self.kind.copy(self.as_table(faces)))
        )

    def topology(self, faces: Any) -> Topology:
        return Topology(*self.runner.topology(self.export(self.as_table(faces)), len(self.sources)))

    def shade(self, positions: Any, faces: Any, has_seams: bool) -> tuple[Any, Any, Any | None]:
        """Takes new faces, which it may change. Updates the tables.

        Returns the faces, the normals and, if creases have split vertices, the old number of each.
        """
        room = len(positions) + faces.shape[0] * faces.shape[1]
        indices = self.as_table(faces)
        normals = self.kind.empty((room, 3), "float32")
        sources = self.table(room)
        arrays = (self.kind.packed(positions), indices, self.anchors if has_seams else None, normals, sources)
        count = self.runner.normals(*map(self.export, arrays)) if room != 0 else 0
        normals = self.kind.copy(normals[:count])
        if count == len(positions):
            return faces, normals, None

        dtype = dtype_name(faces)
        require(count - 1 <= numpy.iinfo(dtype).max, f"creases make {count} vertices, which {dtype} cannot number")
        self.sources = self.gather(self.sources, sources[:count])
        self.anchors = self.gather(self.anchors, sources[:count])
        faces = indices if dtype == "int32" else self.kind.convert(self.public(indices, count), dtype)
        return faces, normals, self.public(sources[:count], count)
