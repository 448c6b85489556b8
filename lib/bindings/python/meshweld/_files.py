"""Reading, writing and welding files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._decode import as_write_report, from_json
from ._document import Document
from ._errors import require, warn_of
from ._mesh import Mesh, as_mesh, read_with
from ._options import encoded, existing, is_path, native_options, takes
from ._tables import BatchOptions, FileWeldOptions, Path, ReadOptions, WriteOptions
from .reports import BatchReport, FileReport, WriteReport

if TYPE_CHECKING:
    from typing_extensions import Unpack


@takes(ReadOptions)
def load(path: Path, **options: Unpack[ReadOptions]) -> Mesh:
    """Reads any format that the command reads, as one mesh. `Document` keeps a scene, such as a glTF's, whole."""
    name = existing(path)
    return read_with(lambda native: _core.read_mesh(name, native), options)


@takes(WriteOptions)
def save(
    path: Path,
    mesh: Any,
    faces: Any = None,
    *,
    attributes: Mapping[str, Any] | None = None,
    binary: bool | None = None,
    **options: Unpack[WriteOptions],
) -> WriteReport:
    """Writes a `Document`, a `Mesh`, or whatever `Mesh` takes.

    The file appears whole or not at all. The names "normal", "uv" and "color" mean the same in every format.
    `binary` is short for an `encoding`.
    """
    if binary is not None:
        require("encoding" not in options, "give `binary` or `encoding`, not both")
        options["encoding"] = "binary" if binary else "ascii"
    if isinstance(mesh, Document):
        require(faces is None and attributes is None, "faces and attributes go only with an array of vertices")
        return mesh.save(path, **options)
    heard = _core.Warnings()
    given = native_options(options, WriteOptions) | {"on_warning": heard}
    whole = as_mesh(mesh, faces, attributes)
    whole._belongings.take_for("a file")
    report = as_write_report(*_core.write_mesh(whole._native, encoded(path), given))
    warn_of(heard.take())
    return report


def input_names(inputs: Any) -> list[bytes]:
    return [encoded(path) for path in ([inputs] if is_path(inputs) else inputs)]


def destination(name: str, path: Path | None, in_place: bool, check: bool) -> bytes | None:
    choices = [path is not None, bool(in_place), bool(check)]
    require(sum(choices) == 1, f"give exactly one of `{name}`, `in_place` and `check`")
    return None if path is None else encoded(path)


@takes(FileWeldOptions)
def weld_file(
    inputs: Path | Iterable[Path],
    output: Path | None = None,
    *,
    in_place: bool = False,
    check: bool = False,
    **options: Unpack[FileWeldOptions],
) -> FileReport:
    """Reads, welds and writes, as the command does. Several inputs, or the meshes in a folder, are joined.

    `in_place` replaces the input if the weld changes it, and refuses if anything would be lost. `check` writes nothing.
    Both set the report's `changed`.
    """
    path = destination("output", output, in_place, check)
    text = _core.weld_file(input_names(inputs), path, bool(in_place), native_options(options, FileWeldOptions))
    report = from_json(FileReport, text)
    warn_of(report.warnings)
    return report


@takes(BatchOptions)
def weld_batch(
    inputs: Path | Iterable[Path],
    out_dir: Path | None = None,
    *,
    in_place: bool = False,
    check: bool = False,
    **options: Unpack[BatchOptions],
) -> BatchReport:
    """`weld_file` on each file by itself, several at a time. One that fails has an `error`, and the rest go on."""
    path = destination("out_dir", out_dir, in_place, check)
    text = _core.weld_batch(input_names(inputs), path, bool(in_place), native_options(options, BatchOptions))
    report = from_json(BatchReport, text)
    warn_of(warning for file in report.files if isinstance(file, FileReport) for warning in file.warnings)
    return report
