#include "formats/gltf/rewriter.hpp"

#include <algorithm>

#include "system/digest.hpp"

namespace meshweld::io {
namespace {

/// Calls `use(key, value)` for each whole number in a tree.
template <class Use>
void for_each_number(const Json& tree, const std::string& key, const Use& use) {
  if (const auto number = whole_number(tree)) use(key, *number);
  if (!tree.is_structured()) return;
  for (auto item = tree.begin(); item != tree.end(); ++item)
    for_each_number(*item, tree.is_object() ? item.key() : key, use);
}

}  // namespace

AccessorRewriter::AccessorRewriter(GltfDocument& document) : document_(document) {
  const Json& json = document.json;
  for (const Json& animation : list_in(json, "animations")) keep_accessors_in(list_in(animation, "samplers"));
  for (const Json& skin : list_in(json, "skins")) keep_accessors_in(skin.value("inverseBindMatrices", Json()));
  for (const Json& node : list_in(json, "nodes"))
    keep_accessors_in(object_in(object_in(node, "extensions"), "EXT_mesh_gpu_instancing"));
}

void AccessorRewriter::keep_accessors_in(const Json& tree) {
  for_each_number(tree, "", [&](const std::string& key, u64 number) {
    if (key != "mode" && key != "material") kept_accessors_.insert(number);
  });
}

void AccessorRewriter::replace(std::vector<Json*> users, PackedAccessor packed) {
  const std::optional<u64> old_accessor = whole_number(*users.front());
  if (old_accessor) {
    const std::pair key{*old_accessor,
                        digest_of(as_text(packed.bytes)).low ^ digest_of(as_text(packed.sparse_rows)).high};
    const auto [first, last] = replacements_of_accessor_.equal_range(key);
    for (auto entry = first; entry != last; ++entry) {
      Replacement& other = replacements_[entry->second];
      if (other.packed != packed) continue;
      other.users.insert(other.users.end(), users.begin(), users.end());
      return;
    }
    replacements_of_accessor_.emplace(key, replacements_.size());
  }
  replacements_.push_back({old_accessor, std::move(packed), std::move(users)});
}

void AccessorRewriter::commit() {
  if (replacements_.empty()) return;
  std::set<u64> free_views = used_views();
  choose_buffers();
  number_accessors();

  // A view is free if the old accessors were its only users.
  for (const u64 view : used_views()) free_views.erase(view);
  free_views.erase(free_views.lower_bound(list_in(document_.json, "bufferViews").size()), free_views.end());
  drop_bytes_of(free_views);
  write_views(std::move(free_views));
}

/// New data goes to the buffer of the old, or else to the first that has bytes.
void AccessorRewriter::choose_buffers() {
  const auto& buffers = document_.buffers;
  const u64 first_present = std::ranges::find(buffers, true, &GltfBuffer::present) - buffers.begin();
  for (Replacement& replacement : replacements_) {
    Json& accessor = replacement.packed.json;
    replacement.buffer = first_present;
    if (!accessor.contains("bufferView")) continue;
    replacement.buffer = document_.entry("bufferViews", accessor["bufferView"]).at("buffer").get<u64>();
    accessor.erase("bufferView");
  }
}

void AccessorRewriter::number_accessors() {
  Json& accessors = document_.json["accessors"];
  for (Replacement& replacement : replacements_) {
    const std::optional<u64> old_accessor = replacement.old_accessor;
    replacement.accessor = accessors.size();
    if (old_accessor && kept_accessors_.insert(*old_accessor).second) replacement.accessor = *old_accessor;
    accessors[replacement.accessor] = nullptr;  // Until its data has views.
    for (Json* user : replacement.users) *user = replacement.accessor;
  }
}

std::set<u64> AccessorRewriter::used_views() const {
  std::set<u64> used;
  for_each_number(document_.json, "", [&](const std::string& key, u64 number) {
    // Metadata extensions name their views "values" and "...Offsets".
    if (key.ends_with("ufferView") || key == "values" || key.ends_with("Offsets")) used.insert(number);
  });
  return used;
}

void AccessorRewriter::drop_bytes_of(const std::set<u64>& free_views) {
  const Json& views = list_in(document_.json, "bufferViews");
  const auto may_go_by_offsets = [](const Json& view) { return view.contains("extensions"); };
  if (std::ranges::any_of(views, may_go_by_offsets)) return;

  std::vector<std::set<std::pair<u64, u64>>> live_views_of_buffer(document_.buffers.size());
  for (u64 view = 0; view < views.size(); ++view) {
    static_cast<void>(document_.view_bytes(view));  // Throws unless it lies inside its buffer.
    if (free_views.contains(view)) continue;
    live_views_of_buffer[views.at(view).at("buffer").get<u64>()].emplace(views.at(view).value("byteOffset", u64{0}),
                                                                         view);
  }
  for (std::size_t buffer = 0; buffer < live_views_of_buffer.size(); ++buffer)
    compact_buffer(buffer, live_views_of_buffer[buffer]);
}

/// Closes the gaps between views, each of which is an offset and a number. They may overlap.
void AccessorRewriter::compact_buffer(std::size_t buffer, const std::set<std::pair<u64, u64>>& live_views) {
  const std::string& old_bytes = document_.buffers[buffer].bytes;
  std::string kept;
  const u64 alignment = document_.alignment();  // Bytes are dropped only in multiples of it.
  u64 passed = 0;                               // The old bytes before this one have been kept or dropped.
  for (const auto& [offset, number] : live_views) {
    Json& view = document_.json["bufferViews"][number];
    if (offset > passed) passed += (offset - passed) / alignment * alignment;
    const u64 dropped = passed - kept.size();
    if (dropped != 0) view["byteOffset"] = offset - dropped;

    const u64 end = std::max(passed, offset + view["byteLength"].get<u64>());
    kept.append(old_bytes, passed, end - passed);
    passed = end;
  }
  document_.buffers[buffer].bytes = std::move(kept);
}

void AccessorRewriter::write_views(std::set<u64> free_views) {
  const auto place_view = [&](Json view) {
    u64 number = list_in(document_.json, "bufferViews").size();
    if (!free_views.empty()) number = free_views.extract(free_views.begin()).value();
    set_view(number, std::move(view));
    return number;
  };
  for (const Replacement& replacement : replacements_) {
    Json accessor = replacement.packed.store(document_, replacement.buffer, place_view);
    document_.json["accessors"][replacement.accessor] = std::move(accessor);
  }

  // glTF has no empty view or buffer.
  const std::string filler(sizeof(float), '\0');
  for (const u64 view : free_views) set_view(view, document_.add_view(replacements_[0].buffer, filler));
  for (GltfBuffer& buffer : document_.buffers) {
    if (buffer.present && buffer.bytes.empty()) buffer.bytes = filler;
  }
}

void AccessorRewriter::set_view(u64 number, Json view) {
  Json& entry = document_.json["bufferViews"][number];
  for (const char* key : {"name", "extras"}) {
    if (entry.contains(key)) view[key] = entry[key];
  }
  entry = std::move(view);
}

}  // namespace meshweld::io
