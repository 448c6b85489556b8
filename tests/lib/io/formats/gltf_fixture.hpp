// A small glTF for tests to alter, and a way to look into the ones that are written.
#pragma once

#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/gltf/uri.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {

using Json = nlohmann::json;

class Gltf : public MeshTest {
 protected:
  /// Two triangles of a square as a soup, in a file that also has an animation and things that we do not know.
  Gltf() {
    file["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = add(
        raw(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 1.F, 1.F, 0.F, 0.F, 0.F, 0.F, 1.F, 1.F, 0.F, 0.F, 1.F, 0.F), 5126, "VEC3", 6);
    file["animations"][0]["samplers"][0] = {{"input", add(raw(0.5F), 5126, "SCALAR", 1)}, {"output", 1}};
    file["extensions"]["VENDOR_blob"]["bufferView"] = view("keep");
  }

  std::size_t view(const std::string& bytes) {
    file["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    buffer += bytes + std::string((4 - bytes.size() % 4) % 4, '\0');
    return file["bufferViews"].size() - 1;
  }

  std::size_t add(const std::string& bytes, int type, const char* shape, int count) {
    file["accessors"].push_back(
        {{"bufferView", view(bytes)}, {"componentType", type}, {"type", shape}, {"count", count}});
    return file["accessors"].size() - 1;
  }

  Json& primitive() { return file["meshes"][0]["primitives"][0]; }

  std::string text() {
    file["buffers"][0] = {{"byteLength", buffer.size()}, {"uri", io::encode_data_uri(buffer)}};
    return file.dump();
  }

  Json edited() {
    Document document = open();
    document.weld();
    return Json::parse(document.to_bytes());
  }

  static std::string view_bytes(const Json& gltf, const Json& index) {
    const Json& entry = gltf["bufferViews"][index.get<int>()];
    return io::decode_data_uri(gltf["buffers"][0]["uri"].get<std::string>())
        .value()
        .substr(entry["byteOffset"], entry["byteLength"]);
  }

  static std::string bytes(const Json& gltf, const Json& accessor) {
    return view_bytes(gltf, gltf["accessors"][accessor.get<int>()]["bufferView"]);
  }

  static std::vector<float> floats(const Json& gltf, const Json& accessor) {
    const std::string all = bytes(gltf, accessor);
    std::vector<float> values(all.size() / sizeof(float));
    std::memcpy(values.data(), all.data(), all.size());
    return values;
  }

  /// An accessor with one row for all six vertices.
  std::size_t add_repeated(const std::string& row, int type, const char* shape) {
    return add(row + row + row + row + row + row, type, shape, 6);
  }

  std::size_t add_indices(const std::string& indices) {
    return add(indices, 5121, "SCALAR", static_cast<int>(indices.size()));
  }

  Document open() { return Document::from_bytes(text(), "a.gltf", {.on_warning = collect()}); }
  Mesh flattened() { return read("a.gltf", text()); }

  Json file =
      Json::parse(R"({"asset": {"version": "2.0"}, "extras": {"pi": 3.141592653589793}, "scenes": [{"nodes": [0]}],
                              "nodes": [{"name": "tile", "mesh": 0}]})");
  std::string buffer;
};

}  // namespace meshweld::test
