"""Merges duplicate and near-duplicate mesh vertices: in files, in NumPy arrays, and in PyTorch or CuPy on the GPU."""

from . import _core, reports
from ._document import Document
from ._errors import Error, MeshWarning
from ._files import load, save, weld_batch, weld_file
from ._inspect import Picture, diff, fingerprint, info, preview, topology
from ._mesh import Mesh, repair
from ._weld import Bounds, Welded, bounds, weld

__version__: str = _core.version
__all__ = [
    "Bounds",
    "Document",
    "Error",
    "Mesh",
    "MeshWarning",
    "Picture",
    "Welded",
    "bounds",
    "diff",
    "fingerprint",
    "info",
    "load",
    "preview",
    "repair",
    "reports",
    "save",
    "topology",
    "weld",
    "weld_batch",
    "weld_file",
]
