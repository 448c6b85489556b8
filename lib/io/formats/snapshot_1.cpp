// Version 1 stored the fields of each record in a fixed order, without names or sizes, and each list after its count.
// This is that layout, which no change to a struct may touch.
#include <functional>
#include <vector>

#include "formats/snapshot.hpp"
#include "platform/portable.hpp"

namespace meshweld::io {
namespace {

/// Removes a value of version 1 from the front, and returns it as it is stored now.
using Migration = std::function<std::string(std::string_view& rest)>;

void append_sized(std::string& bytes, std::string_view value) {
  const u64 size = value.size();
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(value);
}

u64 take_count(std::string_view& rest) {
  const auto count = load<u64>(take_bytes(rest, sizeof(u64)).data());
  if (count > rest.size()) refuse_damaged_snapshot();
  return count;
}

Migration old_number(u64 size) {
  return [size](std::string_view& rest) { return std::string(take_bytes(rest, size)); };
}

Migration old_array(u64 item_size) {
  return [item_size](std::string_view& rest) {
    const u64 count = take_count(rest);
    return std::string(take_bytes(rest, count * item_size));
  };
}

Migration old_list(const Migration& item) {
  return [item](std::string_view& rest) {
    std::string bytes;
    for (u64 left = take_count(rest); left != 0; --left) append_sized(bytes, item(rest));
    return bytes;
  };
}

Migration old_optional(const Migration& value) {
  return [value](std::string_view& rest) { return take_bytes(rest, 1)[0] != 0 ? value(rest) : ""; };
}

Migration old_record(const std::vector<std::pair<std::string_view, Migration>>& fields) {
  return [fields](std::string_view& rest) {
    std::string bytes;
    for (const auto& [name, field] : fields) {
      append_sized(bytes, name);
      append_sized(bytes, field(rest));
    }
    return bytes;
  };
}

Migration old_mesh() {
  const Migration byte = old_number(1);
  const Migration word = old_number(4);
  const Migration wide = old_number(8);
  const Migration text = old_array(1);
  const Migration texts = old_list(text);
  const Migration words = old_array(4);
  const Migration wides = old_array(8);
  const Migration column = old_record({{"name", text},
                                       {"type", byte},
                                       {"components", word},
                                       {"data", text},
                                       {"offsets", wides},
                                       {"usage", word},
                                       {"component_names", texts}});
  const Migration corner_column = old_record({{"values", column}, {"indices", words}});
  const Migration elements = old_record({{"indices", words},
                                         {"offsets", wides},
                                         {"arity", word},
                                         {"attributes", old_list(column)},
                                         {"corner_attributes", old_list(corner_column)}});
  const Migration part = old_record({{"object", text},
                                     {"group", text},
                                     {"material", text},
                                     {"smoothing", text},
                                     {"statements", texts},
                                     {"first_vertex", wide},
                                     {"first_face", wide},
                                     {"first_line", wide},
                                     {"first_point", wide},
                                     {"starts_object", byte}});
  const Migration table = old_record({{"name", text}, {"rows", wide}, {"columns", old_list(column)}});
  const Migration sampler =
      old_record({{"wrap_s", word}, {"wrap_t", word}, {"mag_filter", word}, {"min_filter", word}});
  const Migration texture = old_record({{"path", text},
                                        {"bytes", text},
                                        {"scale", wides},
                                        {"offset", wides},
                                        {"clamped", byte},
                                        {"sampler", sampler},
                                        {"rotation", wide},
                                        {"uv_set", word},
                                        {"strength", wide}});
  const Migration material = old_record({{"name", text},
                                         {"colour", wides},
                                         {"emission", wides},
                                         {"metallic", wide},
                                         {"roughness", wide},
                                         {"colour_map", texture},
                                         {"normal_map", texture},
                                         {"emission_map", texture},
                                         {"alpha_mode", word},
                                         {"alpha_cutoff", wide},
                                         {"double_sided", byte},
                                         {"metallic_roughness_map", texture},
                                         {"occlusion_map", texture},
                                         {"extensions", text},
                                         {"extension_maps", old_list(texture)}});
  const Migration frame = old_record({{"metres_per_unit", wide}, {"up", word}});
  const Migration loss = old_record({{"file", text}, {"what", text}});
  const Migration library = old_record({{"text", text}, {"folder", text}});
  const Migration origin = old_record({{"format", text},
                                       {"text", byte},
                                       {"text_container", byte},
                                       {"frame", frame},
                                       {"header", text},
                                       {"face_normals_oppose", byte},
                                       {"materials", old_list(material)},
                                       {"losses", old_list(loss)},
                                       {"folder", text},
                                       {"allow_outside_references", byte},
                                       {"further_folders", texts},
                                       {"libraries", old_list(library)},
                                       {"numbered_statements", texts},
                                       {"numbering", wide}});
  return old_record({{"positions", column},
                     {"attributes", old_list(column)},
                     {"faces", elements},
                     {"lines", elements},
                     {"points", elements},
                     {"parts", old_list(part)},
                     {"tables", old_list(table)},
                     {"comments", texts},
                     {"material_libraries", texts},
                     {"origin", old_optional(origin)}});
}

}  // namespace

std::string migrate_version_1(std::string_view bytes) {
  std::string migrated = old_mesh()(bytes);
  if (!bytes.empty()) refuse_damaged_snapshot();
  return migrated;
}

}  // namespace meshweld::io
