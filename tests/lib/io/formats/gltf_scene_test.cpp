// What a viewer shows of a glTF, and the form of one that is written again.
#include "gltf_fixture.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/weld_file.hpp"
#include "support/files.hpp"

namespace meshweld::test {
namespace {

class GltfScene : public Gltf {
 protected:
  /// Opens the seam of the square by so much.
  void crack(float width) {
    const float y = 1 + width;
    std::memcpy(&buffer[13 * sizeof(float)], &y, sizeof y);
  }

  std::array<double, 3> far_corner() { return bounds(flattened().positions.view()).max; }

  void add_texture(const std::string& image, const Json& sampler = Json::object()) {
    primitive()["attributes"]["TEXCOORD_0"] = add_repeated(raw(0.F, 0.F), 5126, "VEC2");
    primitive()["material"] = 0;
    file["images"][0]["uri"] = io::encode_data_uri(image);
    file["samplers"][0] = sampler;
    file["textures"][0] = {{"source", 0}, {"sampler", 0}};
    file["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
  }

  Folder folder;
};

TEST_F(GltfScene, APrimitiveOfTwoMeshesMeetsItsNeighboursInEach) {
  file["meshes"][1] = file["meshes"][0];
  constexpr float gap = 0x1p-10F;
  file["meshes"][1]["primitives"][1]["attributes"]["POSITION"] =
      add(raw(1.F + gap, 0.F, 0.F, 2.F, 0.F, 0.F, 1.F + gap, 1.F, 0.F), 5126, "VEC3", 3);
  file["nodes"][1] = {{"mesh", 1}};
  file["scenes"][0]["nodes"] = {0, 1};
  Document document = open();
  document.weld({.tolerance = 0.01});
  const Json out = Json::parse(document.to_bytes());
  EXPECT_THAT(floats(out, out["meshes"][1]["primitives"][1]["attributes"]["POSITION"]),
              ElementsAre(1, 0, 0, 2, 0, 0, 1, 1, 0));
  EXPECT_EQ(out["meshes"][0]["primitives"][0]["attributes"], out["meshes"][1]["primitives"][0]["attributes"]);
}

TEST_F(GltfScene, AToleranceIsADistanceInTheSceneAtTheLargestScale) {
  crack(0x1p-10F);
  file["nodes"][0]["scale"] = {1024, 1024, 1024};
  file["nodes"][1] = {{"mesh", 0}, {"scale", {0.5, 0.5, 0.5}}};
  file["scenes"][0]["nodes"] = {0, 1};
  EXPECT_EQ(open().weld({.tolerance = 0.9}).vertices.after, 5);
  const DocumentReport closed = open().weld({.tolerance = 1.1});
  EXPECT_EQ(closed.vertices.after, 4);
  EXPECT_EQ(closed.weld.tolerance, 1.1);
  EXPECT_EQ(closed.weld.largest_move, 1);
  EXPECT_THAT(closed.bounds.max, ElementsAre(1024, 1024, 0));

  file["scenes"][0]["nodes"] = {1};  // The larger one is now hidden, and still counts.
  EXPECT_EQ(open().weld({.tolerance = 0.9}).vertices.after, 5);
  EXPECT_EQ(open().weld().bounds.max[0], 0.5);
}

TEST_F(GltfScene, AToleranceReachesIntoAMeshThatItsNodeShrinks) {
  crack(0.25F);
  file["nodes"][0]["scale"] = {0.001, 0.001, 0.001};
  EXPECT_EQ(open().weld({.tolerance = 0.0003}).vertices.after, 4);
}

TEST_F(GltfScene, NodesThatCannotBeFollowedMatterOnlyForADistance) {
  file["nodes"][0]["children"] = {0};
  EXPECT_EQ(open().weld().vertices.after, 4);
  EXPECT_THROW(open().weld({.tolerance = 0.1}), Error);
}

TEST_F(GltfScene, FlatteningAppliesTheWeightsOfTheNodeOrElseOfTheMesh) {
  primitive()["targets"] = {{{"POSITION", add_repeated(raw(0.F, 0.F, 4.F), 5126, "VEC3")}}};
  EXPECT_EQ(far_corner()[2], 0);
  file["meshes"][0]["weights"] = {0.5};
  EXPECT_EQ(far_corner()[2], 2);
  file["nodes"][1] = {{"mesh", 0}, {"weights", {-1}}};
  file["scenes"][0]["nodes"] = {0, 1};
  const Mesh mesh = flattened();
  EXPECT_EQ(bounds(mesh.positions.view()).min[2], -4);
  EXPECT_EQ(bounds(mesh.positions.view()).max[2], 2);
  EXPECT_TRUE(mesh.attributes.empty());
}

TEST_F(GltfScene, AnInvisibleNodeHidesAllBelowIt) {
  file["nodes"][1] = {{"children", {2}}, {"extensions", {{"KHR_node_visibility", {{"visible", false}}}}}};
  file["nodes"][2] = {{"mesh", 0}, {"translation", {9, 0, 0}}};
  file["scenes"][0]["nodes"] = {0, 1};
  EXPECT_THAT(far_corner(), ElementsAre(1, 1, 0));
  EXPECT_THAT(warnings, HasSubstr("invisible nodes"));
}

TEST_F(GltfScene, TheCentreOfATileIsAddedAndFollowsAScale) {
  file["extensions"]["CESIUM_RTC"]["center"] = {10, 20, 30};
  EXPECT_THAT(far_corner(), ElementsAre(11, 31, -20));
  Document document = open();
  document.weld({.scale = 2});
  EXPECT_THAT(bounds(document.flatten().positions.view()).max, ElementsAre(22, 62, -40));
}

TEST_F(GltfScene, AScaleMovesASkeletonThatIsInNoScene) {
  primitive()["attributes"]["JOINTS_0"] = add_repeated(std::string(4, '\0'), 5121, "VEC4");
  primitive()["attributes"]["WEIGHTS_0"] = add_repeated(raw(1.F, 0.F, 0.F, 0.F), 5126, "VEC4");
  file["nodes"][0]["skin"] = 0;
  file["nodes"][1] = Json::object();
  file["skins"][0]["joints"] = {1};
  Document document = open();
  EXPECT_THAT(document.weld({.scale = 2}).bounds.max, ElementsAre(2, 2, 0));
  EXPECT_THAT(bounds(document.flatten().positions.view()).max, ElementsAre(2, 2, 0));
}

TEST_F(GltfScene, SplatsAreNotConverted) {
  primitive()["extensions"]["KHR_gaussian_splatting"] = Json::object();
  EXPECT_THAT([&] { write(flattened(), "ply"); }, testing::ThrowsMessage<Error>(HasSubstr("Gaussian splats")));
}

TEST_F(GltfScene, AWebpTextureReachesAnObjAndAGltf) {
  const std::string image = "RIFF....WEBP image";
  add_texture(image);
  file["textures"][0] = {{"extensions", {{"EXT_texture_webp", {{"source", 0}}}}}};
  write_mesh(flattened(), folder / "a.obj");
  EXPECT_THAT(folder.get("a.mtl"), HasSubstr("map_Kd a-texture1.webp"));
  EXPECT_EQ(folder.get("a-texture1.webp"), image);
  const Json out = Json::parse(write(flattened(), "gltf"));
  EXPECT_EQ(out["textures"], file["textures"]);
  EXPECT_EQ(out["extensionsRequired"], Json::array({"EXT_texture_webp"}));
}

TEST_F(GltfScene, ADiffuseTextureIsTheColourMap) {
  add_texture("\x89PNG image");
  file["materials"][0] = Json::parse(R"({"extensions": {"KHR_materials_pbrSpecularGlossiness":
                                        {"diffuseFactor": [1, 0.5, 0, 1], "diffuseTexture": {"index": 0}}}})");
  write_mesh(flattened(), folder / "a.obj");
  EXPECT_THAT(folder.get("a.mtl"), testing::AllOf(HasSubstr("Kd 1 0.5 0\n"), HasSubstr("map_Kd a-texture1.png")));
}

TEST_F(GltfScene, WrappingAndFiltersGoThroughA3mfAndAreALossInAnMtl) {
  const Json sampler{{"wrapS", 33648}, {"wrapT", 33071}, {"magFilter", 9728}, {"minFilter", 9728}};
  add_texture("\x89PNG image", sampler);
  EXPECT_EQ(Json::parse(write(read("a.3mf", write(flattened(), "3mf")), "gltf"))["samplers"][0], sampler);
  EXPECT_THAT(write_mesh(flattened(), folder / "a.obj").losses.back().what,
              testing::AllOf(HasSubstr("wrapping"), HasSubstr("filter")));
}

TEST_F(GltfScene, IntegerColoursBecomeBytesInAPly) {
  primitive()["attributes"]["COLOR_0"] = add_repeated(raw(u16{37852}, u16{8352}, u16{2090}, u16{65535}), 5123, "VEC4");
  file["accessors"].back()["normalized"] = true;
  EXPECT_THAT(write(flattened(), "ply", {.encoding = Encoding::ascii}),
              testing::AllOf(HasSubstr("uchar red"), HasSubstr(" 200 100 50 255\n")));
}

TEST_F(GltfScene, WideIndicesBecomeNarrow) {
  primitive()["indices"] = add(raw(0, 1, 2, 3, 4, 5), 5125, "SCALAR", 6);
  const Json out = edited();
  EXPECT_EQ(out["accessors"][primitive()["indices"].get<int>()]["componentType"], 5123);
}

TEST_F(GltfScene, APrimitiveGetsNoIndicesThatCostMoreThanTheySave) {
  std::string soup;
  for (int corner = 0; corner < 30; ++corner)
    soup += raw(static_cast<float>(corner % 29), static_cast<float>(corner % 29 % 2), 0.F);
  primitive()["attributes"]["POSITION"] = add(soup, 5126, "VEC3", 30);
  Document document = open();
  const DocumentReport result = document.weld();
  EXPECT_EQ(result.vertices.after, 30);
  EXPECT_EQ(result.weld.remap.back(), 29);
  EXPECT_EQ(Json::parse(document.to_bytes()), Json::parse(text()));
}

TEST_F(GltfScene, TheJsonKeepsItsIndentation) {
  const Json whole = Json::parse(text());
  for (const std::string& stored : {whole.dump(), whole.dump(4), whole.dump(1, '\t')})
    EXPECT_EQ(Document::from_bytes(stored, "a.gltf").to_bytes(), stored + "\n");
}

TEST_F(GltfScene, AGlbHoldsTheImagesThatItsGltfNamed) {
  add_texture("");
  file["images"][0]["uri"] = "maps/wood.png";
  folder.put("in/maps/wood.png", "\x89PNG wood");
  const fs::path input = folder.put("in/a.gltf", text());
  weld_file(input, folder / "a.glb");
  EXPECT_THAT(folder.get("a.glb"),
              testing::AllOf(HasSubstr("PNG wood"), HasSubstr("image/png"), testing::Not(HasSubstr("wood.png"))));
  weld_file(input, folder / "b.glb", {.copy_references = false});
  EXPECT_THAT(folder.get("b.glb"), HasSubstr("in/maps/wood.png"));
}

}  // namespace
}  // namespace meshweld::test
