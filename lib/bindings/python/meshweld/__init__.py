"""Merges duplicate and near-duplicate mesh vertices: NumPy on the CPU, and PyTorch or CuPy on the GPU."""

from . import _core
from ._errors import Error, MeshWarning
from ._files import Mesh, load, save
from ._weld import Bounds, Welded, bounds, weld

__version__: str = _core.version
__all__ = ["Bounds", "Error", "Mesh", "MeshWarning", "Welded", "bounds", "load", "save", "weld"]
