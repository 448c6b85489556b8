// Flattening a glTF, and writing a new one.
#include <numbers>

#include "gltf_fixture.hpp"
#include "mesh/columns.hpp"

namespace meshweld::test {
namespace {

std::vector<double> row_of(const Column& column, u64 row) {
  std::vector<double> values;
  for (u32 c = 0; c < column.components; ++c) values.push_back(stream_of(column.view()).number(row, c));
  return values;
}

std::vector<double> attribute_row(const Mesh& mesh, Usage usage, u64 row) {
  const Column* column = find_column(mesh.attributes, usage);
  return column != nullptr ? row_of(*column, row) : std::vector<double>();
}

void add_gltf_texture(Json& file) {
  file["images"][0]["uri"] = io::encode_data_uri("\x89PNG image");
  file["textures"][0]["source"] = 0;
  file["meshes"][0]["primitives"][0]["material"] = 0;
}

TEST_F(Gltf, NodesPlaceTheirMeshesAndAMirrorKeepsFacesOut) {
  file["nodes"][0]["scale"] = {-2, 1, 1};
  file["nodes"][1] = {{"children", {0}}, {"translation", {0, 0, 5}}, {"rotation", {0, 0, 1, 0}}};
  file["scenes"][0]["nodes"] = {1};
  EXPECT_EQ(welded("a.obj", write(read("a.gltf", text()), "obj")),
            "o tile\nv 0 0 5\nv 2 0 5\nv 2 -1 5\nv 0 -1 5\nf 1 3 2\nf 1 4 3\n");
  EXPECT_THAT(warnings, HasSubstr("leaves out: animations"));
}

TEST_F(Gltf, TangentsTurnWithTheirNodeAndAMirrorChangesTheirHand) {
  primitive()["attributes"]["TANGENT"] = add_repeated(raw(1.F, 0.F, 0.F, 1.F), 5126, "VEC4");
  file["nodes"][0]["matrix"] = {0, 3, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  EXPECT_THAT(attribute_row(flattened(), Usage::tangent, 0), ElementsAre(0, 1, 0, -1));
}

TEST_F(Gltf, ASkinPlacesItsMeshAsItsJointsRest) {
  primitive()["attributes"]["JOINTS_0"] = add_repeated({0, 1, 0, 0}, 5121, "VEC4");
  primitive()["attributes"]["WEIGHTS_0"] = add_repeated(raw(0.75F, 0.25F, 0.F, 0.F), 5126, "VEC4");
  const std::string doubling = raw(2.F, 0.F, 0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 0.F, 1.F);
  file["skins"][0] = {{"joints", {1, 2}}, {"inverseBindMatrices", add(doubling + doubling, 5126, "MAT4", 2)}};
  file["nodes"] = Json::parse(R"([{"mesh": 0, "skin": 0, "translation": [99, 0, 0]},
                                  {"translation": [0, 1, 0], "children": [2]}, {"translation": [0, 0, 8]}])");
  EXPECT_THAT(row_of(flattened().positions, 1), ElementsAre(2, 1, 2));
  file["skins"][0]["joints"].erase(1);
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("a joint that skin 0 does not have"));
}

TEST_F(Gltf, InstancesArePlacedInsideTheirNode) {
  file["nodes"][0]["scale"] = {2, 2, 2};
  Json& attributes = file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  attributes["TRANSLATION"] = add(raw(0.F, 0.F, 0.F, 10.F, 0.F, 0.F), 5126, "VEC3", 2);
  attributes["ROTATION"] = add(raw(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 1.F, 0.F), 5126, "VEC4", 2);
  const Mesh mesh = flattened();
  ASSERT_EQ(mesh.faces.size(), 4);
  EXPECT_THAT(row_of(mesh.positions, 1), ElementsAre(2, 0, 0));
  EXPECT_THAT(row_of(mesh.positions, 7), ElementsAre(18, 0, 0));
}

TEST_F(Gltf, PrimitivesThatShareVerticesTakeOnlyThoseThatTheyUse) {
  file["meshes"][0]["primitives"][1] = primitive();
  file["meshes"][0]["primitives"][1]["indices"] = add_indices({5, 3, 4});
  primitive()["indices"] = add_indices({0, 1, 2});
  const Mesh mesh = flattened();
  EXPECT_EQ(mesh.vertex_count(), 6);
  EXPECT_THAT(mesh.faces.indices, ElementsAre(0, 1, 2, 5, 3, 4));
}

TEST_F(Gltf, TheUvsAreThoseThatTheMaterialNamesAndTransforms) {
  add_gltf_texture(file);
  primitive()["attributes"]["TEXCOORD_0"] = add_repeated(raw(0.F, 0.25F), 5126, "VEC2");
  primitive()["attributes"]["TEXCOORD_1"] = add_repeated(raw(1.F, 2.F), 5126, "VEC2");
  file["materials"][0]["occlusionTexture"]["index"] = 0;
  Json& map = file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
  map = {{"index", 0}, {"texCoord", 1}};
  map["extensions"]["KHR_texture_transform"] = {
      {"scale", {2, 3}}, {"rotation", std::numbers::pi / 2}, {"offset", {10, 20}}};
  const Mesh mesh = flattened();
  EXPECT_THAT(attribute_row(mesh, Usage::uv, 0), ElementsAre(16, 1 - 18));
  EXPECT_THAT(attribute_row(mesh, Usage::further_uv, 0), ElementsAre(0, 0.75));

  const Json out = Json::parse(write(mesh, "gltf"));
  EXPECT_EQ(out["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"], Json({{"index", 0}}));
  EXPECT_EQ(out["materials"][0]["occlusionTexture"], Json({{"index", 0}, {"texCoord", 1}}));
  EXPECT_EQ(floats(out, out["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"])[1], 0.25F);
}

TEST_F(Gltf, AnOpaqueMaterialIgnoresItsAlpha) {
  file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = {1, 0, 0, 0};
  EXPECT_EQ(origin_of(flattened()).materials.at(0).colour[3], 1);
  file["materials"][0]["alphaMode"] = "BLEND";
  EXPECT_EQ(origin_of(flattened()).materials.at(0).colour[3], 0);
}

TEST_F(Gltf, MaterialsSamplersAndAllSetsSurviveFlattening) {
  add_gltf_texture(file);
  file["textures"][0]["sampler"] = 0;
  file["samplers"][0] = {{"wrapS", 33648}, {"magFilter", 9728}};
  file["extensionsUsed"] = {"KHR_materials_clearcoat", "KHR_texture_transform"};
  file["materials"][0] = Json::parse(R"({"name": "leaf", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25,
    "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.5], "metallicFactor": 1, "roughnessFactor": 0,
                             "baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 0}},
    "normalTexture": {"index": 0, "scale": 2,
                      "extensions": {"KHR_texture_transform": {"offset": [0.5, 0.25], "rotation": 1, "scale": [2, 4]}}},
    "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
    "emissiveFactor": [0, 1, 0], "emissiveTexture": {"index": 0},
    "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatTexture": {"index": 0}}}})");
  const std::map<std::string, std::string> row_of_semantic{
      {"TANGENT", raw(0.F, 1.F, 0.F, -1.F)}, {"TEXCOORD_0", raw(0.F, 0.25F)},       {"TEXCOORD_1", raw(1.F, 0.125F)},
      {"COLOR_0", raw(1.F, 0.F, 0.5F)},      {"COLOR_1", raw(0.F, 1.F, 0.F, 0.5F)}, {"_ID", raw(1.F, 2.F)}};
  for (const auto& [semantic, row] : row_of_semantic)
    primitive()["attributes"][semantic] = add_repeated(row, 5126, message("VEC{}", row.size() / 4).c_str());

  const Json out = Json::parse(write(flattened(), "gltf"));
  for (const char* key : {"materials", "textures", "samplers", "extensionsUsed"}) EXPECT_EQ(out[key], file[key]);
  const Json& attributes = out["meshes"][0]["primitives"][0]["attributes"];
  for (const auto& [semantic, row] : row_of_semantic)
    EXPECT_THAT(bytes(out, attributes.at(semantic)), testing::StartsWith(row)) << semantic;
}

TEST_F(Gltf, MapOptionsAndEmissionOfOtherFormatsAreWritten) {
  Mesh mesh = read("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl lamp\nf 1/1 2/1 3/1\nusemtl sun\np 1\n");
  const Texture map{.path = {}, .bytes = "\x89PNG image", .scale = {2, 3}, .offset = {0.5, 0.25}, .clamped = true};
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  origin->materials = {{.name = "lamp", .emission_map = map}, {.name = "sun", .emission = {4, 2, 0}}};
  mesh.origin = origin;
  const Json out = Json::parse(write(mesh, "gltf"));
  const Json& lamp = out["materials"][0];
  EXPECT_EQ(lamp["emissiveFactor"], Json({1, 1, 1}));
  EXPECT_EQ(lamp["emissiveTexture"]["extensions"]["KHR_texture_transform"],
            Json::parse(R"({"offset": [0.5, -2.25], "scale": [2, 3]})"));
  EXPECT_EQ(out["samplers"][0], Json({{"wrapS", 33071}, {"wrapT", 33071}}));
  EXPECT_EQ(out["materials"][1]["emissiveFactor"], Json({1, 0.5, 0}));
  EXPECT_EQ(out["materials"][1]["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4);
}

TEST_F(Gltf, NumbersThatGltfForbidsAreNotWritten) {
  const Mesh mesh =
      read("a.obj", "v 0 0 0 1.5 -1 nan\nv nan 0 0 0 0 0\nv 1 0 0 0 0 0\nv 0 1 0 0 0 0\nf 1 2 3\nf 1 3 4\n");
  const Json out = Json::parse(write(mesh, "gltf"));
  const Json& made = out["meshes"][0]["primitives"][0];
  EXPECT_THAT(floats(out, made["attributes"]["POSITION"]), ElementsAre(0, 0, 0, 1, 0, 0, 0, 1, 0));
  EXPECT_THAT(floats(out, made["attributes"]["COLOR_0"]), ElementsAre(1, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(bytes(out, made["indices"]), (raw<u16, u16, u16>(0, 1, 2)));
  EXPECT_THAT(warnings,
              testing::AllOf(HasSubstr("positions that are not finite"), HasSubstr("colours outside 0 to 1")));
}

TEST_F(Gltf, AnEmptyMeshHasNoEmptyListsAndOddNamesStayText) {
  const Json nothing =
      Json::parse(R"({"asset": {"version": "2.0", "generator": "meshweld"}, "scene": 0, "scenes": [{}]})");
  EXPECT_EQ(Json::parse(write(Mesh(), "gltf")), nothing);
  EXPECT_EQ(Json::parse(write(read("a.obj", "v nan 0 0\np 1\n"), "gltf")), nothing);
  Mesh mesh = read("a.obj", "v 0 0 0\np 1\n");
  mesh.parts = {{.object = "\"a\\\n\xFF"}};
  EXPECT_EQ(Json::parse(write(mesh, "gltf"))["nodes"][0]["name"], "\"a\\\n\uFFFD");
}

TEST_F(Gltf, MapCoordinatesAreRelativeToOneOriginAndOthersToNone) {
  const std::string faces = "o a\nf 1 2 3\no b\nf 3 2 1\n";
  const Mesh map =
      read("a.obj", "v 500000.123 5000000.2 10\nv 500001.456 5000000.2 10\nv 500000.123 5000001.7 10\n" + faces);
  const std::string written = write(map, "gltf");
  const Json out = Json::parse(written);
  EXPECT_EQ(out["nodes"][0].at("translation"), out["nodes"][1].at("translation"));
  const Mesh back = read("a.gltf", written);
  for (u64 v = 0; v < 3; ++v)
    EXPECT_THAT(row_of(back.positions, v), testing::Pointwise(testing::DoubleNear(1e-6), row_of(map.positions, v)));

  const Mesh near = read("a.obj", "v 50.123 0 0\nv 51.456 0 0\nv 50.123 1.7 0\n" + faces);
  EXPECT_FALSE(Json::parse(write(near, "gltf"))["nodes"][0].contains("translation"));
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
