#include "meshweld/structs.hpp"

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "meshweld/apply.hpp"
#include "platform/parallel.hpp"
#include "rules/key.hpp"

namespace meshweld::detail {
namespace {

const std::byte* bytes_of(const View& view) { return static_cast<const std::byte*>(view.data); }

/// Joins neighbouring numbers of one type into streams, the position first. Few wide streams weld faster than many.
Vertices streams_of(const View& structs, std::span<const View> numbers, std::size_t leading) {
  const std::size_t dimensions = std::min<std::size_t>(leading > 1 ? leading : numbers.size(), 3);
  std::vector<View> streams;
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    const std::byte* at = bytes_of(numbers[n]);
    if (std::less()(at, bytes_of(structs)) || !std::less()(at, bytes_of(structs) + structs.row_size()))
      throw Error(ErrorCode::invalid_argument, "a member points at numbers outside its vertex");
    if (n != 0 && n != dimensions && numbers[n].type == streams.back().type &&
        at == bytes_of(streams.back()) + streams.back().row_size()) {
      ++streams.back().components;
    } else {
      streams.push_back({at, structs.count, numbers[n].type, 1, structs.row_size()});
    }
  }
  if (streams.empty() || streams[0].components < 2)
    throw Error(ErrorCode::invalid_argument, "the position goes first: two or three adjacent numbers, in order");
  Vertices vertices{streams[0]};
  for (std::size_t s = 1; s < streams.size(); ++s) vertices.attributes.push_back({streams[s]});
  return vertices;
}

/// Whether one of these positions holds a -0 or an unusual NaN, and so may equal another that has other bits.
template <class T>
bool has_second_spelling(const Points<T>& points, std::span<const u32> rows) {
  const auto is_unusual = [&](u64 i) {
    const Vec3<T> point = points[rows[i]];
    return !(canonical(point) == same_bits<Vec3<Bits<T>>>(point));
  };
  return parallel_find(rows.size(), is_unusual) != rows.size();
}

/// The anchors of an exact weld in input order, which cost a second search. Empty if the sources give the same bits.
Array<u32> exact_anchors(const View& positions, std::span<const u32> sources) {
  const bool narrow = positions.type == Scalar::float32;
  const bool needed = narrow ? has_second_spelling(points_of<float>(positions), sources)
                             : has_second_spelling(points_of<double>(positions), sources);
  if (!needed) return {};
  Array<std::byte> survivors(sources.size() * positions.row_size());
  gather(positions, sources, survivors.data());
  const Weld equal =
      weld({{survivors.data(), sources.size(), positions.type, positions.components}}, {.execution = on_this_cpu()});
  Array<u32> anchors(sources.size());
  parallel_for(anchors.size(), [&](u64 v) { anchors[v] = sources[equal.sources[equal.remap[v]]]; });
  return anchors;
}

/// Copies whole structs, and then over them the members that the weld changes.
void write_structs(const View& structs, const Vertices& members, const WeldView& weld, const WeldOptions& options,
                   std::byte* to) {
  const auto place_of = [&](const View& member) {
    return Destination{to + (bytes_of(member) - bytes_of(structs)), structs.row_size()};
  };
  Vertices written{members.positions, {{structs}}};
  VertexBuffers out{{}, {place_of(structs)}};
  const bool sorted = options.order == Order::sorted;
  if (sorted || weld.anchors.data() != weld.sources.data()) out.positions = place_of(members.positions);
  for (const Attribute& member : sorted ? members.attributes : std::span<const Attribute>()) {
    written.attributes.push_back(member);
    out.attributes.push_back(place_of(member.values));
  }
  apply_weld(written, weld, out, options);
}

}  // namespace

void weld_structs(const View& structs, std::span<const View> numbers, std::size_t leading, const WeldOptions& options,
                  u32* remap, const std::function<void*(u64)>& make_room) {
  const Vertices members = streams_of(structs, numbers, leading);
  check_weld(members, options);
  const bool has_seams = !members.attributes.empty();
  Array<u32> sources(structs.count);
  Array<u32> anchors(has_seams && options.tolerance != 0 ? structs.count : 0);
  const u64 count = weld_into(members, {remap, sources.data(), anchors.empty() ? nullptr : anchors.data()}, options);
  sources.resize(count);
  if (!anchors.empty()) {
    anchors.resize(count);
  } else if (has_seams && options.order == Order::first) {
    with_threads(options.execution.threads, [&] { anchors = exact_anchors(members.positions, sources); });
  }
  const WeldView tables{{}, sources, anchors.empty() ? sources : anchors};
  write_structs(structs, members, tables, options, static_cast<std::byte*>(make_room(count)));
}

std::vector<u16> narrow_indices(std::span<const u32> indices) {
  std::vector<u16> narrow;
  narrow.reserve(indices.size());
  for (const u32 index : indices) {
    if (!std::in_range<u16>(index))
      fail(ErrorCode::index_out_of_range, "index {} becomes {}, which does not fit 16 bits", narrow.size(), index);
    narrow.push_back(static_cast<u16>(index));
  }
  return narrow;
}

}  // namespace meshweld::detail
