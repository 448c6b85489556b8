"""Questions about a mesh: a path, a `Document`, a `Mesh`, or whatever `Mesh` takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core
from ._decode import from_json
from ._document import Document
from ._errors import require, warn_of
from ._mesh import as_mesh
from ._options import encoded, existing, is_path, native_options, takes
from ._tables import DiffOptions, InspectOptions, PreviewOptions, ReadOptions
from .reports import Diff, Info, MeshTopology

if TYPE_CHECKING:
    from typing_extensions import Unpack

LONGEST_SUMMARY = 230  # pytest cuts the middle out of a repr of over 240 characters.


class Picture(bytes):
    """The bytes of a PNG file, which a notebook shows."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<meshweld.Picture of {len(self)} bytes>"


def mesh_from(source: Any, options: dict[str, object]) -> _core.Mesh:
    if isinstance(source, Document):
        return source.flatten()._native
    if not is_path(source):
        return as_mesh(source)._native
    heard = _core.Warnings()
    mesh = _core.read_mesh(existing(source), options | {"on_warning": heard})
    warn_of(heard.take())
    return mesh


@takes(InspectOptions)
def info(mesh: Any, **options: Unpack[InspectOptions]) -> Info:
    """What a mesh holds, and what a weld could do for it."""
    given = native_options(options, InspectOptions)
    if is_path(mesh):
        report = from_json(Info, _core.inspect_file(existing(mesh), given))
        warn_of(report.warnings)
        return report
    require("preview" not in given, "`preview` goes only with a path; `meshweld.preview` draws any mesh")
    require("require" not in given, "`require` goes only with a path; `meshweld.topology` judges any mesh")
    return from_json(Info, _core.inspect(mesh_from(mesh, given), given), inputs=[], format=None, encoding=None)


@takes(ReadOptions)
def topology(mesh: Any, faces: Any = None, **options: Unpack[ReadOptions]) -> MeshTopology:
    """Goes by indices, so a soup is all open edges until it is welded. It takes `vertices, faces` too.

    An STL file has no indices, so for its path equal positions are merged first, as the command does.
    """
    given = native_options(options, ReadOptions)
    if is_path(mesh) and faces is None:
        heard = _core.Warnings()
        found = _core.read_topology(existing(mesh), given | {"on_warning": heard})
        warn_of(heard.take())
        return from_json(MeshTopology, found)
    native = mesh_from(mesh, given) if faces is None else as_mesh(mesh, faces)._native
    return from_json(MeshTopology, _core.topology(native, given))


@takes(ReadOptions)
def fingerprint(mesh: Any, faces: Any = None, **options: Unpack[ReadOptions]) -> str:
    """A hash of the geometry and its winding that no order or indexing changes. It takes `vertices, faces` too."""
    given = native_options(options, ReadOptions)
    return _core.fingerprint(mesh_from(mesh, given) if faces is None else as_mesh(mesh, faces)._native, given)


@takes(PreviewOptions)
def preview(mesh: Any, after: Any = None, **options: Unpack[PreviewOptions]) -> Picture:
    """A PNG picture of a mesh and its defects, beside `after`, or else beside itself with equal positions merged."""
    given = native_options(options, PreviewOptions)
    return Picture(_core.preview(mesh_from(mesh, given), None if after is None else mesh_from(after, given), given))


def summary_of(explanation: str) -> str:
    """As many whole lines as pytest shows of a failed assertion."""
    summary, *details = (line.strip() for line in explanation.splitlines())
    for detail in details:
        if len(f"{summary}; {detail}") > LONGEST_SUMMARY:
            return f"{summary}; ..."
        summary = f"{summary}; {detail}"
    return summary


@takes(DiffOptions)
def diff(a: Any, b: Any, **options: Unpack[DiffOptions]) -> Diff:
    """Whether two meshes are the same, whatever their order, indexing or format. `assert diff(a, b)` says why not."""
    given = native_options(options, DiffOptions)
    names = [encoded(a) if is_path(a) else b"A", encoded(b) if is_path(b) else b"B"]
    require(names != [b"-", b"-"], "only one input can be standard input")
    text, explanation, with_short_names = _core.diff(mesh_from(a, given), mesh_from(b, given), names, given)
    return from_json(Diff, text, explanation=explanation.rstrip(), summary=summary_of(with_short_names))
