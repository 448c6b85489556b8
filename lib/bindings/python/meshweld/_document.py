"""Files that are edited and saved with nothing lost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._decode import as_losses, as_write_report, from_json
from ._errors import warn_of
from ._mesh import Mesh, as_bytes
from ._options import encoded, existing, native_options, takes
from ._tables import MeshWeldOptions, Path, ReadOptions, WriteOptions
from .reports import Loss, WeldReport, WriteReport

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Document:
    """An opened file: its meshes, and all else that its format has to give back, such as a glTF's skins and animation.

    One thread at a time may use it.
    """

    _native: _core.Document
    _heard: _core.Warnings
    _meshes: tuple[Mesh, ...]

    def __init__(self, *arguments: object, **options: object) -> None:
        raise TypeError("a Document comes from Document.open or Document.from_bytes")

    @classmethod
    def _around(cls, native: _core.Document, heard: _core.Warnings) -> Document:
        document = cls.__new__(cls)
        document._native = native
        document._heard = heard  # The document goes on telling it what it finds.
        document._meshes = tuple(Mesh._around(mesh) for mesh in native.meshes())
        warn_of(heard.take())
        return document

    @classmethod
    @takes(ReadOptions)
    def open(cls, path: Path, **options: Unpack[ReadOptions]) -> Document:
        """Reads any format that the command reads."""
        heard = _core.Warnings()
        given = native_options(options, ReadOptions) | {"on_warning": heard}
        return cls._around(_core.Document.open(existing(path), given), heard)

    @classmethod
    @takes(ReadOptions)
    def from_bytes(cls, data: bytes, name: str = "memory", **options: Unpack[ReadOptions]) -> Document:
        """Reads no other file. The extension of `name` settles a format that the content leaves open."""
        heard = _core.Warnings()
        given = native_options(options, ReadOptions) | {"on_warning": heard}
        return cls._around(_core.Document.from_bytes(as_bytes(data), name, given), heard)

    @property
    def format(self) -> str:
        """The usual extension of its content, such as "glb"."""
        return self._native.format()

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        """Editing them edits the document. A scene has one for each stored piece, in that piece's own coordinates."""
        return self._meshes

    @property
    def losses(self) -> list[Loss]:
        """What of the file the document does not hold."""
        return as_losses(self._native.losses())

    @takes(MeshWeldOptions)
    def weld(self, **options: Unpack[MeshWeldOptions]) -> WeldReport:
        """Welds each of the meshes in place, with the options of `Mesh.weld`."""
        report = from_json(WeldReport, self._native.weld(native_options(options, MeshWeldOptions)))
        warn_of(self._heard.take())
        return report

    def flatten(self) -> Mesh:
        """A copy of all that the document shows, as one mesh."""
        mesh = Mesh._around(self._native.flatten())
        warn_of(self._heard.take())
        return mesh

    @takes(WriteOptions)
    def save(self, path: Path, **options: Unpack[WriteOptions]) -> WriteReport:
        """In its own format it keeps everything, but for the losses in the report. It appears whole or not at all."""
        report = as_write_report(*self._native.save(encoded(path), self._write_options(options)))
        warn_of(self._heard.take())
        return report

    @takes(WriteOptions)
    def to_bytes(self, **options: Unpack[WriteOptions]) -> bytes:
        """`save` into memory, by default in the document's format, with buffers embedded."""
        content = self._native.to_bytes(self._write_options(options))
        warn_of(self._heard.take())
        return content

    def _write_options(self, options: WriteOptions) -> dict[str, object]:
        return native_options(options, WriteOptions) | {"on_warning": self._heard}

    def __repr__(self) -> str:
        count = len(self._meshes)
        return f"<meshweld.Document: {self.format} with {count} {'mesh' if count == 1 else 'meshes'}>"
