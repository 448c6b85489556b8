#include "meshweld/structs.hpp"

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "meshweld/apply.hpp"
#include "platform/parallel.hpp"
#include "rules/key.hpp"

namespace meshweld::detail {
namespace {

const std::byte* bytes_of(const View& view) { return static_cast<const std::byte*>(view.data); }

/// Takes the member's numbers out of those that have to be equal.
Attribute take_loose_member(const LooseMember& member, std::vector<View>& numbers, std::size_t dimensions) {
  const auto is_same = [](const View& a, const View& b) { return a.data == b.data; };
  const auto others = numbers.begin() + static_cast<std::ptrdiff_t>(dimensions);
  const auto found = std::search(others, numbers.end(), member.numbers.begin(), member.numbers.end(), is_same);
  if (found == numbers.end() || member.numbers.empty())
    throw Error(ErrorCode::invalid_argument, "a tolerance needs a member of its own, among those after the position");
  View values = member.numbers.front();
  values.components = static_cast<u32>(member.numbers.size());
  const View& last = member.numbers.back();
  if (last.type != values.type || bytes_of(last) + size_of(last.type) != bytes_of(values) + values.row_size())
    throw Error(ErrorCode::invalid_argument, "a member with a tolerance has to be adjacent numbers of one type");
  numbers.erase(found, found + values.components);
  return {values, member.match, member.tolerance};
}

/// Joins neighbouring numbers of one type into streams, the position first. Few wide streams weld faster than many.
Vertices streams_of(const View& structs, std::vector<View> numbers, std::size_t leading,
                    std::span<const LooseMember> loose) {
  const std::size_t dimensions = std::min<std::size_t>(leading > 1 ? leading : numbers.size(), 3);
  for (const View& number : numbers) {
    const std::byte* at = bytes_of(number);
    if (std::less()(at, bytes_of(structs)) || !std::less()(at, bytes_of(structs) + structs.row_size()))
      throw Error(ErrorCode::invalid_argument, "a member points at numbers outside its vertex");
  }
  std::vector<Attribute> loose_streams;
  for (const LooseMember& member : loose) {
    Attribute& stream = loose_streams.emplace_back(take_loose_member(member, numbers, dimensions));
    stream.values.count = structs.count;
    stream.values.stride = structs.row_size();
  }
  std::vector<View> streams;
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    const std::byte* at = bytes_of(numbers[n]);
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
  vertices.attributes.insert(vertices.attributes.end(), loose_streams.begin(), loose_streams.end());
  return vertices;
}

/// Whether a position holds a -0 or an unusual NaN, and so may equal another that has other bits.
template <class T>
bool has_second_spelling(const View& positions) {
  const auto is_unusual = [points = points_of<T>(positions)](u64 v) {
    const Vec3<T> point = points[v];
    return !(canonical(point) == same_bits<Vec3<Bits<T>>>(point));
  };
  return parallel_find(positions.count, is_unusual) != positions.count;
}

/// An exact weld skips the search for anchors, and takes positions from the sources. Where those can have other bits,
/// this searches among the new positions, and writes them again.
void take_positions_from_anchors(const View& old_positions, std::span<const u32> sources, const Destination& written) {
  const View positions{written.data, sources.size(), old_positions.type, old_positions.components, written.stride};
  const bool narrow = positions.type == Scalar::float32;
  const bool may_differ = narrow ? has_second_spelling<float>(positions) : has_second_spelling<double>(positions);
  if (!may_differ) return;
  const Weld equal = weld({positions}, {.execution = on_this_cpu()});
  Array<u32> anchors(sources.size());
  parallel_for(anchors.size(), [&](u64 v) { anchors[v] = sources[equal.sources[equal.remap[v]]]; });
  apply_weld({old_positions}, {{}, sources, anchors}, {written}, {});
}

/// Where a member of `structs` goes in their copy at `to`.
Destination place_of(const View& member, const View& structs, std::byte* to) {
  return {to + (bytes_of(member) - bytes_of(structs)), structs.row_size()};
}

/// Copies whole structs, and then over them the members that the weld changes.
void write_structs(const View& structs, const Vertices& members, const WeldView& weld, const WeldOptions& options,
                   std::byte* to) {
  Vertices written{members.positions, {{structs}}};
  VertexBuffers out{{}, {{to}}};
  const bool sorted = options.order == Order::sorted;
  if (sorted || weld.anchors.data() != weld.sources.data()) out.positions = place_of(members.positions, structs, to);
  for (const Attribute& member : sorted ? members.attributes : std::span<const Attribute>()) {
    written.attributes.push_back(member);
    out.attributes.push_back(place_of(member.values, structs, to));
  }
  apply_weld(written, weld, out, options);
}

}  // namespace

void weld_structs(const View& structs, const std::vector<View>& numbers, std::size_t leading,
                  const std::vector<LooseMember>& loose, const WeldOptions& options, u32* remap,
                  const std::function<void*(u64)>& make_room) {
  const Vertices members = streams_of(structs, numbers, leading, loose);
  check_weld(members, options);
  const bool has_seams = !members.attributes.empty();
  Array<u32> sources(structs.count);
  Array<u32> anchors(has_seams && options.tolerance != 0 ? structs.count : 0);
  const u64 count = weld_into(members, {remap, sources.data(), anchors.empty() ? nullptr : anchors.data()}, options);
  sources.resize(count);
  if (!anchors.empty()) anchors.resize(count);

  auto* to = static_cast<std::byte*>(make_room(count));
  write_structs(structs, members, {{}, sources, anchors.empty() ? sources : anchors}, options, to);
  if (has_seams && anchors.empty() && options.order == Order::first) {
    const Destination positions = place_of(members.positions, structs, to);
    with_threads(options.execution.threads,
                 [&] { take_positions_from_anchors(members.positions, sources, positions); });
  }
}

std::vector<u16> narrow_indices(const std::vector<u32>& indices) {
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
