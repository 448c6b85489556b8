#include "formats/gltf/complaints.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <map>

#include "base/message.hpp"
#include "base/text.hpp"

namespace meshweld::io {
namespace {

using JsonPath = Json::json_pointer;
using JsonTest = std::function<bool(const JsonPath&, const Json&)>;

/// Depth first. It leaves `path` at the value that it finds.
bool find_value(const Json& value, JsonPath& path, const JsonTest& is_sought) {
  if (is_sought(path, value)) return true;
  if (!value.is_structured()) return false;
  for (const auto& member : value.items()) {
    path.push_back(member.key());
    if (find_value(member.value(), path, is_sought)) return true;
    path.pop_back();
  }
  return false;
}

std::string place_at(const JsonPath& path) { return "(" + one_line(path.to_string()) + ") "; }

/// What glTF asks of the value under a key, if this value is not that. Otherwise nothing.
std::string unmet_demand(const JsonPath& path, const Json& value) {
  const std::string text = path.to_string();
  if (path.empty() || text.find("/extras") != std::string::npos || text.find("/extensions/") != std::string::npos)
    return "";
  const std::string& key = path.back();
  const bool is_at_top = path.parent_pointer().empty();
  const auto is_among = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::find(keys, key) != keys.end();
  };
  const auto is_list_of = [&](const auto& is_item) {
    return value.is_array() && std::all_of(value.begin(), value.end(), is_item);
  };
  const auto unless = [](bool holds, const std::string& demand) { return holds ? "" : demand; };

  if ((is_at_top && key == "nodes") ||
      is_among({"scenes", "meshes", "primitives", "targets", "accessors", "bufferViews", "buffers", "materials",
                "textures", "images", "samplers", "skins", "animations"}))
    return unless(is_list_of([](const Json& item) { return item.is_object(); }), "a list of objects");
  const std::map<std::string, std::size_t> lengths{{"matrix", 16}, {"translation", 3},     {"rotation", 4},
                                                   {"scale", 3},   {"baseColorFactor", 4}, {"emissiveFactor", 3}};
  const auto is_number = [](const Json& item) { return item.is_number(); };
  if (const auto length = lengths.find(key); length != lengths.end() && !text.ends_with("Texture/scale"))
    return unless(is_list_of(is_number) && value.size() == length->second, message("{} numbers", length->second));
  if (is_among({"nodes", "children", "joints", "weights"})) return unless(is_list_of(is_number), "a list of numbers");
  if (key.ends_with("Texture") || is_among({"asset", "attributes", "pbrMetallicRoughness", "sparse", "extensions"}))
    return unless(value.is_object(), "an object");
  if (is_among({"name", "uri", "type", "version", "alphaMode", "mimeType"})) return unless(value.is_string(), "text");
  if (key.ends_with("Factor") || is_among({"scale", "strength", "alphaCutoff", "texCoord"}))
    return unless(value.is_number(), "a number");
  return is_among({"normalized", "doubleSided"}) ? unless(value.is_boolean(), "true or false") : "";
}

}  // namespace

std::string place_of(const Json& root, const Json& value) {
  JsonPath path;
  const auto is_value = [&](const JsonPath& /*path*/, const Json& other) { return &other == &value; };
  return find_value(root, path, is_value) ? place_at(path) : "";
}

std::string explain(const Json& root, const Json::exception& error) {
  JsonPath path;
  std::string demand;
  const auto is_misfit = [&](const JsonPath& at, const Json& value) {
    demand = unmet_demand(at, value);
    return !demand.empty();
  };
  if (find_value(root, path, is_misfit)) return place_at(path) + "has to be " + demand;
  const std::string text = error.what();
  return one_line(text.substr(text.find(']') + 2));
}

}  // namespace meshweld::io
