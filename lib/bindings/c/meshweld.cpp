#include "meshweld/meshweld.h"

#include <array>
#include <cstdio>
#include <optional>

#include "meshweld/remap.hpp"
#include "platform/parallel.hpp"
#include "weld/cuda/entry.hpp"

struct meshweld_workspace {
  meshweld::cuda::Workspace memory;
};

namespace meshweld {
namespace {

static_assert(static_cast<int>(ErrorCode::out_of_device_memory) == MESHWELD_OUT_OF_DEVICE_MEMORY &&
              static_cast<int>(ErrorCode::cancelled) == MESHWELD_CANCELLED &&
              static_cast<int>(Scalar::float64) == MESHWELD_FLOAT64 &&
              static_cast<int>(Match::ignore) == MESHWELD_MATCH_IGNORE &&
              static_cast<int>(Device::cuda) == MESHWELD_DEVICE_CUDA);

/// The size of the options in the first release.
constexpr std::size_t least_options = offsetof(meshweld_options, progress_context) + sizeof(void*);

thread_local std::array<char, 512> last_error{};

meshweld_status leave(meshweld_status status, const char* text) {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

meshweld_status guarded(Callback<> work) noexcept {
  try {
    work();
    return leave(MESHWELD_OK, "");
  } catch (const Error& error) {
    return leave(static_cast<meshweld_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return leave(MESHWELD_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return leave(MESHWELD_INTERNAL_ERROR, error.what());
  } catch (...) {
    return leave(MESHWELD_INTERNAL_ERROR, "an unknown exception");
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(ErrorCode::invalid_argument, std::string(name) + ": the pointer is null");
  return *pointer;
}

template <class Enum>
Enum choice(int value, Enum last, const char* name) {
  if (value >= 0 && value <= static_cast<int>(last)) return static_cast<Enum>(value);
  throw Error(ErrorCode::invalid_argument, std::string(name) + " cannot be " + std::to_string(value));
}

View view_from(const meshweld_view* pointer, const char* name) {
  const meshweld_view& view = given(pointer, name);
  return {view.data, view.count, choice(view.type, Scalar::float64, "a view's type"), view.components, view.stride};
}

/// The options of one call, whichever release the caller was built against.
class Call {
 public:
  explicit Call(const meshweld_options* from) {
    if (from == nullptr) return;
    if (from->size < least_options || from->size > 4096)
      throw Error(ErrorCode::invalid_argument, "the options have a wrong size; start from MESHWELD_OPTIONS_INIT");
    const std::span bytes(reinterpret_cast<const char*>(from), from->size);
    const std::size_t known = std::min(bytes.size(), sizeof options);
    std::memcpy(&options, from, known);
    if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; }))
      throw Error(ErrorCode::unsupported,
                  std::string("an option is set that meshweld ") + version() + " does not know");
  }

  [[nodiscard]] bool on_device() const {
    return choice(options.memory, +MESHWELD_MEMORY_DEVICE, "memory") == MESHWELD_MEMORY_DEVICE;
  }
  [[nodiscard]] cuda::Stream stream() const { return static_cast<cuda::Stream>(options.stream); }
  [[nodiscard]] unsigned threads() const { return static_cast<unsigned>(std::min<u64>(options.threads, no_index)); }
  cuda::Workspace& workspace() {
    return options.workspace != nullptr ? options.workspace->memory : own_.emplace(options.device_memory_limit);
  }

  [[nodiscard]] Execution execution() const {
    Execution out{choice(options.device, Device::cuda, "device"), options.cuda_index, threads(),
                  options.device_memory_limit};
    if (options.on_progress != nullptr)
      out.on_progress = [this](double done) { return options.on_progress(done, options.progress_context) != 0; };
    return out;
  }

  void require_zero_based() const {
    if (options.one_based != 0)
      throw Error(ErrorCode::invalid_argument, "this call counts from 0, so one_based must not be set");
  }

  void count_from_one(u32* indices, u64 count) const {
    if (options.one_based == 0 || indices == nullptr) return;
    if (on_device()) return cuda::count_from_one(indices, count, stream());
    with_threads(threads(), [&] { parallel_for(count, [indices](u64 i) { ++indices[i]; }); });
  }

  meshweld_options options = MESHWELD_OPTIONS_INIT;

 private:
  std::optional<cuda::Workspace> own_;
};

Vertices vertices_from(const meshweld_view* positions, const meshweld_options& options) {
  Vertices vertices{view_from(positions, "positions"), {}, options.labels};
  for (std::size_t a = 0; a < options.attribute_count; ++a) {
    const meshweld_attribute& from = (&given(options.attributes, "attributes"))[a];
    vertices.attributes.push_back(
        {view_from(&from.values, "an attribute"), choice(from.match, Match::ignore, "match"), from.tolerance});
  }
  return vertices;
}

}  // namespace
}  // namespace meshweld

using namespace meshweld;

meshweld_status meshweld_weld(const meshweld_view* positions, uint32_t* remap, uint32_t* sources, uint32_t* anchors,
                              uint64_t* count, const meshweld_options* options) {
  return guarded([&] {
    Call call(options);
    u64& found = given(count, "count") = 0;
    const Vertices vertices = vertices_from(positions, call.options);
    const WeldOptions how{call.options.tolerance, call.options.chain != 0,
                          choice(call.options.order, Order::sorted, "order"), call.execution()};
    const WeldBuffers out{remap, sources, anchors};
    found = call.on_device() ? cuda::weld_into(vertices, out, call.workspace(), how, call.stream())
                             : weld_into(vertices, out, how);
    call.count_from_one(remap, vertices.positions.count);
    call.count_from_one(sources, found);
    call.count_from_one(anchors, found);
  });
}

meshweld_status meshweld_gather(const meshweld_view* from, const uint32_t* rows, uint64_t row_count, void* to,
                                size_t to_stride, const meshweld_options* options) {
  return guarded([&] {
    Call call(options);
    call.require_zero_based();
    const View source = view_from(from, "the source");
    if (call.on_device())
      return cuda::gather(source, {rows, row_count}, to, to_stride, call.workspace(), call.stream());
    with_threads(call.threads(), [&] { gather(source, {rows, row_count}, to, to_stride); });
  });
}

meshweld_status meshweld_reindex(const meshweld_view* indices, const uint32_t* remap, uint64_t vertex_count, void* to,
                                 const meshweld_options* options) {
  return guarded([&] {
    Call call(options);
    call.require_zero_based();
    const View from = view_from(indices, "indices");
    if (call.on_device()) return cuda::reindex(from, {remap, vertex_count}, to, call.workspace(), call.stream());
    with_threads(call.threads(), [&] { reindex(from, {remap, vertex_count}, to); });
  });
}

meshweld_status meshweld_bounds(const meshweld_view* positions, meshweld_box* box, const meshweld_options* options) {
  return guarded([&] {
    Call call(options);
    meshweld_box& out = given(box, "box");
    const View view = view_from(positions, "positions");
    const Bounds found =
        call.on_device() ? cuda::bounds(view, call.workspace(), call.stream()) : bounds(view, call.execution());
    const u64 base = call.options.one_based != 0 && !found.empty() ? 1 : 0;
    for (int c = 0; c < 3; ++c) {
      out.min[c] = found.min[c], out.max[c] = found.max[c], out.centroid[c] = found.centroid[c];
      out.min_index[c] = base + found.min_index[c], out.max_index[c] = base + found.max_index[c];
    }
    out.count = found.count;
  });
}

meshweld_status meshweld_workspace_create(uint64_t limit, meshweld_workspace** workspace) {
  return guarded([&] {
    meshweld_workspace*& out = given(workspace, "workspace") = nullptr;
    out = new meshweld_workspace{cuda::Workspace(limit)};
  });
}

void meshweld_workspace_destroy(meshweld_workspace* workspace) { delete workspace; }
const char* meshweld_last_error() { return last_error.data(); }
const char* meshweld_version() { return version(); }
