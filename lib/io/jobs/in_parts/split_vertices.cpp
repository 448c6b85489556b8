// Corners with the same vertex and the same values are a class. The class of a vertex's first corner keeps the vertex,
// and each other class gets a copy, which goes after all vertices in the order of the corners.
#include "jobs/in_parts/split_vertices.hpp"

#include "blocks/leaders.hpp"
#include "blocks/query.hpp"

namespace meshweld::io {
namespace {

using blocks::Loaded;
using blocks::PerBlock;

class VertexSplitter {
 public:
  explicit VertexSplitter(const BlockMesh& mesh)
      : mesh_(mesh),
        blocks_(mesh.blocks),
        corner_starts_(blocks_.map([&](u32 block) { return mesh.faces[block].corner_count(); })) {}

  /// Whether all corners of each vertex have the same row.
  bool follows_vertices(const CornerPool& pool) {
    const PerBlock<u64> at_first = look_up_numbers(blocks_, pool.rows, corner_starts_, first_corners());
    const auto differs = [&](u32 block) {
      return std::ranges::equal(at_first[block].load(), pool.rows[block].load()) ? 0 : 1;
    };
    return blocks_.sum(differs) == 0;
  }

  /// Those of the pools that are `compared` tell classes apart.
  std::vector<VertexRun> split(const std::vector<CornerPool>& pools, const std::vector<const CornerPool*>& compared,
                               PerBlock<u64>& new_corners) {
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
    new_corners = look_up_numbers(blocks_, vertex_of_class, corner_starts_, classes);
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

  const BlockMesh& mesh_;
  const blocks::Blocks& blocks_;
  blocks::Starts corner_starts_;
  PerBlock<u64> first_corners_;  ///< For each corner, the first with its vertex.
};

}  // namespace

bool follows_vertices(const BlockMesh& mesh, const CornerPool& pool) {
  return VertexSplitter(mesh).follows_vertices(pool);
}

std::vector<VertexRun> split_vertices(BlockMesh& mesh, const std::vector<CornerPool>& pools,
                                      const std::vector<const CornerPool*>& compared) {
  return VertexSplitter(mesh).split(pools, compared, mesh.corners);
}

}  // namespace meshweld::io
