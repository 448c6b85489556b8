// The public calls on device memory that never allocate on it or wait.
#include <algorithm>

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/pointers.hpp"

namespace meshweld::cuda {
namespace {

/// Room to align the scratch memory, and for a need that rounding lets dip as the count grows.
constexpr u64 slack = 16 * device_alignment;

u64 stream_list_bytes(std::size_t attributes) { return aligned_size((attributes + 1) * sizeof(meshweld::Stream)); }

std::byte* aligned_scratch(const Scratch& scratch, u64 needed, Stream stream) {
  if (scratch.bytes < needed + device_alignment) {
    fail(ErrorCode::invalid_argument, "the scratch memory has {} bytes, but the size query gives {}", scratch.bytes,
         needed + slack);
  }
  PointerChecks{stream}.array(static_cast<const u8*>(scratch.data), scratch.bytes, "the scratch memory");
  return static_cast<std::byte*>(scratch.data) + -reinterpret_cast<std::uintptr_t>(scratch.data) % device_alignment;
}

/// One exact weld. The scratch memory holds the list of streams, and then the tables.
struct AsyncWeld {
  const Vertices& vertices;
  const WeldBuffers& out;
  u32* found;
  meshweld::Stream* list;
  std::byte* tables;
  cudaStream_t stream;
  u32 listed = 0;

  [[nodiscard]] u32 size() const { return static_cast<u32>(vertices.positions.count); }

  /// A graph would copy from host memory again at every launch, so the description travels as a kernel's argument.
  void add_to_key(const View& values) { store_stream(stream_of(values), list + listed++, stream); }

  void weld(u32* sources) const {
    const auto as = [&]<class T>(T /*zero*/) {
      hash_weld(Key<T>{points_of<T>(vertices.positions), {list, listed}}, size(), out.remap, sources, found, tables,
                stream);
    };
    if (vertices.positions.type == Scalar::float32) {
      as(float{});
    } else {
      as(double{});
    }
  }

  void look_up(const u32* values, const u32* rows, const u32* count, void* to) const {
    gather_rows(view_of(values, size(), 1), {rows, size(), count}, to, sizeof(u32), nullptr, stream);
  }

  void copy(u32* to, const void* from) const {
    check(cudaMemcpyAsync(to, from, size() * sizeof(u32), cudaMemcpyDeviceToDevice, stream));
  }

  void run() {
    if (vertices.labels != nullptr) add_to_key(view_of(vertices.labels, size(), 1));
    const auto compared = [](const Attribute& a) { return a.match != Match::ignore; };
    const bool splits = std::ranges::any_of(vertices.attributes, compared);
    if (splits && out.anchors != nullptr) {  // For now `anchors` gets the anchor of every old vertex.
      weld(out.sources);
      look_up(out.sources, out.remap, nullptr, out.anchors);
    }
    for (const Attribute& a : vertices.attributes) {
      if (compared(a)) add_to_key(a.values);
    }
    weld(out.sources);
    if (out.anchors == nullptr) return;
    if (splits) look_up(out.anchors, out.sources, found, tables);
    copy(out.anchors, splits ? static_cast<const void*>(tables) : out.sources);
  }
};

}  // namespace

std::size_t weld_scratch_bytes(u64 vertices, std::size_t attributes) {
  check_vertex_count(vertices);
  return stream_list_bytes(attributes) + hash_weld_scratch(vertices) + slack;
}

void weld_async(const Vertices& vertices, const WeldBuffers& out, u32* count, const Scratch& scratch, Stream stream) {
  PointerChecks{stream}.weld(vertices, out, {});
  PointerChecks{stream}.array(count, 1, "count");
  if (std::ranges::any_of(vertices.attributes, [](const Attribute& a) {
        return a.match == Match::angle || (a.match == Match::distance && a.tolerance != 0);
      })) {
    throw Error(ErrorCode::invalid_argument, "weld_async is exact; a tolerance or an angle needs weld_into");
  }
  if (out.anchors != nullptr && out.sources == nullptr)
    throw Error(ErrorCode::invalid_argument, "weld_async needs sources to give anchors");
  if (vertices.positions.count == 0) return check(cudaMemsetAsync(count, 0, sizeof(u32), stream));
  const std::size_t attributes = vertices.attributes.size();
  std::byte* room = aligned_scratch(scratch, weld_scratch_bytes(vertices.positions.count, attributes) - slack, stream);
  AsyncWeld{vertices, out, count, reinterpret_cast<meshweld::Stream*>(room), room + stream_list_bytes(attributes),
            stream}
      .run();
}

void gather_async(const View& from, std::span<const u32> rows, const u32* count, void* to, std::size_t to_stride,
                  Stream stream) {
  PointerChecks{stream}.gather(from, rows, to, to_stride);
  if (count != nullptr) PointerChecks{stream}.array(count, 1, "count");
  gather_rows(from, {rows.data(), rows.size(), count}, to, to_stride != 0 ? to_stride : from.row_size(), nullptr,
              stream);
}

void reindex_async(const View& indices, std::span<const u32> remap, void* to, u64* first_bad, Stream stream) {
  PointerChecks{stream}.reindex(indices, remap, to);
  if (first_bad != nullptr) PointerChecks{stream}.array(first_bad, 1, "first_bad");
  replace_indices(indices, remap, to, first_bad, stream);
}

std::size_t bounds_scratch_bytes(u64 positions) {
  check_vertex_count(positions);
  return bounds_scratch({nullptr, 1, positions}) + slack;
}

void bounds_async(const View& positions, Bounds* out, const Scratch& scratch, Stream stream) {
  check_positions(positions);
  PointerChecks{stream}.view(positions, "positions");
  PointerChecks{stream}.array(reinterpret_cast<const u64*>(out), sizeof(Bounds) / sizeof(u64), "the result");
  const BoundsPlan plan{nullptr, 1, positions.count};
  find_bounds(positions, plan, out, aligned_scratch(scratch, bounds_scratch(plan), stream), stream);
}

}  // namespace meshweld::cuda
