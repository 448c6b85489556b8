#include "jobs/in_parts/clean_up.hpp"

#include <algorithm>

#include "blocks/leaders.hpp"
#include "blocks/query.hpp"
#include "jobs/in_parts/part_starts.hpp"
#include "jobs/weld_advice.hpp"
#include "mesh/columns.hpp"
#include "system/digest.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld::io {
namespace {

using blocks::Loaded;
using blocks::PerBlock;

/// Writes numbers of 32 bits that are equal where these are.
void narrow_numbers(std::span<const u64> wide, Array<u32>& narrow) {
  if (wide.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(wide);
  if (highest - lowest < max_vertices) {
    parallel_for(wide.size(),
                 [=, base = lowest, to = narrow.data()](u64 k) { to[k] = static_cast<u32>(wide[k] - base); });
    return;
  }
  Array<double> points(2 * wide.size(), 0.0);
  for (u64 k = 0; k < wide.size(); ++k) points[2 * k] = static_cast<double>(wide[k]);
  weld_into({view_of(points, 2)}, WeldBuffers{narrow.data()}, {.execution = on_this_cpu()});
}

void replace_faces(BlockMesh& mesh, u32 block, CleanFaces made) {
  Elements faces = mesh.faces[block].load();
  for (Column& column : faces.attributes) column = take_rows(column, made.face_sources);
  faces.indices.resize(made.corner_sources.size());
  faces.offsets = std::move(made.offsets);
  mesh.faces[block] = KeptFaces(mesh.blocks, std::move(faces));

  const auto follow = [&](blocks::Kept<u64>& of_corner) {
    const Loaded<u64> old = of_corner.take();
    Array<u64> numbers(made.corner_sources.size());
    parallel_for(numbers.size(), [&](u64 corner) { numbers[corner] = old[made.corner_sources[corner]]; });
    of_corner = mesh.blocks.keep(std::move(numbers));
  };
  follow(mesh.corners[block]);
  for (CornerPool& pool : mesh.pools) follow(pool.rows[block]);
}

/// `clean(block)` gives a block's new faces, or nothing if they stay as they are.
template <class Clean>
u64 replace_all_faces(BlockMesh& mesh, const Clean& clean) {
  const u64 before = mesh.face_starts.total();
  PartStarts part_starts(mesh.outline.parts, &Part::first_face, mesh.face_starts);
  mesh.face_starts = blocks::Starts(mesh.blocks.map([&](u32 block) {
    if (std::optional<CleanFaces> made = clean(block)) {
      part_starts.note<u64>(block, made->face_sources);
      replace_faces(mesh, block, std::move(*made));
    }
    return mesh.faces[block].size();
  }));
  part_starts.finish(mesh.blocks, mesh.face_starts);
  return before - mesh.face_starts.total();
}

/// Three numbers that a double holds exactly: a triangle's vertices, or for any other face, 106 bits of a digest.
std::array<double, 3> key_of_face(std::span<const u64> corners, std::vector<u64>& turned) {
  const auto first = corners.begin() + static_cast<std::ptrdiff_t>(least_rotation(corners));
  turned.resize(corners.size());
  std::rotate_copy(corners.begin(), first, corners.end(), turned.begin());
  if (turned.size() == 3)
    return {static_cast<double>(turned[0]), static_cast<double>(turned[1]), static_cast<double>(turned[2])};
  constexpr int spare_bits = 64 - std::numeric_limits<double>::digits;
  const Digest digest = digest_of({reinterpret_cast<const char*>(turned.data()), turned.size() * sizeof(u64)});
  return {-1, static_cast<double>(digest.high >> spare_bits), static_cast<double>(digest.low >> spare_bits)};
}

}  // namespace

u64 drop_degenerate_faces(BlockMesh& mesh, PerBlock<u64> clusters) {
  return replace_all_faces(mesh, [&](u32 block) -> std::optional<CleanFaces> {
    Elements faces = mesh.faces[block].load_without_attributes();
    narrow_numbers(clusters[block].take(), faces.indices);
    if (!needs_cleaning(faces.view(), {})) return std::nullopt;
    return clean_faces(faces.view(), {.trace_corners = true});
  });
}

u64 count_flat_faces(const BlockMesh& mesh) {
  const blocks::RowTable positions = packed_positions(mesh);
  const PerBlock<std::byte> of_corners =
      mesh.is_soup ? positions.rows : look_up_rows(mesh.blocks, positions, mesh.corners);
  return mesh.blocks.sum([&](u32 block) {
    Mesh soup{.positions = mesh.outline.positions, .faces = mesh.faces[block].load_without_attributes()};
    soup.positions.data = of_corners[block].copy();
    soup.faces.indices = counting(soup.faces.indices.size());
    return count_flat_faces(soup);
  });
}

u64 drop_duplicate_faces(BlockMesh& mesh) {
  using Key = std::array<double, 3>;
  PerBlock<std::byte> keys = blocks::arrays_as<std::byte>(mesh.blocks.keep_each([&](u32 block) {
    const Elements faces = mesh.faces[block].load_without_attributes();
    const FaceView view = faces.view();
    const Loaded<u64> corners = mesh.corners[block].load();
    Array<Key> own(view.size());
    std::vector<u64> turned;
    for (u64 f = 0; f < own.size(); ++f) own[f] = key_of_face(corners.subspan(view.start(f), view[f].size()), turned);
    return own;
  }));
  PerBlock<u64> firsts =
      find_firsts(mesh.blocks, {{std::move(keys), mesh.face_starts, sizeof(Key)}, {Scalar::float64}}, on_this_cpu());

  return replace_all_faces(mesh, [&](u32 block) -> std::optional<CleanFaces> {
    const Loaded<u64> first_of_face = firsts[block].take();
    const Elements faces = mesh.faces[block].load_without_attributes();
    const FaceView view = faces.view();
    CleanFaces made;
    if (!faces.offsets.empty()) made.offsets = {0};
    for (u64 f = 0; f < view.size(); ++f) {
      if (first_of_face[f] != mesh.face_starts[block] + f) continue;
      made.face_sources.push_back(f);
      for (u64 corner = view.start(f); corner < view.start(f + 1); ++corner) made.corner_sources.push_back(corner);
      if (!faces.offsets.empty()) made.offsets.push_back(made.corner_sources.size());
    }
    if (made.face_sources.size() == view.size()) return std::nullopt;
    return made;
  });
}

u64 drop_unused_vertices(BlockMesh& mesh, PerBlock<u64>& remap) {
  const blocks::Blocks& blocks = mesh.blocks;
  const blocks::Starts old_starts = mesh.vertices.starts;
  PerBlock<u64> marks = scatter_numbers(blocks, old_starts, mesh.corners, mesh.corners);
  const PerBlock<u32> used = blocks.keep_each([&](u32 block) {
    const Loaded<u64> own = marks[block].take();
    Array<u32> rows;
    for (u32 row = 0; row < own.size(); ++row) {
      if (own[row] != blocks::no_row) rows.push_back(row);
    }
    return rows;
  });
  keep_vertices(mesh, std::move(mesh.vertices), used);
  const u64 dropped = old_starts.total() - mesh.vertices.starts.total();
  if (dropped == 0) return 0;

  const PerBlock<u64> new_numbers = blocks.keep_each([&](u32 block) {
    Array<u64> numbers(old_starts.count(block), blocks::no_row);
    u64 next = mesh.vertices.starts[block];
    for (const u32 row : used[block].load()) numbers[row] = next++;
    return numbers;
  });
  mesh.corners = look_up_numbers(blocks, new_numbers, old_starts, mesh.corners);
  if (!remap.empty()) remap = look_up_numbers(blocks, new_numbers, old_starts, remap);
  return dropped;
}

void keep_vertices(BlockMesh& mesh, blocks::RowTable old, const PerBlock<u32>& kept) {
  PartStarts part_starts(mesh.outline.parts, &Part::first_vertex, old.starts);
  PerBlock<std::byte> rows = mesh.blocks.keep_each([&](u32 block) {
    const Loaded<u32> own = kept[block].load();
    part_starts.note<u32>(block, own);
    const blocks::Kept<std::byte> all = std::exchange(old.rows[block], {});
    return own.empty() ? blocks::RawBytes() : blocks::pick_rows(all.load(), old.row_size, own);
  });
  mesh.vertices = make_table(mesh.blocks, std::move(rows), old.row_size);
  part_starts.finish(mesh.blocks, mesh.vertices.starts);
}

}  // namespace meshweld::io
