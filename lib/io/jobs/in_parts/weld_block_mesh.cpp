#include "blocks/query.hpp"
#include "blocks/weld.hpp"
#include "jobs/in_parts/clean_up.hpp"
#include "jobs/in_parts/outline.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "ops/plan.hpp"
#include "ops/weld_mesh.hpp"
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

/// A writer sees only the outline, from which it could not tell.
void note_that_numbers_hold(Mesh& outline) {
  edit_origin(outline, [](Origin& origin) { origin.numbered_statements.clear(); });
}

/// Carries out the steps of a plan on a mesh in blocks.
class BlockMeshWeld {
 public:
  BlockMeshWeld(BlockMesh& mesh, const FileWeldOptions& job, MeshWeldReport& report)
      : mesh_(mesh),
        options_(job.mesh),
        wants_remap_(!job.remap.empty()),
        report_(report),
        old_starts_(mesh.vertices.starts),
        one_vertex_{mesh.outline.positions, mesh.outline.attributes, mesh.outline.faces} {
    add_stand_in_vertex(one_vertex_);
  }

  void carry_out(Step step) {
    switch (step) {
      case Step::reframe:          // `join_slices` has done it, block by block.
      case Step::normals: return;  // They can only be dropped, which `read_slices` has done.
      case Step::search: return search();
      case Step::merge: return merge();
      case Step::clean_faces: return clean_faces();
      case Step::merge_corner_values: return merge_pools();
      case Step::drop_unused: report_.unused_vertices = drop_unused_vertices(mesh_, remap_); return;
      default: refuse_step(step, "in parts");
    }
  }

  blocks::PerBlock<u64> take_remap() { return std::move(remap_); }

 private:
  void search() {
    const AttributeKey key(one_vertex_, options_);
    const WeldOptions how{.tolerance = tolerance_for(mesh_, options_),
                          .execution = without_handler(options_.weld.execution)};
    weld_ = weld_blocks(mesh_.blocks, {std::move(mesh_.vertices), layout_of(one_vertex_, key)}, how);
    report_.tolerance = how.tolerance;
    report_.largest_move = weld_.effects.largest_move;
    report_.kept_apart = weld_.effects.kept_apart;
    report_.kept_apart_by = key.column_names(weld_.effects.kept_apart_by);
  }

  void merge() {
    keep_vertices(mesh_, std::move(weld_.moved), weld_.numbering.sources);
    const auto at_corners = [&](const blocks::PerBlock<u64>& of_old_vertex) {
      return mesh_.is_soup ? of_old_vertex : look_up_numbers(mesh_.blocks, of_old_vertex, old_starts_, mesh_.corners);
    };
    if (!weld_.clusters.empty() && !options_.keep_degenerate && !is_deformable(one_vertex_, options_))
      clusters_ = at_corners(weld_.clusters);
    mesh_.corners = at_corners(weld_.numbering.remap);
    mesh_.is_soup = false;
    if (wants_remap_) remap_ = std::move(weld_.numbering.remap);
    weld_ = {};
  }

  void clean_faces() {
    if (!options_.keep_degenerate)
      report_.degenerate_faces = drop_degenerate_faces(mesh_, clusters_.empty() ? mesh_.corners : std::move(clusters_));
    if (options_.drop_duplicate_faces) report_.duplicate_faces = drop_duplicate_faces(mesh_);
  }

  void merge_pools() {
    for (std::size_t k = 0; k < mesh_.pools.size(); ++k) {
      if (mesh_.pools[k].is_indexed) merge_pool(mesh_, mesh_.outline.faces.corner_attributes[k].values, mesh_.pools[k]);
    }
  }

  BlockMesh& mesh_;
  const MeshWeldOptions& options_;
  bool wants_remap_;
  MeshWeldReport& report_;
  blocks::Starts old_starts_;
  Mesh one_vertex_;  ///< With the mesh's columns.
  blocks::BlockWeld weld_;
  blocks::PerBlock<u64> clusters_;  ///< For each corner, if attributes keep vertices at one position apart.
  blocks::PerBlock<u64> remap_;
};

}  // namespace

blocks::PerBlock<u64> weld_block_mesh(BlockMesh& mesh, const FileWeldOptions& job, FileReport& report) {
  const std::vector<u64> old_counts = row_counts(mesh);
  report.vertices.before = mesh.vertices.starts.total();
  report.faces.before = mesh.face_starts.total();

  BlockMeshWeld weld(mesh, job, report.weld);
  Plan(job.mesh).run([&](Step step) { weld.carry_out(step); });

  const bool keeps_normals = job.mesh.normals.kind == Normals::Kind::keep;
  if (report.inputs.size() == 1 && keeps_normals && row_counts(mesh) == old_counts && report.weld.largest_move == 0)
    note_that_numbers_hold(mesh.outline);
  report.vertices.after = mesh.vertices.starts.total();
  report.faces.after = mesh.face_starts.total();
  report.bounds = bounds_of_blocks(mesh.blocks, mesh.positions(), on_this_cpu());
  return weld.take_remap();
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
