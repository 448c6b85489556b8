#include "blocks/query.hpp"
#include "blocks/weld.hpp"
#include "formats/ply/ply.hpp"
#include "jobs/in_parts/fitting.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"
#include "mesh/rounding.hpp"

namespace meshweld::io {
namespace {

u64 count_distinct_rows(const blocks::Blocks& blocks, const blocks::VertexTable& table) {
  blocks::PerBlock<u64> firsts = find_firsts(blocks, table, on_this_cpu());
  return blocks.sum([&](u32 block) {
    const blocks::Loaded<u64> own = firsts[block].take();
    return parallel_sum(own.size(), [&](u64 row) { return own[row] == table.starts[block] + row; });
  });
}

/// The faces that `short_edge` would look at, as a soup on every rank.
Mesh sample_faces(const BlockMesh& mesh, const blocks::RowTable& positions) {
  const blocks::Blocks& blocks = mesh.blocks;
  const u64 step = edge_sample_step(mesh.face_starts.total());
  std::vector<std::vector<u64>> sizes_in_block(blocks.count());
  const blocks::PerBlock<u64> sampled = blocks.keep_each([&](u32 block) {
    const Elements faces = mesh.faces[block].load_without_attributes();
    const FaceView view = faces.view();
    const blocks::Loaded<u64> corners = mesh.corners[block].load();
    Array<u64> chosen;
    for (u64 f = (step - mesh.face_starts[block] % step) % step; f < view.size(); f += step) {
      const std::span<const u64> own =
          corners.subspan(view.start(f), std::min<u64>(view[f].size(), most_sampled_edges + 1));
      chosen.insert(chosen.end(), own.begin(), own.end());
      sizes_in_block[block].push_back(own.size());
    }
    return chosen;
  });

  std::vector<u64> sizes;
  std::vector<std::byte> bytes;
  for (const std::vector<u64>& more : sizes_in_block) sizes.insert(sizes.end(), more.begin(), more.end());
  for (const blocks::Kept<std::byte>& kept : look_up_rows(blocks, positions, sampled)) {
    const blocks::Loaded<std::byte> more = kept.load();
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  sizes = blocks.team().all_gather(std::move(sizes));
  bytes = blocks.team().all_gather(std::move(bytes));
  Mesh sample{mesh.outline.positions};
  sample.positions.data.assign(bytes.begin(), bytes.end());
  sample.faces = {counting(sample.vertex_count()), offsets_from(sizes.size(), [&](u64 f) { return sizes[f]; })};
  return sample;
}

}  // namespace

Narrowing survey_narrowing(const BlockMesh& mesh, const Codec& output, const WriteOptions& options) {
  const Mesh& outline = mesh.outline;
  Narrowing found;
  if (outline.positions.type != Scalar::float64 || options.precision == Precision::float64) return found;
  const bool must = options.precision == Precision::float32 ||
                    (output.writes_floats != nullptr && output.writes_floats(outline, options));
  const bool may = origin_of(outline).text && &output == &ply_codec && options.encoding != Encoding::ascii;
  if (!must && !may) return found;

  const blocks::Blocks& blocks = mesh.blocks;
  const blocks::RowTable positions = packed_positions(mesh);
  const auto positions_of = [&](u32 block) {
    Column column = outline.positions;
    column.data = positions.rows[block].copy();
    return column;
  };
  if (!must) {
    found.keeps_all_digits = blocks.sum([&](u32 block) { return keeps_all_digits(positions_of(block)) ? 0 : 1; }) == 0;
    if (!found.keeps_all_digits) return found;
  }

  blocks::PerBlock<std::byte> floats(blocks.count());
  const u64 too_large = std::ranges::min(blocks.map([&](u32 block) {
    const Column column = positions_of(block);
    floats[block] = blocks.keep(as_floats(column).data);
    const std::optional<u64> row = first_too_large_for_float(column);
    return row ? positions.starts[block] + *row : blocks::no_row;
  }));
  if (too_large != blocks::no_row) {
    found.first_too_large = too_large;
    return found;
  }
  const u32 dimensions = outline.positions.components;
  const u64 left = count_distinct_rows(
      blocks, {{std::move(floats), positions.starts, dimensions * sizeof(float)}, {Scalar::float32, dimensions}});
  if (left != positions.starts.total())
    found.merged = count_distinct_rows(blocks, {positions, {Scalar::float64, dimensions}}) - left;
  if (!must) return found;

  double edge = short_edge_of_elements(sample_faces(mesh, positions));
  if (edge == 0) edge = spacing_in(bounds_of_blocks(blocks, mesh.positions(), on_this_cpu()));
  const auto move_in = [&](u32 block) { return largest_visible_rounding(positions_of(block), edge); };
  found.visible = describe_rounding(std::ranges::max(blocks.map(move_in)), edge);
  return found;
}

}  // namespace meshweld::io
