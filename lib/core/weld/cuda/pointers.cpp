#include "weld/cuda/pointers.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "rules/faces.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld::cuda {
namespace {

void require(bool holds, const std::string& name, const char* complaint) {
  if (!holds) fail(ErrorCode::invalid_argument, "{}{}", name, complaint);
}

cudaPointerAttributes attributes_of(const void* address) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address));
  return attributes;
}

/// Memory that a graph allocates is no memory at all until the graph runs, so the graph has to be asked.
bool is_allocated_by_capture(cudaStream_t stream, const std::byte* first, const std::byte* last) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph));
  if (status != cudaStreamCaptureStatusActive) return false;
  std::size_t count = 0;
  check(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count != 0) check(cudaGraphGetNodes(graph, nodes.data(), &count));
  return std::ranges::any_of(nodes, [&](cudaGraphNode_t node) {
    cudaGraphNodeType type{};
    check(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeMemAlloc) return false;
    cudaMemAllocNodeParams block{};
    check(cudaGraphMemAllocNodeGetParams(node, &block));
    const auto* begin = static_cast<const std::byte*>(block.dptr);
    return !std::less()(first, begin) && std::less()(last, begin + block.bytesize);
  });
}

void check_rows(const PointerChecks& checks, const Vertices& vertices) {
  checks.view(vertices.positions, "positions");
  for (std::size_t a = 0; a < vertices.attributes.size(); ++a)
    checks.view(vertices.attributes[a].values, message("attribute {}", a));
}

}  // namespace

void PointerChecks::view(const View& rows, const std::string& name) const {
  check_view(rows, name);
  if (rows.count == 0) return;
  const auto* first = static_cast<const std::byte*>(rows.data);
  const auto* last = first + (rows.count - 1) * rows.step() + rows.row_size() - 1;
  const cudaPointerAttributes memory = attributes_of(first);
  const bool known = memory.type != cudaMemoryTypeUnregistered;
  require((known && attributes_of(last).type == memory.type) || is_allocated_by_capture(stream, first, last), name,
          known ? " runs past the end of its device memory" : " is not device memory");
  require(memory.type != cudaMemoryTypeDevice || memory.device == current_device(), name,
          " is on another device than the current one");
  require(reinterpret_cast<std::uintptr_t>(rows.data) % size_of(rows.type) == 0, name, " is not aligned to its scalar");
  require(rows.step() % size_of(rows.type) == 0, name, ": the stride is not a whole number of scalars");
}

void PointerChecks::weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) const {
  check_weld(vertices, options);
  const u64 count = vertices.positions.count;
  check_rows(*this, vertices);
  array(out.remap, count, "remap");
  if (vertices.labels != nullptr) array(vertices.labels, count, "labels");
  if (out.sources != nullptr) array(out.sources, count, "sources");
  if (out.anchors != nullptr) array(out.anchors, count, "anchors");
}

void PointerChecks::gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride) const {
  view(from, "the source");
  array(rows.data(), rows.size(), "rows");
  view({to, rows.size(), from.type, from.components, to_stride}, "the destination");
}

void PointerChecks::reindex(const View& indices, std::span<const u32> remap, void* to) const {
  check_reindex(indices, remap, to);
  view(indices, "indices");
  array(remap.data(), remap.size(), "remap");
  view({to, indices.count, indices.type, indices.components}, "the destination");
}

void PointerChecks::apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out) const {
  check_apply_weld(vertices, weld, out);
  check_rows(*this, vertices);
  view(view_of(weld.sources), "sources");
  view(view_of(weld.anchors), "anchors");
  const auto destination = [&](const Destination& to, const View& from) {
    if (to.data != nullptr)
      view({to.data, weld.sources.size(), from.type, from.components, to.stride}, "a destination");
  };
  destination(out.positions, vertices.positions);
  for (std::size_t a = 0; a < out.attributes.size(); ++a) destination(out.attributes[a], vertices.attributes[a].values);
}

void PointerChecks::weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options) const {
  check_weld_effects(vertices, weld, options);
  check_rows(*this, vertices);
  view(view_of(weld.remap), "remap");
  view(view_of(weld.sources), "sources");
  view(view_of(weld.anchors), "anchors");
}

void PointerChecks::find_used(std::span<const View> indices, u64 vertex_count, const u32* remap,
                              const u32* kept) const {
  check_find_used(indices, vertex_count, remap, kept);
  for (const View& rows : indices) view(rows, "indices");
  array(remap, vertex_count, "remap");
  array(kept, vertex_count, "kept");
}

void PointerChecks::clean_faces(const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options) const {
  check_clean_faces(faces, out, options);
  const View& indices = faces.indices;
  view(indices, "indices");
  view(view_of(faces.offsets), "offsets");
  view(view_of(options.clusters), "clusters");
  if (faces.remap) view(view_of(*faces.remap), "remap");
  view({out.indices, indices.count, indices.type, indices.components}, "the destination");
  if (out.offsets != nullptr) array(out.offsets, count_faces(faces) + 1, "the new offsets");
  if (out.face_sources != nullptr) array(out.face_sources, count_faces(faces), "face_sources");
  if (out.corner_sources != nullptr) array(out.corner_sources, indices.count * indices.components, "corner_sources");
}

void PointerChecks::face_arrays(const FaceView& faces) const {
  view(view_of(faces.indices), "indices");
  view(view_of(faces.offsets), "offsets");
}

void PointerChecks::find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out,
                                 const NormalOptions& options) const {
  check_find_normals(positions, faces, out, options);
  view(positions, "positions");
  face_arrays(faces);
  view(view_of(options.clusters), "clusters");
  view(view_of(options.groups), "groups");
  const u64 room = positions.count + faces.indices.size();
  array(out.indices, faces.indices.size(), "the new indices");
  array(out.normals, 3 * room, "normals");
  array(out.sources, room, "sources");
}

}  // namespace meshweld::cuda
