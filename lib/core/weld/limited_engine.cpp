// A vertex that equals an earlier one in every way has no say in any weld. So a mesh can shed such duplicates one part
// at a time, and a soup then leaves about a sixth of its corners as candidates for the weld proper.
#include "weld/limited_engine.hpp"

#include "weld/copy_rows.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld {
namespace {

/// Larger parts are no faster, and the first is wasted if it shows that parts do not pay.
constexpr u64 largest_part = u64{1} << 24;

/// If a part keeps more than one vertex in so many, gathering and welding them costs what the GPU has saved.
constexpr u64 least_vertices_for_each_candidate = 3;

std::optional<u32> weld_if_it_fits(const LimitedEngine& engine, const Vertices& vertices, const WeldBuffers& out,
                                   const WeldOptions& options) {
  try {
    return engine(vertices, out, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_device_memory) throw;
    return std::nullopt;
  }
}

/// The same vertices, which merge only if they are equal in all that has a say in a weld of this order.
Vertices matched_exactly(Vertices vertices, Order order) {
  if (order != Order::sorted)
    std::erase_if(vertices.attributes, [](const Attribute& attribute) { return attribute.match == Match::ignore; });
  for (Attribute& attribute : vertices.attributes) attribute = {attribute.values};
  return vertices;
}

/// The vertices that are the first of their kind in their part.
struct Candidates {
  struct Part {
    u64 first_vertex;
    u64 end_vertex;
    u32 first_candidate;
  };

  std::vector<Part> parts;
  Array<u32> vertex;  ///< The old vertex that each one is.
};

/// `candidate_in_part` gets each vertex's candidate, counted from the first of its part.
std::optional<Candidates> find_candidates(const LimitedEngine& engine, const Vertices& vertices,
                                          const Execution& execution, u64 least_part, u32* candidate_in_part) {
  const u64 count = vertices.positions.count;
  Candidates candidates{{}, Array<u32>(count)};
  u32 found = 0;
  u64 part_size = std::min(divide_up(count, 2), largest_part);
  for (u64 first = 0; first < count;) {
    if (part_size < least_part) return std::nullopt;
    const u64 end = std::min(count, first + part_size);
    const Stage stage(static_cast<double>(end - first) / static_cast<double>(count - first));
    u32* const sources = candidates.vertex.data() + found;
    const std::optional<u32> kept = weld_if_it_fits(engine, rows_between(vertices, first, end),
                                                    {candidate_in_part + first, sources}, {.execution = execution});
    if (!kept) {
      part_size /= 2;
      continue;
    }
    parallel_for(*kept, [=](u64 k) { sources[k] += static_cast<u32>(first); });
    candidates.parts.push_back({first, end, found});
    found += *kept;
    if (found * least_vertices_for_each_candidate > end) return std::nullopt;
    first = end;
  }
  candidates.vertex.resize(found);
  return candidates;
}

/// Copies of some vertices.
class GatheredVertices {
 public:
  GatheredVertices(const Vertices& from, std::span<const u32> rows) : vertices_(from) {
    vertices_.positions = copy(from.positions, rows);
    for (Attribute& attribute : vertices_.attributes) attribute.values = copy(attribute.values, rows);
    if (from.labels != nullptr)
      vertices_.labels = static_cast<const u32*>(copy(view_of(from.labels, from.positions.count, 1), rows).data);
  }

  [[nodiscard]] const Vertices& vertices() const { return vertices_; }

 private:
  View copy(const View& from, std::span<const u32> rows) {
    Array<std::byte>& bytes = copies_.emplace_back(rows.size() * from.row_size());
    copy_rows(from, rows, bytes.data(), from.row_size());
    return {bytes.data(), rows.size(), from.type, from.components};
  }

  std::vector<Array<std::byte>> copies_;
  Vertices vertices_;
};

void replace_by_entries(u32* numbers, u64 count, const u32* table) {
  if (numbers != nullptr) parallel_for(count, [=](u64 k) { numbers[k] = table[numbers[k]]; });
}

}  // namespace

std::optional<u32> weld_whole_or_in_parts(const LimitedEngine& engine, const Vertices& vertices, const WeldBuffers& out,
                                          const WeldOptions& options, u64 least_part) {
  if (const std::optional<u32> count = weld_if_it_fits(engine, vertices, out, options)) return count;

  // 1. Each part sheds its own duplicates.
  const std::optional<Candidates> candidates = in_stage(0.5, [&] {
    return find_candidates(engine, matched_exactly(vertices, options.order), options.execution, least_part, out.remap);
  });
  if (!candidates) return std::nullopt;

  // 2. The candidates are welded, on the CPU if even they do not fit.
  const GatheredVertices gathered(vertices, candidates->vertex);
  Array<u32> new_vertex_of_candidate(candidates->vertex.size());
  const WeldBuffers tables{new_vertex_of_candidate.data(), out.sources, out.anchors};
  std::optional<u32> count = weld_if_it_fits(engine, gathered.vertices(), tables, options);
  if (!count) count = cpu::weld(gathered.vertices(), tables, options);

  // 3. The tables go from candidates back to vertices.
  for (const auto& [first, end, first_candidate] : candidates->parts)
    replace_by_entries(out.remap + first, end - first, tables.remap + first_candidate);
  replace_by_entries(out.sources, *count, candidates->vertex.data());
  replace_by_entries(out.anchors, *count, candidates->vertex.data());
  return count;
}

Vertices rows_between(Vertices vertices, u64 first, u64 end) {
  const auto narrow = [&](View& view) {
    view.data = static_cast<const std::byte*>(view.data) + first * view.step();
    view.count = end - first;
  };
  narrow(vertices.positions);
  for (Attribute& attribute : vertices.attributes) narrow(attribute.values);
  if (vertices.labels != nullptr) vertices.labels += first;
  return vertices;
}

}  // namespace meshweld
