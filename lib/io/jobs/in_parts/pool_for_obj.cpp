#include <numeric>

#include "blocks/query.hpp"
#include "formats/ply/ply.hpp"
#include "jobs/in_parts/fitting.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {
namespace {

Mesh vertices_of_block(const BlockMesh& mesh, u32 block) {
  Mesh own{mesh.outline.positions, mesh.outline.attributes};
  set_vertices(own, mesh.vertices.rows[block].load());
  return own;
}

/// The values of the corners that are left, each with a row of its own.
CornerPool spelled_out(const BlockMesh& mesh, const CornerPool& pool) {
  CornerPool own{make_table(mesh.blocks, look_up_rows(mesh.blocks, pool.values, pool.rows), pool.values.row_size), {}};
  own.rows = mesh.blocks.keep_each([&](u32 block) {
    Array<u64> rows(own.values.starts.count(block));
    std::iota(rows.begin(), rows.end(), own.values.starts[block]);
    return rows;
  });
  return own;
}

ObjPools::Pool take_obj_pool(BlockMesh& mesh, Usage usage, const std::string& name) {
  Mesh columns{mesh.outline.positions, mesh.outline.attributes};
  const std::optional<Column> of_vertices = take_pooled_attribute(columns, usage);
  auto of_corners = take_pool(mesh, usage);
  if (of_vertices && of_corners)
    refuse_in_parts(name, message("inputs with {} on vertices and others with it on corners", customary_name(usage)));
  if (!of_vertices && !of_corners) return {};

  if (of_corners) {
    ObjPools::Pool pool{std::move(of_corners->first), std::move(of_corners->second)};
    if (pool.values.is_indexed) return pool;
    pool.values = spelled_out(mesh, pool.values);
    merge_pool(mesh, pool.shape, pool.values);
    return pool;
  }

  const auto values_of = [&](u32 block) {
    Mesh own = vertices_of_block(mesh, block);
    return std::move(take_pooled_attribute(own, usage)->data);
  };
  const blocks::RowTable values{mesh.blocks.keep_each(values_of), mesh.vertices.starts, of_vertices->view().row_size()};
  ObjPools::Pool pool{*of_vertices, {values, mesh.corners}, true};
  if (comes_from(mesh.outline, ply_codec.traits)) merge_pool(mesh, pool.shape, pool.values);
  return pool;
}

/// Whether some face uses a vertex that a later part defines.
bool refers_forward(const BlockMesh& mesh) {
  const std::vector<Part>& parts = mesh.outline.parts;
  if (parts.size() < 2) return false;
  const auto in_block = [&](u32 block) {
    const Elements faces = mesh.faces[block].load_without_attributes();
    const blocks::Loaded<u64> corners = mesh.corners[block].load();
    const Range own{mesh.face_starts[block], mesh.face_starts[block + 1]};
    for (std::size_t p = 0; p + 1 < parts.size(); ++p) {
      const Range shared = overlap_of({parts[p].first_face, parts[p + 1].first_face}, own);
      const u64 end = faces.view().start(shared.end - own.begin);
      for (u64 corner = faces.view().start(shared.begin - own.begin); corner < end; ++corner) {
        if (corners[corner] >= parts[p + 1].first_vertex) return 1;
      }
    }
    return 0;
  };
  return mesh.blocks.sum(in_block) != 0;
}

}  // namespace

ObjPools pool_for_obj(BlockMesh& mesh, const std::string& name) {
  return {take_obj_pool(mesh, Usage::uv, name), take_obj_pool(mesh, Usage::normal, name), refers_forward(mesh)};
}

std::optional<Column> take_pooled_attribute(Mesh& mesh, Usage usage) {
  return take_attribute(mesh.attributes, usage, usage == Usage::uv ? 2 : 3, 3);
}

std::optional<std::pair<Column, CornerPool>> take_pool(BlockMesh& mesh, Usage usage) {
  std::vector<CornerColumn>& columns = mesh.outline.faces.corner_attributes;
  CornerColumn* found = find_column(columns, usage);
  if (found == nullptr) return std::nullopt;
  const std::ptrdiff_t place = found - columns.data();
  std::pair taken(std::move(found->values), std::move(mesh.pools[place]));
  columns.erase(columns.begin() + place);
  mesh.pools.erase(mesh.pools.begin() + place);
  return taken;
}

}  // namespace meshweld::io
