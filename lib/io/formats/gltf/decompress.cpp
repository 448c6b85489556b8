// meshoptimizer's decoders check all that they read, and so run in this process. They take their counts on trust.
#include "formats/gltf/decompress.hpp"

#include <meshoptimizer.h>

#include <algorithm>

#include "base/text.hpp"
#include "platform/progress.hpp"
#include "system/shared_library.hpp"

namespace meshweld::io {
namespace {

/// Null if the library or the function is missing. Loading it only now keeps it out of every program's start.
template <class Function>
Function* meshopt_function(const char* name) {
  static const SharedLibrary library(MESHWELD_MESHOPT_NAME);
  return library.loaded() ? reinterpret_cast<Function*>(library.find(name)) : nullptr;
}

constexpr u64 longest_meshopt_stride = 256;

struct MeshoptStep {
  std::string_view name;  ///< As a `mode` or a `filter`.
  const char* function;
  bool (*takes)(u64 count, u64 stride);
};

constexpr auto meshopt_modes = std::to_array<MeshoptStep>({
    {"ATTRIBUTES", "meshopt_decodeVertexBuffer",
     [](u64 /*count*/, u64 stride) { return stride != 0 && stride % 4 == 0 && stride <= longest_meshopt_stride; }},
    {"TRIANGLES", "meshopt_decodeIndexBuffer",
     [](u64 count, u64 stride) { return count % 3 == 0 && (stride == 2 || stride == 4); }},
    {"INDICES", "meshopt_decodeIndexSequence", [](u64 /*count*/, u64 stride) { return stride == 2 || stride == 4; }},
});

constexpr auto meshopt_filters = std::to_array<MeshoptStep>({
    {"OCTAHEDRAL", "meshopt_decodeFilterOct", [](u64 /*count*/, u64 stride) { return stride == 4 || stride == 8; }},
    {"QUATERNION", "meshopt_decodeFilterQuat", [](u64 /*count*/, u64 stride) { return stride == 8; }},
    {"EXPONENTIAL", "meshopt_decodeFilterExp", [](u64 /*count*/, u64 stride) { return stride % 4 == 0; }},
    {"COLOR", "meshopt_decodeFilterColor", [](u64 /*count*/, u64 stride) { return stride == 4 || stride == 8; }},
});

/// Null for a view without one.
const Json* meshopt_of(const Json& view) {
  const Json& extensions = object_in(view, "extensions");
  for (const char* name : meshopt_extensions) {
    if (extensions.contains(name)) return &extensions.at(name);
  }
  return nullptr;
}

/// A buffer view that meshopt has compressed.
class MeshoptView {
 public:
  MeshoptView(const GltfDocument& document, const Json& extension, u64 number)
      : document_(document),
        extension_(extension),
        where_(message("buffer view {}", number)),
        count_(document.number(extension, "count", where_)),
        stride_(document.number(extension, "byteStride", where_)) {}

  std::string decode(MemoryBudget& budget) const {
    constexpr int newer_version = -1;
    auto* decoder = function_for<decltype(meshopt_decodeVertexBuffer)>(meshopt_modes, extension_.value("mode", ""));
    const std::string_view packed = document_.bytes_named_by(extension_, where_);
    budget.take(static_cast<double>(count_) * static_cast<double>(stride_), "the decoded buffer views");
    // At best, a byte of the stream stands for 64 rows of one byte, and for four times that with the second version.
    constexpr u64 most_growth = 1024;
    if (count_ * stride_ > most_growth * packed.size()) fail("has too few bytes for its count");

    std::string bytes(count_ * stride_, '\0');
    const int result =
        decoder(bytes.data(), count_, stride_, reinterpret_cast<const unsigned char*>(packed.data()), packed.size());
    if (result == newer_version) fail("is damaged, or needs a newer meshoptimizer");
    if (result != 0) fail("is damaged");
    const std::string filter = extension_.value("filter", "NONE");
    if (filter != "NONE")
      function_for<decltype(meshopt_decodeFilterOct)>(meshopt_filters, filter)(bytes.data(), count_, stride_);
    return bytes;
  }

 private:
  [[noreturn]] void fail(const std::string& cause, ErrorCode code = ErrorCode::bad_file) const {
    document_.source->fail(message("the meshopt data of {} {}", where_, cause), code);
  }

  template <class Function>
  Function* function_for(std::span<const MeshoptStep> steps, const std::string& name) const {
    const auto step = std::ranges::find(steps, name, &MeshoptStep::name);
    if (step == steps.end()) fail(message("has the unknown mode or filter {}", quote(name)));
    if (!step->takes(count_, stride_)) fail(message("has a count or a stride that does not fit {}", name));
    Function* function = meshopt_function<Function>(step->function);
    if (function == nullptr)
      fail(message("needs {} from the library {}", step->function, MESHWELD_MESHOPT_NAME), ErrorCode::unsupported);
    return function;
  }

  const GltfDocument& document_;
  const Json& extension_;
  std::string where_;
  u64 count_;
  u64 stride_;
};

/// Puts the bytes of all views, and nothing else, into one buffer.
void decode_and_pack_views(GltfDocument& document) {
  MemoryBudget budget(document);
  GltfBuffer packed;
  const u64 alignment = document.alignment();
  for (u64 number = 0; number < list_in(document.json, "bufferViews").size(); ++number) {
    poll_progress();
    Json& view = document.json["bufferViews"][number];
    const u64 offset = divide_up(packed.bytes.size(), alignment) * alignment;
    packed.bytes.resize(offset);
    if (const Json* extension = meshopt_of(view)) {
      packed.bytes += MeshoptView(document, *extension, number).decode(budget);
      for (const char* name : meshopt_extensions) remove_extension(view, name);
    } else {
      budget.take(static_cast<double>(document.view_bytes(number).size()), "the decoded buffer views");
      packed.bytes += document.view_bytes(number);
    }
    view["buffer"] = 0;
    view["byteOffset"] = offset;
    view["byteLength"] = packed.bytes.size() - offset;
  }
  if (document.buffers.empty()) return;
  packed.in_uri = document.buffers[0].in_uri;
  packed.file = document.buffers[0].file;
  document.buffers = {std::move(packed)};
  Json first = document.json["buffers"][0];
  for (const char* name : meshopt_extensions) remove_extension(first, name);
  document.json["buffers"] = Json::array({std::move(first)});
}

}  // namespace

bool has_compression(const GltfDocument& document) {
  const auto has_draco = [](const Json& primitive) {
    return object_in(primitive, "extensions").contains(draco_extension);
  };
  for (const Json& mesh : list_in(document.json, "meshes")) {
    if (std::ranges::any_of(list_in(mesh, "primitives"), has_draco)) return true;
  }
  return std::ranges::any_of(list_in(document.json, "bufferViews"),
                             [](const Json& view) { return meshopt_of(view) != nullptr; });
}

void decompress(GltfDocument& document) {
  const u64 stored_bytes = document.stored_bytes;  // The limits go on going by the file.
  decode_draco(document);
  document.stored_bytes = stored_bytes;
  decode_and_pack_views(document);
  document.unlist_extension(draco_extension);
  for (const char* name : meshopt_extensions) document.unlist_extension(name);
}

}  // namespace meshweld::io
