#include <nlohmann/json.hpp>

#include "formats/gltf/uri.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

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
    Document document = Document::from_bytes(text(), "a.gltf", {.on_warning = collect()});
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

  Json file =
      Json::parse(R"({"asset": {"version": "2.0"}, "extras": {"pi": 3.141592653589793}, "scenes": [{"nodes": [0]}],
                              "nodes": [{"name": "tile", "mesh": 0}]})");
  std::string buffer;
};

TEST_F(Gltf, AddsIndicesAndLeavesTheRest) {
  Json out = edited();
  const Json& made = out["meshes"][0]["primitives"][0];
  EXPECT_EQ(bytes(out, made["indices"]), (raw<u16, u16, u16, u16, u16, u16>(0, 1, 2, 0, 2, 3)));
  EXPECT_EQ(bytes(out, made["attributes"]["POSITION"]),
            raw(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 1.F, 1.F, 0.F, 0.F, 1.F, 0.F));
  EXPECT_EQ(out["accessors"][0]["max"], Json({1, 1, 0}));
  EXPECT_EQ(bytes(out, 1), raw(0.5F));
  EXPECT_EQ(view_bytes(out, 2), "keep");
  EXPECT_EQ(out["buffers"][0]["byteLength"], 4 + 4 + 48 + 12);
  for (const char* key : {"asset", "extras", "scenes", "nodes", "animations", "extensions"})
    EXPECT_EQ(out[key], file[key]);

  file = out;
  buffer = io::decode_data_uri(out["buffers"][0]["uri"].get<std::string>()).value();
  EXPECT_EQ(edited(), out);
}

TEST_F(Gltf, SparseMorphTargetsAndNormalisedAttributesAreInTheKey) {
  primitive()["attributes"]["_HEAT"] = add(raw<u16, u16, u16, u16, u16, u16>(1, 2, 3, 1, 4, 65535), 5123, "SCALAR", 6);
  file["accessors"].back()["normalized"] = true;
  const Json sparse{{"count", 1},
                    {"indices", {{"bufferView", view("\3")}, {"componentType", 5121}}},
                    {"values", {{"bufferView", view(raw(0.F, 0.F, 9.F))}}}};
  file["accessors"].push_back({{"componentType", 5126}, {"type", "VEC3"}, {"count", 6}, {"sparse", sparse}});
  primitive()["targets"][0]["POSITION"] = 3;
  const Json out = edited();
  EXPECT_EQ(bytes(out, 2), raw(1, 2, 3, 1, 4, 65535));
  EXPECT_EQ(bytes(out, 3), std::string(44, '\0') + raw(9.F) + std::string(24, '\0'));
}

TEST_F(Gltf, PrimitivesGoOnSharingTheirVerticesAndStripsStayStrips) {
  file["meshes"][0]["primitives"][1] = {{"attributes", {{"POSITION", 0}}},
                                        {"mode", 5},
                                        {"indices", add(raw<u8, u8, u8, u8>(3, 0, 4, 5), 5121, "SCALAR", 4)}};
  const Json out = edited();
  const Json& strip = out["meshes"][0]["primitives"][1];
  EXPECT_EQ(strip, file["meshes"][0]["primitives"][1]);
  EXPECT_EQ(bytes(out, 2), (raw<u8, u8, u8, u8>(0, 0, 2, 3)));
}

TEST_F(Gltf, CompressedGeometryIsPassedThrough) {
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", 0}};
  const Json out = edited();
  EXPECT_EQ(out, file);
  EXPECT_THAT(warnings, HasSubstr("compressed geometry is passed through"));
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("compressed"));
}

TEST_F(Gltf, NodesPlaceTheirMeshesAndAMirrorKeepsFacesOut) {
  file["nodes"][0]["scale"] = {-2, 1, 1};
  file["nodes"][1] = {{"children", {0}}, {"translation", {0, 0, 5}}, {"rotation", {0, 0, 1, 0}}};
  file["scenes"][0]["nodes"] = {1};
  EXPECT_EQ(welded("a.obj", write(read("a.gltf", text()), "obj")),
            "o tile\nv 0 0 5\nv 2 0 5\nv 2 -1 5\nv 0 -1 5\nf 1 3 2\nf 1 4 3\n");
  EXPECT_THAT(warnings, HasSubstr("leaves out: animations"));
}

TEST_F(Gltf, FaultsAreNamed) {
  const std::string good = text();
  const auto with = [&](const char* pointer, const Json& value) {
    Json changed = Json::parse(good);
    changed[Json::json_pointer(pointer)] = value;
    return refusal("a.gltf", changed.dump());
  };
  EXPECT_THAT(with("/accessors/0/count", 4'000'000'000), HasSubstr("accessor 0 runs past the end"));
  EXPECT_THAT(with("/bufferViews/0/byteLength", 999), HasSubstr("buffer view 0 runs past the end"));
  EXPECT_THAT(with("/nodes/0/children", {0}), HasSubstr("cycle"));
  EXPECT_THAT(with("/nodes/0/mesh", 4), HasSubstr("no entry '4' among the 1 meshes"));
  EXPECT_THAT(with("/nodes", "text"), HasSubstr("malformed"));
  EXPECT_THAT(with("/buffers/0/uri", "scheme:elsewhere.bin"), HasSubstr("only local files"));
  EXPECT_THAT(refusal("a.gltf", good.substr(0, 99)), HasSubstr("a.gltf:1: truncated"));
  EXPECT_THAT(refusal("a.gltf", "{\"a\":" + std::string(100'000, '[')), HasSubstr("deeper than the limit of 256"));
  EXPECT_THAT(refusal("a.glb", write(read("a.gltf", good), "glb").substr(0, 99)), HasSubstr("truncated"));
}

TEST_F(Gltf, FilesOutsideTheFolderNeedLeave) {
  const Folder folder;
  text();
  folder.put("my data.bin", buffer);
  fs::create_directory(folder / "in");
  fs::create_symlink("../my data.bin", folder / "in/link.bin");
  for (const char* uri : {"../my%20data.bin", "link.bin"}) {
    file["buffers"][0]["uri"] = uri;
    const auto path = folder.put("in/a.gltf", file.dump());
    EXPECT_THAT([&] { read_mesh(path); }, fails_with(ErrorCode::io_failure, "outside the file's folder"));
    EXPECT_EQ(read_mesh(path, {.allow_outside_references = true}).vertex_count(), 6);
  }
}

TEST_F(Gltf, MaterialsAreReadAsPeopleSaveThemAndLossesAreNamed) {
  const Folder folder;
  folder.put("a.mtl", "\xEF\xBB\xBFnewmtl a\rKd 0,5 0,25 0\rnewmtl b\r\nKd 0.5\r\nKs 1\r\nnewmtl c\nmap_bump x.png\n");
  const auto input = folder.put(
      "a.obj", "mtllib a.mtl\nv 9 9 9\nv 0 0 0\nusemtl a\np 2\nusemtl b\np 2\nusemtl c\np 2\nusemtl d\np 2\n");
  const Json out = Json::parse(write(read_mesh(input), "gltf"));
  const auto colour = [&](int m) { return out["materials"][m]["pbrMetallicRoughness"]["baseColorFactor"]; };
  EXPECT_EQ(colour(0), Json({0.5, 0.25, 0, 1}));
  EXPECT_EQ(colour(1), Json({0.5, 0.5, 0.5, 1}));
  EXPECT_EQ(colour(2), Json({1, 1, 1, 1}));
  EXPECT_THAT(
      warnings,
      testing::AllOf(HasSubstr("'d' is not defined"),
                     HasSubstr("specular colours, maps other than colour, normal and emission, unused vertices")));
}

TEST_F(Gltf, MaterialsAndTexturesGoToGlbAndBack) {
  const Folder folder;
  folder.put("wood.png", "\x89PNG image");
  folder.put("a.mtl", "newmtl oak\nKd 0.5 0.25 0\nd 0.75\nmap_Kd wood.png\n");
  const std::string geometry = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0.25\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
  write_mesh(read_mesh(folder.put("a.obj", "mtllib a.mtl\no box\nusemtl oak\n" + geometry)), folder / "b.glb");
  EXPECT_THAT(folder.get("b.glb"), HasSubstr(raw(0.F, 0.75F, 1.F, 1.F, 0.F, 0.F)));
  write_mesh(read_mesh(folder / "b.glb"), folder / "c.obj");
  EXPECT_EQ(folder.get("c.obj"), "mtllib c.mtl\no box\nusemtl oak\n" + geometry);
  EXPECT_THAT(folder.get("c.mtl"),
              testing::AllOf(HasSubstr("newmtl oak\nKd 0.5 0.25 0\nd 0.75\n"), HasSubstr("map_Kd c-texture1.png")));
  EXPECT_EQ(folder.get("c-texture1.png"), "\x89PNG image");
}

}  // namespace
}  // namespace meshweld::test
