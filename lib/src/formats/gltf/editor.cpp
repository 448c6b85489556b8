// Extensions that we do not know may name accessors and buffer views by number, so no entry ever changes its number:
// new data takes over the entries that the old data leaves free.
#include <map>
#include <set>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/primitive.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

/// Calls `use(key, value)` for each unsigned number in a tree.
template <class Use>
void for_each_number(const Json& tree, const std::string& key, const Use& use) {
  if (tree.is_number_unsigned()) use(key, tree.get<u64>());
  if (!tree.is_structured()) return;
  for (auto item = tree.begin(); item != tree.end(); ++item)
    for_each_number(*item, tree.is_object() ? item.key() : key, use);
}

bool same_content(const Mesh& a, const Mesh& b) {
  return a.positions.data == b.positions.data && a.faces.indices == b.faces.indices &&
         a.points.indices == b.points.indices &&
         std::ranges::equal(a.attributes, b.attributes, {}, &Column::data, &Column::data);
}

}  // namespace

struct GltfEditor::State {
  /// New data, and the places in the tree that are to name it.
  struct Replacement {
    std::optional<u64> earlier;
    PackedAccessor packed;
    std::vector<Json*> users{};
  };

  GltfDocument document;
  std::vector<Replacement> replacements{};
  std::multimap<u64, std::size_t> replacements_of{};
  std::set<u64> kept_accessors{};
  std::vector<std::string> notes{};

  void keep_accessors_in(const Json& tree) {
    for_each_number(tree, "", [&](const std::string& key, u64 number) {
      if (key != "mode" && key != "material") kept_accessors.insert(number);
    });
  }

  [[nodiscard]] bool can_edit(const Json& mesh, const Json& primitive) {
    if (!primitive.at("attributes").contains("POSITION")) return false;
    if (is_compressed(document, primitive))
      return add_once(notes, "compressed geometry is passed through unwelded"), false;
    bool can = true;
    for (const Json* owner : {&mesh, &primitive}) {
      const Json extensions = owner->value("extensions", Json::object());
      for (const auto& [name, value] : extensions.items()) {
        if (is_one_of(name, {"CESIUM_primitive_outline", "EXT_mesh_manifold", "EXT_mesh_primitive_restart",
                             "EXT_mesh_primitive_edge_visibility"})) {
          add_once(notes, "geometry with " + name + ", which goes by vertex numbers, is passed through unwelded");
          can = false;
        } else if (!is_one_of(name, {"KHR_materials_variants", "KHR_xmp_json_ld"})) {
          add_once(notes,
                   "the extension " + quote(name) + " is kept as it is; any vertex numbers in it are out of date");
        }
      }
    }
    return can;
  }

  /// Primitives that shared an accessor go on sharing it if their new data is the same.
  void replace(Json& user, PackedAccessor packed) {
    const std::optional<u64> earlier = user.is_null() ? std::nullopt : std::optional(user.get<u64>());
    if (earlier) {
      for (auto [at, end] = replacements_of.equal_range(*earlier); at != end; ++at) {
        Replacement& other = replacements[at->second];
        if (other.packed.bytes == packed.bytes && other.packed.json == packed.json) return other.users.push_back(&user);
      }
      replacements_of.emplace(*earlier, replacements.size());
    }
    replacements.push_back({earlier, std::move(packed), {&user}});
  }

  void stage(Json& primitive, const Mesh& mesh) {
    Json& indices = primitive["indices"];  // First, because adding a key moves the others.
    const auto like = [&](const Json& user) { return user.is_null() ? Json() : document.entry("accessors", user); };
    Json& positions = primitive["attributes"]["POSITION"];
    replace(positions, pack_attribute(mesh.positions, like(positions), true));
    const Column* column = mesh.attributes.data();
    for_each_attribute(primitive, true, [&](const std::string& /*name*/, Json& user) {
      replace(user, pack_attribute(*column++, like(user), false));
    });
    replace(indices,
            pack_indices(mesh.faces.indices.empty() ? mesh.points.indices : mesh.faces.indices, like(indices)));
  }

  [[nodiscard]] std::set<u64> used_views() const {
    std::set<u64> used;
    for_each_number(document.json, "", [&](const std::string& key, u64 number) {
      // Metadata extensions name their views "values" and "...Offsets".
      if (key.ends_with("ufferView") || key == "values" || key.ends_with("Offsets")) used.insert(number);
    });
    return used;
  }

  /// Drops the bytes of the free views, unless some extension goes by offsets into a buffer.
  void compact(const std::set<u64>& free) {
    const Json& views = list_in(document.json, "bufferViews");
    if (std::ranges::any_of(views, [](const Json& view) { return view.contains("extensions"); })) return;
    std::vector<std::vector<std::pair<u64, u64>>> live(document.buffers.size());  // The offset and number of each view.
    for (u64 v = 0; v < views.size(); ++v) {
      static_cast<void>(document.view_bytes(v));
      if (!free.contains(v)) live[views[v]["buffer"].get<u64>()].emplace_back(views[v].value("byteOffset", u64{0}), v);
    }
    for (std::size_t b = 0; b < live.size(); ++b) {
      std::ranges::sort(live[b]);
      std::string kept;
      u64 end = 0;
      u64 dropped = 0;  // A multiple of four, so that everything stays aligned.
      for (const auto& [offset, v] : live[b]) {
        if (offset > end) dropped += (offset - end) / 4 * 4, end += (offset - end) / 4 * 4;
        const u64 to = std::max(end, offset + views[v]["byteLength"].get<u64>());
        kept.append(document.buffers[b].bytes, end, to - end);
        end = to;
        if (dropped != 0) document.json["bufferViews"][v]["byteOffset"] = offset - dropped;
      }
      document.buffers[b].bytes = std::move(kept);
    }
  }

  void commit() {
    std::set<u64> free = used_views();
    std::vector<u64> numbers;
    std::vector<u64> homes;  // The buffer for each replacement.
    const auto first_present =
        std::ranges::find(document.buffers, true, &GltfBuffer::present) - document.buffers.begin();
    for (Replacement& r : replacements) {
      const Json& old = r.packed.json;
      homes.push_back(old.contains("bufferView") ? document.entry("bufferViews", old["bufferView"])["buffer"].get<u64>()
                                                 : first_present);
      r.packed.json.erase("bufferView");
    }
    for (Replacement& r : replacements) {
      numbers.push_back(r.earlier && kept_accessors.insert(*r.earlier).second ? *r.earlier
                                                                              : document.json["accessors"].size());
      document.json["accessors"][numbers.back()] = r.packed.json;
      for (Json* user : r.users) *user = numbers.back();
    }
    for (const u64 view : used_views()) free.erase(view);
    std::erase_if(free, [&](u64 view) { return view >= list_in(document.json, "bufferViews").size(); });
    compact(free);

    for (std::size_t r = 0; r < replacements.size(); ++r) {
      const u64 view = free.empty() ? list_in(document.json, "bufferViews").size() : free.extract(free.begin()).value();
      Json made = replacements[r].packed.add_view(document, homes[r]);
      set_view(view, std::move(made));
      document.json["accessors"][numbers[r]]["bufferView"] = view;
    }
    for (const u64 view : free)
      set_view(view, document.add_view(homes[0], std::string(4, '\0')));  // None may be empty.
    for (GltfBuffer& buffer : document.buffers) {
      if (buffer.present && buffer.bytes.empty()) buffer.bytes.resize(4);
    }
  }

  void set_view(u64 number, Json view) {
    Json& entry = document.json["bufferViews"][number];
    for (const char* key : {"name", "extras"}) {
      if (entry.contains(key)) view[key] = entry[key];
    }
    entry = std::move(view);
  }

  bool edit(Callback<Mesh&, bool> change) {
    for (const Json& animation : list_in(document.json, "animations"))
      keep_accessors_in(list_in(animation, "samplers"));
    for (const Json& skin : list_in(document.json, "skins"))
      keep_accessors_in(skin.value("inverseBindMatrices", Json()));
    for (const Json& node : list_in(document.json, "nodes")) {
      keep_accessors_in(node.value("extensions", Json::object()).value("EXT_mesh_gpu_instancing", Json()));
    }
    bool changed = false;
    for (std::size_t m = 0; m < list_in(document.json, "meshes").size(); ++m) {
      Json& owner = document.json["meshes"][m];
      for (std::size_t p = 0; p < list_in(owner, "primitives").size(); ++p) {
        Json& primitive = owner["primitives"][p];
        const std::string where = "mesh " + std::to_string(m) + ", primitive " + std::to_string(p);
        const Mesh before = can_edit(owner, primitive) ? read_primitive(document, primitive, where, true) : Mesh();
        if (before.faces.size() + before.points.size() == 0) {
          keep_accessors_in(primitive);
          continue;
        }
        Mesh mesh = before;
        change(mesh, primitive.contains("targets") || primitive["attributes"].contains("JOINTS_0"));
        changed = changed || !primitive.contains("indices") || !same_content(before, mesh);
        stage(primitive, mesh);
      }
    }
    // All primitives are rewritten or none, since one that stayed would keep alive the view that it shares with others.
    if (changed) commit();
    replacements.clear();
    replacements_of.clear();
    for (const std::string& note : notes) document.source->warn(note);
    return changed;
  }
};

GltfEditor::GltfEditor(const Source& source) : state_(std::make_unique<State>(State{GltfDocument::read(source)})) {}
GltfEditor::~GltfEditor() = default;

bool GltfEditor::edit(Callback<Mesh&, bool> change) {
  return state_->document.guarded([&] { return state_->edit(change); });
}

Mesh GltfEditor::flattened() const {
  Origin origin;
  std::vector<std::string> left_out;
  return flatten(state_->document, origin, left_out);
}

void GltfEditor::write(bool binary, Target& target) {
  state_->document.guarded([&] { state_->document.write(binary, target); });
}

}  // namespace meshweld::io
