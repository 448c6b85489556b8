#include "formats/isolation.hpp"

#include <algorithm>

#include "platform/memory_ceiling.hpp"
#include "platform/shared_state.hpp"

namespace meshweld::io {

/// Binary FBX is packed and Assimp gives each corner a vertex, so a byte can rightly become a hundred. IFC is the
/// slowest, since Assimp builds its solids.
ChildLimits limits_for_file(u64 file_size) {
  constexpr u64 base_memory = 1024 * mebibyte;
  constexpr u64 memory_per_byte = 256;
  constexpr std::chrono::seconds base_time{20};
  constexpr std::chrono::seconds time_per_mebibyte{10};
  u64 memory = base_memory + memory_per_byte * file_size;
  if (const MemoryCeiling* ceiling = thread_state().call.ceiling) memory = std::clamp<u64>(ceiling->room(), 1, memory);
  return {memory, base_time + time_per_mebibyte * static_cast<i64>(file_size / mebibyte)};
}

WireReader run_isolated(const Source& source, u64 size, const char* library, const char* verb,
                        Callback<WireWriter&> work) {
  const ChildLimits limits = limits_for_file(size);
  ChildResult result = run_in_child(source.name(), limits, [&](ChildReply& reply) {
    WireWriter wire(reply);
    work(wire);
  });
  if (result.end == ChildEnd::out_of_memory) {
    source.fail(message("{} needs more memory to {} it than the limit of {} MiB, or than is free", library, verb,
                        limits.memory / mebibyte),
                ErrorCode::too_large);
  }
  if (result.end == ChildEnd::out_of_time) {
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(limits.time).count();
    source.fail(message("{} did not {} it within the limit of {} s", library, verb, seconds), ErrorCode::too_large);
  }
  if (result.end == ChildEnd::crashed)
    source.fail(message("{} crashed trying to {} it; it may be damaged", library, verb));
  return {source.name(), library, std::move(result.reply)};
}

}  // namespace meshweld::io
