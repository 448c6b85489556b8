#include "cuda/pointers.hpp"

#include "core/arguments.hpp"
#include "cuda/runtime.hpp"

namespace meshweld::cuda {
namespace {

void require(bool holds, const std::string& name, const char* complaint) {
  if (!holds) throw Error(ErrorCode::invalid_argument, name + complaint);
}

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  return attributes;
}

}  // namespace

void check_device_view(const View& view, const std::string& name) {
  check_view(view, name);
  if (view.count == 0) return;
  const cudaPointerAttributes first = attributes_of(view.data);
  require(first.type != cudaMemoryTypeUnregistered, name, " is not device memory");
  require(first.type != cudaMemoryTypeDevice || first.device == current_device(), name,
          " is on another device than the current one");
  const auto* last = static_cast<const std::byte*>(view.data) + (view.count - 1) * view.step() + view.row_size() - 1;
  require(attributes_of(last).type == first.type, name, " runs past the end of its device memory");
  require(reinterpret_cast<std::uintptr_t>(view.data) % size_of(view.type) == 0, name, " is not aligned to its scalar");
  require(view.step() % size_of(view.type) == 0, name, ": the stride is not a whole number of scalars");
}

void check_device_weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  check_weld(vertices, options);
  const u64 count = vertices.positions.count;
  check_device_view(vertices.positions, "positions");
  for (std::size_t a = 0; a < vertices.attributes.size(); ++a) {
    check_device_view(vertices.attributes[a].values, "attribute " + std::to_string(a));
  }
  check_device_array(out.remap, count, "remap");
  if (vertices.labels != nullptr) check_device_array(vertices.labels, count, "labels");
  if (out.sources != nullptr) check_device_array(out.sources, count, "sources");
  if (out.anchors != nullptr) check_device_array(out.anchors, count, "anchors");
}

void check_device_gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride) {
  check_device_view(from, "the source");
  check_device_array(rows.data(), rows.size(), "rows");
  check_device_view({to, rows.size(), from.type, from.components, to_stride}, "the destination");
}

void check_device_reindex(const View& indices, std::span<const u32> remap, void* to) {
  check_reindex(indices, remap, to);
  check_device_view(indices, "indices");
  check_device_array(remap.data(), remap.size(), "remap");
  check_device_view({to, indices.count, indices.type, indices.components}, "the destination");
}

}  // namespace meshweld::cuda
