// Corners with the same vertex and the same values are a class. The class of a vertex's first corner keeps the vertex,
// and each other class gets a copy, which goes after all vertices in the order of the corners.
#include "blocks/leaders.hpp"
#include "blocks/query.hpp"
#include "formats/ply/ply.hpp"
#include "jobs/in_parts/fitting.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/floats.hpp"
#include "mesh/usage.hpp"

namespace meshweld::io {
namespace {

using blocks::Loaded;
using blocks::PerBlock;

/// As `narrow_if_lossless` does.
void narrow_pool(const blocks::Blocks& blocks, Column& shape, blocks::RowTable& values) {
  if (shape.type != Scalar::float64) return;
  const auto values_of = [&](u32 block) {
    Column column = shape;
    column.data = values.rows[block].copy();
    return column;
  };
  if (blocks.sum([&](u32 block) { return keeps_all_digits(values_of(block)) ? 0 : 1; }) != 0) return;
  values.rows = blocks.keep_each([&](u32 block) { return as_floats(values_of(block)).data; });
  shape = as_floats(shape);
  values.row_size = shape.view().row_size();
}

class VertexSplitter {
 public:
  explicit VertexSplitter(BlockMesh& mesh)
      : mesh_(mesh),
        blocks_(mesh.blocks),
        corner_starts_(blocks_.map([&](u32 block) { return mesh.faces[block].corner_count(); })) {}

  [[nodiscard]] bool has_corners() const { return corner_starts_.total() != 0; }

  /// Whether all corners of each vertex have the same row.
  bool follows_vertices(const CornerPool& pool) {
    const PerBlock<u64> at_first = look_up_numbers(blocks_, pool.rows, corner_starts_, first_corners());
    const auto differs = [&](u32 block) {
      return std::ranges::equal(at_first[block].load(), pool.rows[block].load()) ? 0 : 1;
    };
    return blocks_.sum(differs) == 0;
  }

  [[nodiscard]] bool is_used(const CornerPool& pool) const {
    const auto is_set = [](u64 row) { return row != blocks::no_row; };
    return blocks_.sum([&](u32 block) { return std::ranges::any_of(pool.rows[block].load(), is_set) ? 1 : 0; }) != 0;
  }

  /// Those of the pools that are `compared` tell classes apart.
  std::vector<VertexRun> split(const std::vector<CornerPool>& pools, const std::vector<const CornerPool*>& compared) {
    const PerBlock<u64> classes = firsts_alike_in(compared);
    const PerBlock<u64>& firsts = first_corners();
    // The corners that lead a class: those that are the first of their vertex, and the others.
    PerBlock<u32> keepers(blocks_.count());
    const PerBlock<u32> splitters = blocks_.keep_each([&](u32 block) {
      const Loaded<u64> class_of = classes[block].load();
      const Loaded<u64> first_of = firsts[block].load();
      Array<u32> keeping;
      Array<u32> splitting;
      for (u32 corner = 0; corner < class_of.size(); ++corner) {
        const u64 number = corner_starts_[block] + corner;
        if (class_of[corner] != number) continue;
        Array<u32>& kind = first_of[corner] == number ? keeping : splitting;
        kind.push_back(corner);
      }
      keepers[block] = blocks_.keep(std::move(keeping));
      return splitting;
    });

    VertexRun own{mesh_.vertices};
    const PerBlock<std::byte> copied = look_up_rows(blocks_, own.vertices, pick(mesh_.corners, splitters));
    VertexRun copies{make_table(blocks_, copied, own.vertices.row_size)};
    const PerBlock<u64> kept_vertices = pick(mesh_.corners, keepers);
    for (const CornerPool& pool : pools) {
      const PerBlock<u64> rows = scatter_numbers(blocks_, own.vertices.starts, kept_vertices, pick(pool.rows, keepers));
      own.split_values.push_back(look_up_rows(blocks_, pool.values, rows));
      copies.split_values.push_back(look_up_rows(blocks_, pool.values, pick(pool.rows, splitters)));
    }
    if (copies.vertices.starts.total() == 0) return {own};

    const PerBlock<u64> vertex_of_class = blocks_.keep_each([&](u32 block) {
      Array<u64> vertices = mesh_.corners[block].copy();
      u64 next = own.vertices.starts.total() + copies.vertices.starts[block];
      for (const u32 corner : splitters[block].load()) vertices[corner] = next++;
      return vertices;
    });
    mesh_.corners = look_up_numbers(blocks_, vertex_of_class, corner_starts_, classes);
    return {own, copies};
  }

 private:
  [[nodiscard]] PerBlock<u64> pick(const PerBlock<u64>& of_corner, const PerBlock<u32>& corners) const {
    const auto pick_in = [&](u32 block) {
      return blocks::pick_rows(std::as_bytes(std::span(of_corner[block].load())), sizeof(u64), corners[block].load());
    };
    return blocks::arrays_as<u64>(blocks_.keep_each(pick_in));
  }

  /// For each corner, the first with its vertex and its rows in up to two pools.
  [[nodiscard]] PerBlock<u64> firsts_alike_in(const std::vector<const CornerPool*>& pools) const {
    const auto width = static_cast<u32>(std::max<std::size_t>(2, 1 + pools.size()));
    PerBlock<std::byte> keys = blocks::arrays_as<std::byte>(blocks_.keep_each([&](u32 block) {
      Array<double> own(width * corner_starts_.count(block), 0.0);
      for (std::size_t k = 0; k <= pools.size(); ++k) {
        const Loaded<u64> numbers = (k == 0 ? mesh_.corners : pools[k - 1]->rows)[block].load();
        for (u64 corner = 0; corner < numbers.size(); ++corner)
          own[width * corner + k] = static_cast<double>(numbers[corner]);
      }
      return own;
    }));
    return find_firsts(blocks_, {{std::move(keys), corner_starts_, width * sizeof(double)}, {Scalar::float64, width}},
                       on_this_cpu());
  }

  const PerBlock<u64>& first_corners() {
    if (first_corners_.empty()) first_corners_ = firsts_alike_in({});
    return first_corners_;
  }

  BlockMesh& mesh_;
  const blocks::Blocks& blocks_;
  blocks::Starts corner_starts_;
  PerBlock<u64> first_corners_;  ///< For each corner, the first with its vertex.
};

}  // namespace

SplitVertices split_for_ply(BlockMesh& mesh, const WriteOptions& options, bool has_numbered_textures,
                            const std::string& name) {
  SplitVertices split{.runs = {{mesh.vertices}}};
  Mesh& outline = mesh.outline;
  if (comes_from(outline, ply_codec.traits)) return split;
  std::vector<CornerColumn>& columns = outline.faces.corner_attributes;
  for (const Usage usage : {Usage::normal, Usage::uv}) {
    const bool is_on_corners = find_column(columns, usage) != nullptr || (usage == Usage::uv && has_numbered_textures);
    if (is_on_corners && find_column(outline.attributes, usage) != nullptr)
      refuse_in_parts(name, message("inputs with {} on vertices and others with it on corners", customary_name(usage)));
  }
  if (columns.empty()) return split;
  for (std::size_t k = 0; origin_of(outline).text && k < columns.size(); ++k)
    narrow_pool(mesh.blocks, columns[k].values, mesh.pools[k].values);

  VertexSplitter splitter(mesh);
  std::vector<Usage> usages{Usage::normal};
  if (const CornerColumn* uvs = find_column(columns, Usage::uv); uvs != nullptr && !has_numbered_textures) {
    if (splitter.has_corners() && splitter.follows_vertices(mesh.pools[uvs - columns.data()]))
      usages.push_back(Usage::uv);
  }
  std::vector<CornerPool> pools;
  for (const Usage usage : usages) {
    auto taken = take_pool(mesh, usage);
    if (!taken || !splitter.is_used(taken->second)) continue;
    split.columns.push_back(std::move(taken->first));
    pools.push_back(std::move(taken->second));
  }
  if (pools.empty()) return split;

  std::vector<const CornerPool*> compared;
  for (std::size_t k = 0; k < pools.size(); ++k) {
    const auto names_it = [&](const std::string& ignored) { return is_called(split.columns[k], ignored); };
    if (std::ranges::none_of(options.ignore, names_it)) compared.push_back(&pools[k]);
  }
  split.runs = splitter.split(pools, compared);
  return split;
}

}  // namespace meshweld::io
