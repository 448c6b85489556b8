#include "blocks/query.hpp"
#include "blocks/weld.hpp"
#include "jobs/in_parts/clean_up.hpp"
#include "jobs/in_parts/outline.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "ops/merge_vertices.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

/// Where in a row the key's attributes lie. It points into a mesh of one vertex.
blocks::VertexLayout layout_of(const Mesh& mesh, const AttributeKey& key) {
  blocks::VertexLayout layout{mesh.positions.type, mesh.positions.components};
  for (const Attribute& attribute : key.attributes()) {
    u64 offset = layout.position_size();
    for (const Column& column : mesh.attributes) {
      const auto inside = reinterpret_cast<std::uintptr_t>(attribute.values.data) -
                          reinterpret_cast<std::uintptr_t>(column.data.data());
      if (inside < column.data.size()) layout.fields.push_back({offset + inside, attribute});
      offset += column.data.size();
    }
  }
  return layout;
}

double tolerance_for(const BlockMesh& mesh, const MeshWeldOptions& options) {
  if (options.tolerance.is_exact()) return options.weld.tolerance;
  Bounds box;
  if (options.tolerance.kind() == Tolerance::Kind::percent)
    box = bounds_of_blocks(mesh.blocks, mesh.positions(), on_this_cpu());
  const std::array corners{box.min, box.max};
  return options.tolerance.distance_for(view_of(corners));
}

/// All that statements in the file may count.
std::vector<u64> row_counts(const BlockMesh& mesh) {
  std::vector<u64> counts{mesh.vertices.starts.total(), mesh.face_starts.total()};
  for (const CornerPool& pool : mesh.pools) counts.push_back(pool.values.starts.total());
  return counts;
}

/// A writer sees only a window, from which it could not tell.
void note_that_numbers_hold(Mesh& outline) {
  auto origin = std::make_shared<Origin>(origin_of(outline));
  origin->numbered_statements.clear();
  outline.origin = std::move(origin);
}

}  // namespace

blocks::PerBlock<u64> weld_block_mesh(BlockMesh& mesh, const FileWeldOptions& job, FileReport& report) {
  const MeshWeldOptions& options = job.mesh;
  const blocks::Blocks& blocks = mesh.blocks;
  const blocks::Starts old_starts = mesh.vertices.starts;
  const std::vector<u64> old_counts = row_counts(mesh);
  report.vertices.before = old_starts.total();
  report.faces.before = mesh.face_starts.total();

  Mesh one_vertex{mesh.outline.positions, mesh.outline.attributes, mesh.outline.faces};
  add_stand_in_vertex(one_vertex);
  const AttributeKey key(one_vertex, options);
  const WeldOptions how{.tolerance = tolerance_for(mesh, options),
                        .execution = without_handler(options.weld.execution)};
  blocks::BlockWeld weld = weld_blocks(blocks, {std::move(mesh.vertices), layout_of(one_vertex, key)}, how);
  keep_vertices(mesh, std::move(weld.moved), weld.numbering.sources);
  report.weld.tolerance = how.tolerance;
  report.weld.largest_move = weld.effects.largest_move;
  report.weld.kept_apart = weld.effects.kept_apart;
  report.weld.kept_apart_by = key.column_names(weld.effects.kept_apart_by);

  const auto at_corners = [&](const blocks::PerBlock<u64>& of_old_vertex) {
    return mesh.is_soup ? of_old_vertex : look_up_numbers(blocks, of_old_vertex, old_starts, mesh.corners);
  };
  const bool goes_by_clusters =
      !weld.clusters.empty() && !options.keep_degenerate && !is_deformable(one_vertex, options);
  blocks::PerBlock<u64> clusters = goes_by_clusters ? at_corners(weld.clusters) : blocks::PerBlock<u64>();
  mesh.corners = at_corners(weld.numbering.remap);
  mesh.is_soup = false;
  blocks::PerBlock<u64> remap = job.remap.empty() ? blocks::PerBlock<u64>() : std::move(weld.numbering.remap);
  weld = {};

  if (!options.keep_degenerate)
    report.weld.degenerate_faces = drop_degenerate_faces(mesh, goes_by_clusters ? std::move(clusters) : mesh.corners);
  if (options.drop_duplicate_faces) report.weld.duplicate_faces = drop_duplicate_faces(mesh);
  for (std::size_t k = 0; k < mesh.pools.size(); ++k) {
    if (mesh.pools[k].is_indexed) merge_pool(mesh, mesh.outline.faces.corner_attributes[k].values, mesh.pools[k]);
  }
  if (options.drop_unused) report.weld.unused_vertices = drop_unused_vertices(mesh, remap);

  if (report.inputs.size() == 1 && row_counts(mesh) == old_counts && report.weld.largest_move == 0)
    note_that_numbers_hold(mesh.outline);

  report.vertices.after = mesh.vertices.starts.total();
  report.faces.after = mesh.face_starts.total();
  report.bounds = bounds_of_blocks(blocks, mesh.positions(), on_this_cpu());
  return remap;
}

void merge_pool(const BlockMesh& mesh, const Column& shape, CornerPool& pool) {
  if (shape.type < Scalar::float32 || shape.components < 2 || mesh.corner_total() == 0) return;
  const blocks::Blocks& blocks = mesh.blocks;
  const blocks::Starts old_starts = pool.values.starts;
  // No format that works in parts has corner values of over three components, so they pass for positions.
  blocks::BlockWeld weld =
      weld_blocks(blocks, {pool.values, {shape.type, shape.components}}, {.execution = on_this_cpu()});
  if (weld.numbering.starts.total() == old_starts.total()) return;
  pool.values.rows = blocks.keep_each([&](u32 block) {
    return blocks::pick_rows(pool.values.rows[block].load(), pool.values.row_size,
                             weld.numbering.sources[block].load());
  });
  pool.values.starts = weld.numbering.starts;
  pool.rows = look_up_numbers(blocks, weld.numbering.remap, old_starts, pool.rows);
}

blocks::RowTable packed_positions(const BlockMesh& mesh) {
  if (mesh.outline.attributes.empty()) return mesh.vertices;
  const blocks::VertexTable table = mesh.positions();
  const auto pack = [&](u32 block) {
    const blocks::Loaded<std::byte> rows = table.rows[block].load();
    return blocks::interleave_rows(std::array{table.positions_in(rows)});
  };
  return {mesh.blocks.keep_each(pack), table.starts, table.layout.position_size()};
}

}  // namespace meshweld::io
