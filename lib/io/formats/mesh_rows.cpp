#include "formats/mesh_rows.hpp"

#include "formats/convert/attributes.hpp"
#include "mesh/append.hpp"
#include "mesh/floats.hpp"
#include "mesh/rounding.hpp"
#include "mesh/triangulate.hpp"
#include "meshweld/weld.hpp"

namespace meshweld::io {
namespace {

/// One list of values for faces, lines and points together.
struct Pool {
  Column values;
  std::array<Array<u32>, element_kinds.size()> rows;  ///< For each corner, or empty.
};

Pool take_pool_of(Mesh& mesh, Usage usage) {
  Pool pool;
  std::optional<Column> per_vertex = take_pooled_attribute(mesh, usage);
  const auto has_own = [&](const ElementKind& kind) {
    return find_column((mesh.*kind.elements).corner_attributes, usage) != nullptr;
  };
  if (per_vertex && mesh.faces.size() == 0 && std::ranges::none_of(element_kinds, has_own)) {
    pool.values = std::move(*per_vertex);  // A point cloud pairs them with its vertices by order.
    return pool;
  }

  Mesh joined;  // Its faces hold the corners of all three kinds, one each.
  joined.faces.arity = 1;
  int users = 0;
  bool repeats = origin_of(mesh).format.any_properties;
  for (std::size_t kind = 0; kind < element_kinds.size(); ++kind) {
    Elements& elements = mesh.*element_kinds[kind].elements;
    std::optional<CornerColumn> column = take_corner_attribute(elements, usage, usage == Usage::uv ? 2 : 3, 3);
    if (per_vertex && &elements == &mesh.faces) {
      // Over corners without values, the rows that are blank stay out.
      if (!column && usage == Usage::normal && origin_of(mesh).has_blank_normals)
        column = {column_like(*per_vertex, per_vertex->type, 3, 0), Array<u32>(elements.indices.size(), no_index)};
      column = overlay(std::move(column), std::move(*per_vertex), elements.indices);
    }
    if (!column) continue;
    ++users;
    repeats = repeats || column->indices.empty();
    if (column->indices.empty()) column->indices = counting(elements.indices.size());
    pool.rows[kind].resize(column->indices.size());
    Elements corners{Array<u32>(column->indices.size(), 0), {}, 1};
    corners.corner_attributes.push_back(std::move(*column));
    if (users == 1) {
      joined.faces = std::move(corners);
    } else {
      append_elements(joined.faces, std::move(corners), 0);
    }
  }
  if (users == 0) return pool;
  if (users > 1 || repeats) merge_corner_values(joined);

  CornerColumn& all = joined.faces.corner_attributes[0];
  pool.values = std::move(all.values);
  const u32* from = all.indices.data();
  for (Array<u32>& rows : pool.rows) {
    std::copy_n(from, rows.size(), rows.data());
    from += rows.size();
  }
  return pool;
}

class RowsInMemory final : public MeshRows {
 public:
  explicit RowsInMemory(Mesh& mesh) : mesh_(mesh) {}

  Mesh& outline() override { return mesh_; }
  Mesh& whole(const std::string& /*content*/) override { return mesh_; }
  [[nodiscard]] u64 vertex_count() const override { return mesh_.vertex_count(); }
  [[nodiscard]] u64 face_count() const override { return mesh_.faces.size(); }

  std::vector<double> measure(Rows /*rows*/, const Measure& measure) override { return measure(mesh_, 0); }

  u64 count_distinct_positions(Scalar type) override {
    const Column rounded = type == mesh_.positions.type ? Column() : as_floats(mesh_.positions);
    const Column& positions = type == mesh_.positions.type ? mesh_.positions : rounded;
    Array<u32> remap(positions.rows());
    return weld_into({positions.view()}, {remap.data()}, {.execution = on_this_cpu()});
  }

  double short_edge() override { return meshweld::short_edge(mesh_); }

  bool follows_vertices(Usage usage) override {
    return meshweld::follows_vertices(mesh_, *find_column(mesh_.faces.corner_attributes, usage));
  }

  Coverage corners_with(Usage usage) override {
    const Array<u32>& rows = find_column(mesh_.faces.corner_attributes, usage)->indices;
    return coverage_of(std::ranges::count(rows, no_index), mesh_.faces.indices.size());
  }

  bool refers_forward() override {
    for (std::size_t p = 0; p < mesh_.parts.size() && vertices_of_part(mesh_, p).end < mesh_.vertex_count(); ++p) {
      const auto is_later = [defined = vertices_of_part(mesh_, p).end](u32 index) { return index >= defined; };
      for (const ElementKind& kind : element_kinds) {
        const FaceView view = (mesh_.*kind.elements).view();
        const Range range = elements_of_part(mesh_, p, kind);
        if (std::ranges::any_of(view.indices.first(view.start(range.end)).subspan(view.start(range.begin)), is_later))
          return true;
      }
    }
    return false;
  }

  void edit(Rows /*rows*/, const std::function<void(Mesh&)>& change) override { change(mesh_); }
  u64 cut_polygons() override { return meshweld::cut_polygons(mesh_); }

  void move_to_vertices(const std::vector<Usage>& usages, const Target& target) override {
    io::move_to_vertices(mesh_, usages, target);
  }

  void move_to_faces(const std::function<Column(const Elements&, CornerColumn)>& as_face_column) override {
    for (CornerColumn& column : std::exchange(mesh_.faces.corner_attributes, {}))
      mesh_.faces.attributes.push_back(as_face_column(mesh_.faces, std::move(column)));
  }

  void pool_uvs_and_normals() override {
    uvs_ = take_pool_of(mesh_, Usage::uv);
    normals_ = take_pool_of(mesh_, Usage::normal);
  }

  void write_blocks(Target& target, const std::function<void(Block&)>& write) override {
    Block block{.mesh = mesh_, .sink = target.sink, .pools = {std::move(uvs_.values), std::move(normals_.values)}};
    for (std::size_t kind = 0; kind < element_kinds.size(); ++kind)
      block.corners[kind] =
          CornerRows<u32>{(mesh_.*element_kinds[kind].elements).indices, uvs_.rows[kind], normals_.rows[kind]};
    write(block);
  }

 private:
  Mesh& mesh_;
  Pool uvs_;
  Pool normals_;
};

}  // namespace

std::vector<Column*> columns_of(Mesh& mesh, Rows rows) {
  std::vector<Column*> columns;
  if (rows == Rows::corner_values) {
    for (CornerColumn& column : mesh.faces.corner_attributes) columns.push_back(&column.values);
  } else {
    for (Column& column : attributes_of(mesh, rows)) columns.push_back(&column);
  }
  return columns;
}

Range MeshRows::faces_of_part(std::size_t part) {
  const std::vector<Part>& parts = outline().parts;
  return {parts[part].first_face, part + 1 < parts.size() ? parts[part + 1].first_face : face_count()};
}

Facts MeshRows::gather(Rows rows, const std::function<Facts(Mesh&)>& facts_of) {
  // Each block gives the number of its facts, and then those.
  const std::vector<double> found = measure(rows, [&](Mesh& block, u64 /*first_row*/) {
    const Facts own = facts_of(block);
    std::vector<double> numbers{static_cast<double>(own.size())};
    numbers.insert(numbers.end(), own.begin(), own.end());
    return numbers;
  });
  Facts all(static_cast<std::size_t>(found.front()), true);
  for (std::size_t start = 0; start < found.size(); start += 1 + all.size()) {
    for (std::size_t fact = 0; fact < all.size(); ++fact) all[fact] = all[fact] && found[start + 1 + fact] != 0;
  }
  return all;
}

bool MeshRows::holds(Rows rows, const std::function<bool(Mesh&)>& fact_of) {
  return gather(rows, [&](Mesh& block) { return Facts{fact_of(block)}; }).front();
}

Facts gather_colour_facts(MeshRows& rows, Rows which) {
  const Column* colours = find_column(attributes_of(rows.outline(), which), Usage::color);
  if (colours == nullptr || !may_hold_bytes(colours->type)) return colour_facts({});
  return rows.gather(which, [&](Mesh& block) { return colour_facts(attributes_of(block, which)); });
}

void with_rows_of(Mesh& mesh, Callback<MeshRows&> use) {
  RowsInMemory rows(mesh);
  use(rows);
}

std::optional<Column> take_pooled_attribute(Mesh& mesh, Usage usage) {
  return take_attribute(mesh.attributes, usage, usage == Usage::uv ? 2 : 3, 3);
}

}  // namespace meshweld::io
