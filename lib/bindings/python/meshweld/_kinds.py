"""NumPy, PyTorch and CuPy behind one interface. Results and scratch memory come from the caller's own library."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy

INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
FLOATS = {"float32", "float64"}
DLPACK_CPU = 1
# In the order of meshweld::Scalar.
SCALARS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64"]


class Numpy:
    name = "a NumPy array"
    library: Any = numpy
    stream: int | None = None  # Set for arrays on a GPU.

    def adopt(self, value: Any) -> Any:
        array = numpy.asarray(value)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.library.empty(shape, dtype)

    def counting(self, count: int) -> Any:
        return self.library.arange(count, dtype="int32")

    def convert(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def copy(self, array: Any) -> Any:
        return array.copy(order="C")

    def overwrite(self, array: Any, values: Any) -> None:
        """Converts the values, and leaves a gradient as it is."""
        array[...] = values

    def strides(self, array: Any) -> list[float]:
        """In numbers, not bytes."""
        return [stride / array.itemsize for stride in array.strides]

    def export(self, array: Any) -> object:
        """For one native call: a DLPack capsule cannot be used twice."""
        return array

    def to_numpy(self, array: Any) -> Any:
        return array

    def address(self, array: Any) -> int:
        return int(array.__array_interface__["data"][0])

    def on_device(self) -> AbstractContextManager[object]:
        return nullcontext()

    def packed(self, array: Any) -> Any:
        """A vector or matrix that the native side can read. It is copied unless its rows are packed and in order."""
        strides = self.strides(array)
        width = array.shape[1] if array.ndim == 2 else 1
        fits = (width == 1 or strides[-1] == 1) and strides[0] >= width and strides[0] % 1 == 0
        return array if fits else self.copy(array)


class Cupy(Numpy):
    def __init__(self, array: Any) -> None:
        self.library = sys.modules["cupy"]
        self.device = array.device
        self.name = f"a CuPy array on GPU {self.device.id}"
        with self.device:
            self.stream = self.library.cuda.get_current_stream().ptr

    def adopt(self, value: Any) -> Any:
        return self.library.asarray(value)

    def export(self, array: Any) -> object:
        return array.__dlpack__(stream=-1)  # The work goes on the current stream, so nothing has to wait.

    def to_numpy(self, array: Any) -> Any:
        return array.get()

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def on_device(self) -> AbstractContextManager[object]:
        scope: AbstractContextManager[object] = self.library.cuda.Device(self.device.id)
        return scope


class Torch(Numpy):
    def __init__(self, tensor: Any) -> None:
        self.library = sys.modules["torch"]
        self.device = tensor.device
        self.name = f"a tensor on {self.device}"
        if self.device.type == "cuda" and self.library.version.cuda:
            self.stream = self.library.cuda.current_stream(self.device).cuda_stream
        elif self.device.type != "cpu":
            raise TypeError(f"meshweld runs on the CPU and on CUDA, not on {self.device}; use .cpu()")

    def adopt(self, value: Any) -> Any:
        if isinstance(value, self.library.Tensor):
            return value.resolve_neg()
        return self.library.as_tensor(numpy.asarray(value), device=self.device)  # PyTorch alone would narrow a list.

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.library.empty(shape, dtype=getattr(self.library, dtype), device=self.device)

    def counting(self, count: int) -> Any:
        return self.library.arange(count, dtype=self.library.int32, device=self.device)

    def convert(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.library, dtype))

    def copy(self, array: Any) -> Any:
        return array.clone(memory_format=self.library.contiguous_format)

    def overwrite(self, array: Any, values: Any) -> None:
        array.detach().copy_(values)

    def strides(self, array: Any) -> list[float]:
        return list(array.stride())

    def export(self, array: Any) -> object:
        return self.library.utils.dlpack.to_dlpack(array.detach())

    def to_numpy(self, array: Any) -> Any:
        return (array.float() if dtype_name(array) == "bfloat16" else array).detach().cpu().numpy()

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def on_device(self) -> AbstractContextManager[object]:
        return nullcontext() if self.stream is None else self.library.cuda.device(self.device)


class Allocations:
    """Makes the arrays that the native side asks for, which knows them by their addresses."""

    def __init__(self, kind: Numpy) -> None:
        self.kind = kind
        self.stream = kind.stream
        self.arrays: dict[int, Any] = {}

    def hold(self, array: Any) -> int:
        address = self.kind.address(array)
        self.arrays[address] = array
        return address

    def make(self, rows: int, components: int, scalar: int) -> int:
        """It has room for a row at least, since an empty array has no address of its own."""
        shape = (max(rows, 1),) if components <= 1 else (max(rows, 1), components)
        return self.hold(self.kind.empty(shape, SCALARS[scalar]))

    def copy_as(self, address: int, rows: int, scalar: int) -> int:
        source = self.arrays[address][:rows]
        copy = self.kind.empty(tuple(source.shape), SCALARS[scalar])
        self.kind.overwrite(copy, source)
        return self.hold(copy)

    def count_up(self, count: int) -> int:
        return self.hold(self.kind.counting(max(count, 1)))

    def rows_at(self, address: int, rows: int) -> Any:
        """A copy, where that frees much of the memory."""
        array = self.arrays[address]
        if rows == len(array):
            return array
        return array[:rows] if 8 * rows > 7 * len(array) else self.kind.copy(array[:rows])


@contextmanager
def allocations_of(kind: Numpy) -> Iterator[Allocations]:
    made = Allocations(kind)
    try:
        with kind.on_device():
            yield made
    finally:
        made.arrays.clear()  # A traceback would keep them alive.


def kind_of(value: Any) -> Numpy:
    """Neither library is imported here: a program that has one of its arrays has done so."""
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return Torch(value)
    if "cupy" in sys.modules and isinstance(value, sys.modules["cupy"].ndarray):
        return Cupy(value)
    if hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] != DLPACK_CPU:
        raise TypeError("on a GPU, meshweld takes PyTorch and CuPy arrays; their from_dlpack converts with no copy")
    return Numpy()


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def dtype_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def adopt(kind: Numpy, value: Any, name: str, dtypes: set[str] | None = None) -> Any:
    """Lists are converted. An array has to be of the vertices' kind and of an allowed type: none is narrowed."""
    if is_list(value):
        value = numpy.asarray(value, "float64" if dtypes == FLOATS else "int64" if len(value) == 0 else None)
    elif (own := kind_of(value).name) != kind.name:
        raise TypeError(f"{name} is {own}, but the vertices are {kind.name}")
    array = kind.adopt(value)
    if dtypes is not None and dtype_name(array) not in dtypes:
        raise TypeError(
            f"{name} must be {'float32 or float64' if dtypes == FLOATS else 'integers'}, not {dtype_name(array)}"
        )
    return array
