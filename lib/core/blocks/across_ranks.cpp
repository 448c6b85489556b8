// A weld of arrays across ranks. Each rank's vertices are one block.
#include <algorithm>

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "blocks/weld.hpp"
#include "platform/call.hpp"
#include "platform/memory.hpp"

namespace meshweld::blocks {
namespace {

/// What all ranks have to agree on: the positions, or one attribute.
struct StreamShape {
  u32 rank;
  u32 components;
  u32 type;
  Match match;
  double tolerance;

  [[nodiscard]] bool agrees_with(const StreamShape& other) const {
    return components == other.components && type == other.type && match == other.match && tolerance == other.tolerance;
  }
};

/// The layout of the ranks that have vertices. Those without work on the others' all the same.
VertexTable agree_on_layout(Team& team, const std::vector<Attribute>& streams) {
  std::vector<StreamShape> own;
  for (const auto& [values, match, tolerance] : streams) {
    if (values.count != 0)
      own.push_back({team.rank(), values.components, static_cast<u32>(values.type), match, tolerance});
  }
  const std::vector<StreamShape> all = team.all_gather(std::move(own));
  VertexTable table;
  table.row_size = table.layout.position_size();
  if (all.empty()) return table;

  const auto shapes_of = [&](u32 rank) {
    const auto same_rank = [](const StreamShape& a, const StreamShape& b) { return a.rank < b.rank; };
    const auto [first, end] = std::equal_range(all.begin(), all.end(), StreamShape{rank, 0, 0, {}, 0}, same_rank);
    return std::span(first, end);
  };
  const std::span<const StreamShape> model = shapes_of(all.front().rank);
  for (const StreamShape& shape : all) {
    if (std::ranges::equal(shapes_of(shape.rank), model, &StreamShape::agrees_with)) continue;
    fail(ErrorCode::invalid_argument,
         "ranks {} and {} differ in the types, widths or matching of their positions or attributes", model.front().rank,
         shape.rank);
  }

  table.layout = {static_cast<Scalar>(model.front().type), model.front().components};
  table.row_size = table.layout.position_size();
  for (const StreamShape& shape : model.subspan(1)) {
    const View values{nullptr, 0, static_cast<Scalar>(shape.type), shape.components};
    table.layout.fields.push_back({table.row_size, {values, shape.match, shape.tolerance}});
    table.row_size += values.row_size();
  }
  return table;
}

/// Packed positions without attributes stay where they are.
VertexTable table_of(const Blocks& blocks, const Vertices& vertices) {
  std::vector<Attribute> streams{{vertices.positions}};
  std::ranges::copy_if(vertices.attributes, std::back_inserter(streams),
                       [](const Attribute& attribute) { return attribute.match != Match::ignore; });
  VertexTable table = agree_on_layout(blocks.team(), streams);

  const View& positions = vertices.positions;
  std::vector<View> views;
  views.reserve(streams.size());
  for (const Attribute& stream : streams) views.push_back(stream.values);
  PerBlock<std::byte> rows(blocks.count());
  if (views.size() == 1 && positions.step() == positions.row_size()) {
    const ByteSpan packed(static_cast<const std::byte*>(positions.data), positions.count * positions.row_size());
    rows[blocks.first_own()] = Kept<std::byte>::borrowed(packed);
  } else {
    rows[blocks.first_own()] = blocks.keep(interleave_rows(views));
  }
  return {make_table(blocks, std::move(rows), table.row_size), table.layout};
}

GlobalWeld weld_on_team(Team& team, const Vertices& vertices, WeldOptions options) {
  check_weld(vertices, options);
  check_block_options(options, "across ranks");
  if (vertices.labels != nullptr) fail(ErrorCode::unsupported, "`labels` cannot work across ranks");
  const std::vector<double> tolerances = team.all_gather<double>({options.tolerance});
  if (std::ranges::count(tolerances, options.tolerance) != std::ssize(tolerances))
    fail(ErrorCode::invalid_argument, "the ranks differ in their tolerances");

  const PageReuse reuse;
  const Blocks blocks(team, 1, {});
  options.execution = without_handler(options.execution);
  BlockWeld weld = weld_blocks(blocks, table_of(blocks, vertices), options);
  const u32 own = blocks.first_own();
  GlobalWeld result{.ids = weld.numbering.remap[own].release(),
                    .owned = Array<u8>(vertices.positions.count, 0),
                    .count = weld.numbering.starts.total(),
                    .largest_move = weld.effects.largest_move,
                    .bytes_sent = team.bytes_sent()};
  const Loaded<u32> sources = weld.numbering.sources[own].take();
  parallel_for(sources.size(), [owned = result.owned.data(), rows = sources.data()](u64 k) { owned[rows[k]] = 1; });
  for (u32 rank = 0; rank <= team.size(); ++rank) result.first_ids.push_back(weld.numbering.starts[rank]);
  return result;
}

}  // namespace
}  // namespace meshweld::blocks

namespace meshweld::detail {

void together(const Transport& transport, const std::function<void()>& work) { blocks::Team(transport).run(work); }

GlobalWeld weld_across(const Transport& transport, const Vertices& vertices, const WeldOptions& options) {
  blocks::Team team(transport);
  GlobalWeld result;
  team.run([&] {
    const Execution& execution = options.execution;
    run_call(execution.threads, execution.on_progress, [&] { result = blocks::weld_on_team(team, vertices, options); });
  });
  return result;
}

Bounds bounds_across(const Transport& transport, const View& positions, const Execution& execution) {
  blocks::Team team(transport);
  Bounds all;
  team.run([&] {
    const std::vector<Bounds> boxes = team.all_gather<Bounds>({bounds(positions, execution)});
    const blocks::Starts starts(team.all_gather<u64>({positions.count}));
    with_threads(1, [&] { all = unite_bounds(boxes, starts); });
  });
  return all;
}

}  // namespace meshweld::detail
