#include "meshweld/structs.hpp"

#include "base/arguments.hpp"
#include "weld/copy_rows.hpp"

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

}  // namespace

void weld_structs(const View& structs, std::span<const View> numbers, std::size_t leading, const WeldOptions& options,
                  u32* remap, const std::function<void*(u64)>& make_room) {
  const Vertices vertices = streams_of(structs, numbers, leading);
  check_weld(vertices, options);
  Array<u32> sources(structs.count);
  Array<u32> anchors(options.tolerance != 0 ? structs.count : 0);  // Without a tolerance no position moves.
  const u64 count = weld_into(vertices, {remap, sources.data(), anchors.empty() ? nullptr : anchors.data()}, options);
  auto* out = static_cast<std::byte*>(make_room(count));
  with_threads(options.execution.threads, [&] {
    copy_rows<u32>(structs, {sources.data(), count}, out, structs.row_size());
    if (anchors.empty()) return;
    copy_rows<u32>(vertices.positions, {anchors.data(), count},
                   out + (bytes_of(vertices.positions) - bytes_of(structs)), structs.row_size());
  });
}

}  // namespace meshweld::detail
