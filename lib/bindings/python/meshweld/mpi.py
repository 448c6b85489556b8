"""Welding across the ranks of an mpi4py program. Each call is collective, and an error on one rank is raised on all."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy
from numpy.typing import NDArray

from . import _core
from ._arrays import HOST, adopt_vertices, flatten, host_column, on_host
from ._options import native_options, takes
from ._tables import RankOptions
from ._weld import Bounds

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["GlobalWeld", "bounds", "weld"]

Result = TypeVar("Result")

# MPI counts in `int`, so a larger message goes in several chunks.
_LARGEST_CHUNK = 1 << 30


@dataclass(frozen=True, eq=False, kw_only=True)
class GlobalWeld:
    """The numbering that one weld of all ranks' vertices, in rank order, would give."""

    ids: NDArray[numpy.int64]
    """For each of this rank's vertices, the new vertex."""
    owned: NDArray[numpy.bool_]
    """Whether each is the first of all that have its id."""
    count: int
    """Of the new vertices of all ranks."""
    first_ids: tuple[int, ...]
    """Rank r owns the ids from first_ids[r] up to first_ids[r + 1]."""
    largest_move: float
    bytes_sent: int


class _Transport:
    """What the library needs of a communicator."""

    def __init__(self, comm: Any) -> None:
        self.comm = comm
        self.rank: int = comm.Get_rank()
        self.size: int = comm.Get_size()

    def swap_words(self, words: memoryview) -> None:
        self.comm.Alltoall(bytes(words), words)

    def swap_messages(self, sent: list[memoryview], received: list[memoryview]) -> None:
        requests = [
            start(message[at : at + _LARGEST_CHUNK], rank, 0)
            for start, messages in ((self.comm.Irecv, received), (self.comm.Isend, sent))
            for rank, message in enumerate(messages)
            for at in range(0, len(message), _LARGEST_CHUNK)
        ]
        for request in requests:
            request.Wait()

    def together(self, work: Callable[[], Result]) -> Result:
        """Runs work that involves no other rank. If it raises on any, the lowest one's error is raised on all."""
        failure = None
        try:
            result = work()
        except Exception as error:
            failure = error
        for rank, heard in enumerate(self.comm.allgather(failure)):
            if heard is not None:
                raise failure if rank == self.rank and failure is not None else heard
        return result


@contextmanager
def _transport_over(comm: Any) -> Iterator[_Transport]:
    own = comm.Dup()
    try:
        yield _Transport(own)
    finally:
        own.Free()


def _rows_of(vertices: Any) -> tuple[Any, tuple[int, ...]]:
    """A row for each vertex, and the shape in which they came."""
    given = adopt_vertices(HOST, on_host(vertices))
    leading = tuple(given.shape[:-1])
    return HOST.packed(flatten(given, leading, "vertices")), leading


@takes(RankOptions)
def weld(
    comm: Any, vertices: Any, *, attributes: Mapping[str, Any] | None = None, **options: Unpack[RankOptions]
) -> GlobalWeld:
    """Each rank passes its own vertices, or an empty array, and the same tolerance: a distance or a percentage.

    The results have the shape of `vertices` without its last axis, so the ids of a soup are its faces.
    """

    def read_arguments() -> tuple[Any, tuple[int, ...], list[tuple[str, Any]], dict[str, object]]:
        positions, leading = _rows_of(vertices)
        columns = [(name, host_column(values, leading, name)) for name, values in (attributes or {}).items()]
        return positions, leading, columns, native_options(options, RankOptions)

    with _transport_over(comm) as transport:
        positions, leading, columns, native = transport.together(read_arguments)
        ids, owned, first_ids, largest_move, bytes_sent = _core.weld_across(transport, positions, columns, native)
    return GlobalWeld(
        ids=ids.view(numpy.int64).reshape(leading),
        owned=owned.view(numpy.bool_).reshape(leading),
        count=first_ids[-1],
        first_ids=tuple(first_ids),
        largest_move=largest_move,
        bytes_sent=bytes_sent,
    )


def bounds(comm: Any, vertices: Any) -> Bounds:
    """The box of all ranks' vertices, which count in rank order. It has three axes, with z = 0 for 2D positions."""
    with _transport_over(comm) as transport:
        positions, _ = transport.together(lambda: _rows_of(vertices))
        low, high, centroid, low_index, high_index, count = _core.bounds_across(transport, positions)
    return Bounds(
        min=tuple(low),
        max=tuple(high),
        centroid=tuple(centroid),
        min_index=tuple(low_index),
        max_index=tuple(high_index),
        count=count,
    )
