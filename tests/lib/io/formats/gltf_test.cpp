// Editing a glTF, and refusing a bad one.
#include "gltf_fixture.hpp"

namespace meshweld::test {
namespace {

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
  Document document = open();
  EXPECT_EQ(document.weld().vertices.after, 6);
  EXPECT_EQ(document.weld({.ignore = {"_HEAT"}}).vertices.after, 5);
  const Json out = Json::parse(document.to_bytes());
  EXPECT_EQ(bytes(out, 2), raw(1, 2, 3, 1, 65535));
  const Json& target = out["accessors"][3];
  EXPECT_FALSE(target.contains("bufferView"));
  EXPECT_EQ(view_bytes(out, target["sparse"]["indices"]["bufferView"]), raw<u16>(3));
  EXPECT_EQ(view_bytes(out, target["sparse"]["values"]["bufferView"]), raw(0.F, 0.F, 9.F));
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
  EXPECT_THAT(warnings, HasSubstr("passed through unwelded, since it is compressed"));
}

TEST_F(Gltf, SparseRowsFollowTheirVerticesAndZerosStayWithoutData) {
  const Json sparse{{"count", 1},
                    {"indices", {{"bufferView", view("\5")}, {"componentType", 5121}}},
                    {"values", {{"bufferView", view(raw(0.F, 0.F, 9.F))}}}};
  file["accessors"].push_back({{"componentType", 5126}, {"type", "VEC3"}, {"count", 6}, {"sparse", sparse}});
  file["accessors"].push_back({{"componentType", 5126}, {"type", "VEC3"}, {"count", 6}});
  primitive()["targets"] = Json::parse(R"([{"POSITION": 2}, {"POSITION": 3}])");
  const Json out = edited();
  EXPECT_EQ(view_bytes(out, out["accessors"][2]["sparse"]["indices"]["bufferView"]), raw<u16>(3));
  EXPECT_EQ(out["accessors"][3], Json({{"componentType", 5126}, {"type", "VEC3"}, {"count", 4}}));
}

TEST_F(Gltf, PrimitivesThatShareVerticesAreThePartsOfOneMesh) {
  Json& primitives = file["meshes"][0]["primitives"];
  primitives[1] = primitives[0];
  primitives[2] = primitives[0];
  primitives[0]["indices"] = add_indices({0, 1, 2});
  primitives[1]["indices"] = add_indices({0, 3, 1});  // It collapses.
  primitives[2]["indices"] = add_indices({3, 4, 5});
  file["meshes"][1] = file["meshes"][0];
  Document document = open();
  ASSERT_EQ(document.meshes().size(), 1);
  EXPECT_EQ(document.meshes()[0].parts.size(), 3);
  const DocumentReport counts = document.weld();
  EXPECT_EQ(counts.vertices.before, 6);
  EXPECT_EQ(counts.vertices.after, 4);

  const Json out = Json::parse(document.to_bytes());
  EXPECT_EQ(out["meshes"], file["meshes"]);
  EXPECT_EQ(bytes(out, 2), std::string({0, 1, 2}));
  EXPECT_EQ(bytes(out, 3), std::string({0, 0, 0}));
  EXPECT_EQ(bytes(out, 4), std::string({0, 2, 3}));

  document.meshes()[0].parts.clear();
  EXPECT_THAT([&] { return document.to_bytes(); }, fails_with(ErrorCode::invalid_argument, "keep their parts"));
}

TEST_F(Gltf, TheFacesOfAnotherMeshAreNoRepeats) {
  file["meshes"][1] = file["meshes"][0];
  file["meshes"][1]["primitives"][0]["indices"] = add_indices({3, 4, 5});
  Document document = open();
  EXPECT_EQ(document.weld({.drop_duplicate_faces = true}).faces.after, 3);
  const Json out = Json::parse(document.to_bytes());
  const Json& second = out["meshes"][1]["primitives"][0];
  EXPECT_THAT(floats(out, second["attributes"]["POSITION"]), ElementsAre(0, 0, 0, 1, 1, 0, 0, 1, 0));
  EXPECT_EQ(bytes(out, second["indices"]), std::string({0, 1, 2}));
}

TEST_F(Gltf, EditsAreSavedAlsoWhereTheOldTypeCannotHoldThem) {
  primitive()["attributes"]["POSITION"] = add_repeated(raw<u16, u16, u16>(1, 2, 3), 5123, "VEC3");
  primitive()["attributes"]["_OLD"] = add_repeated(raw(1.F), 5126, "SCALAR");
  file["meshes"][0]["primitives"][1] = primitive();
  Document document = open();
  Mesh& mesh = document.meshes()[0];
  mesh.positions.values<float>()[0] = -0.5F;
  const std::array heat{1.F, 2.F, 3.F, 4.F, 5.F, 6.F};
  mesh.attributes = {make_column("heat", view_of(heat.data(), heat.size(), 1))};

  const Json out = Json::parse(document.to_bytes());
  const Json& attributes = out["meshes"][0]["primitives"][1]["attributes"];
  EXPECT_EQ(attributes, out["meshes"][0]["primitives"][0]["attributes"]);
  EXPECT_FALSE(attributes.contains("_OLD"));
  EXPECT_THAT(floats(out, attributes["_HEAT"]), testing::ElementsAreArray(heat));
  EXPECT_EQ(floats(out, attributes["POSITION"])[0], -0.5F);
}

TEST_F(Gltf, AccessorsThatAnExtensionFillsAreNotZeros) {
  const Json plain = file;
  const auto expect_passed_through = [&] {
    const Json out = edited();
    EXPECT_EQ(out, file);
    EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("mesh 0 needs the extension 'ACME_pack'"));
    file = plain;
  };
  for (const char* owner : {"/accessors/0", "/meshes/0/primitives/0"}) {
    file["accessors"][0].erase("bufferView");
    file[Json::json_pointer(owner)]["extensions"]["ACME_pack"] = Json::object();
    expect_passed_through();
  }
  for (const char* owner : {"/accessors/0", "/bufferViews/0", "/meshes/0", "/meshes/0/primitives/0"}) {
    file["extensionsRequired"][0] = "ACME_pack";
    file[Json::json_pointer(owner)]["extensions"]["ACME_pack"] = Json::object();
    expect_passed_through();
  }
}

TEST_F(Gltf, DataByVertexNumberIsPassedThroughOrALoss) {
  for (const char* extensions : {R"({"EXT_mesh_features": {"featureIds": [{"featureCount": 6}]}})",
                                 R"({"EXT_structural_metadata": {"propertyAttributes": [0]}})"}) {
    primitive()["extensions"] = Json::parse(extensions);
    const Json out = edited();
    EXPECT_EQ(out, file);
  }
  primitive()["extensions"] = Json::parse(R"({"EXT_mesh_features": {"featureIds": [{"attribute": 0}]}})");
  EXPECT_EQ(edited()["accessors"][0]["count"], 4);
  EXPECT_THAT(warnings, Not(HasSubstr("out of date")));

  primitive()["extensions"] = Json::parse(R"({"ACME_notes": {}})");
  Document document = open();
  document.weld();
  WriteReport written;
  EXPECT_NE(document.to_bytes({}, &written), "");
  ASSERT_EQ(written.losses.size(), 1);
  EXPECT_THAT(written.losses[0].what, HasSubstr("'ACME_notes'"));
}

TEST_F(Gltf, WhatOthersAddedToAGlbStaysInAGlbAndIsOtherwiseALoss) {
  const std::string chunk = raw(u32{4}) + "ACMEdata";
  std::string glb = open().to_bytes({.format = "glb"}) + chunk;
  glb.replace(8, 4, raw(static_cast<u32>(glb.size())));
  glb += "signature";
  Document document = Document::from_bytes(glb);
  document.weld();
  WriteReport written;
  const std::string out = document.to_bytes({}, &written);
  EXPECT_THAT(out, testing::EndsWith(chunk + "signature"));
  EXPECT_EQ(out.substr(8, 4), raw(static_cast<u32>(out.size() - 9)));
  EXPECT_THAT(written.losses, IsEmpty());
  for (const char* format : {"gltf", "stl"}) {
    EXPECT_NE(document.to_bytes({.format = format}, &written), "");
    EXPECT_THAT(written.losses.at(0).what, HasSubstr("a GLB chunk of an unknown kind, the bytes after the GLB"));
  }
}

TEST_F(Gltf, IndicesMayBeSpelledAsDecimals) {
  primitive()["attributes"]["POSITION"] = 0.0;
  file["accessors"][0]["bufferView"] = 0.0;
  file["extensions"]["VENDOR_blob"]["bufferView"] = 2.0;
  file["nodes"][0]["mesh"] = 0.0;
  EXPECT_EQ(view_bytes(edited(), 2), "keep");
  EXPECT_EQ(flattened().faces.size(), 2);
  file["nodes"][0]["mesh"] = 0.5;
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("no entry '0.5'"));
}

TEST_F(Gltf, DistinctPointsNeedNoIndices) {
  primitive()["mode"] = 0;
  file["accessors"][0]["count"] = 3;
  const Json out = edited();
  EXPECT_EQ(out, file);
}

TEST_F(Gltf, LargeObjectsKeepTheOrderOfKeysAndTheLastValueOfEach) {
  std::string members;
  for (int key = 99; key != 0; --key) members += message(R"(,"k{}":{})", key, key);
  const std::string json = R"({"asset":{"version":"2.0"},"extras":{"a":1)" + members + R"(,"a":2}})";
  EXPECT_THAT(Document::from_bytes(json).to_bytes({.format = "glb"}), HasSubstr(R"({"a":2)" + members + "}"));
}

TEST_F(Gltf, FilesThatExtensionsNameAreFoundFromAnotherFolder) {
  const Folder folder;
  folder.put("in/lamp.ies", "light");
  file["extensions"]["EXT_lights_ies"]["lights"][0]["uri"] = "lamp.ies";
  file["extras"]["uri"] = "lamp.ies";
  Document::open(folder.put("in/a.gltf", text())).save(folder / "b.gltf");
  const Json out = Json::parse(folder.get("b.gltf"));
  EXPECT_EQ(out["extensions"]["EXT_lights_ies"]["lights"][0]["uri"], "in/lamp.ies");
  EXPECT_EQ(out["extras"]["uri"], "lamp.ies");
}

TEST_F(Gltf, ASmallFileCannotFillTheMemory) {
  const Json plain = file;
  const Json zeros{{"componentType", 5126}, {"type", "VEC3"}, {"count", 100'000}};
  file["accessors"][0] = zeros;
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("accessor 0 has no data, and more rows than the limit"));

  file["extras"] = std::string(100'000, ' ');
  primitive()["targets"] = std::vector<Json>(1000, {{"POSITION", 0}});
  EXPECT_THAT([&] { open().meshes(); }, fails_with(ErrorCode::too_large, "limit of 1 GiB"));

  file["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 0;
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("the flattened scene would pass the limit"));

  const Folder folder;
  folder.put("a.bin", std::string(8 << 20, ' '));
  file = plain;
  file["buffers"] = std::vector<Json>(40, {{"uri", "a.bin"}, {"byteLength", 4}});
  EXPECT_THAT([&] { read_mesh(folder.put("a.gltf", file.dump())); },
              fails_with(ErrorCode::too_large, "limit of 256 MiB"));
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
  EXPECT_THAT(with("/accessors/0/type", 3), HasSubstr("(/accessors/0/type) has to be text"));
  EXPECT_THAT(refusal("a.glb", write(read("a.gltf", good), "glb").replace(4, 1, "\1")), HasSubstr("this is glTF 1"));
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

TEST_F(Gltf, DoublesOfMetadataStayAligned) {
  view(std::string(4 + (8 - buffer.size() % 8) % 8, 'x'));  // Nothing uses it, and it stays.
  file["meshes"][0]["primitives"][0]["attributes"]["_ID"] = add_repeated(raw(0.F), 5126, "SCALAR");
  file["meshes"][0]["primitives"][0]["indices"] = add_indices(raw<u8, u8, u8, u8, u8, u8>(0, 1, 2, 3, 4, 5));
  view(std::string(8 - buffer.size() % 8, 'x'));
  const std::size_t doubles = view(raw(12.5));
  ASSERT_EQ(file["bufferViews"][doubles]["byteOffset"].get<int>() % 8, 0);
  file["extensions"]["EXT_structural_metadata"]["propertyTables"][0]["properties"]["height"]["values"] = doubles;
  for (const char* name : {"a", "abcde"}) {
    file["nodes"][0]["name"] = name;
    Document document = open();
    document.weld();
    EXPECT_EQ(document.to_bytes({.format = "glb"}).find(raw(12.5)) % 8, 0);
  }
}

TEST_F(Gltf, AScaleKeepsTheRulesOfASingleRoot) {
  const auto scaled = [&] {
    Document document = open();
    document.weld({.scale = 2});
    EXPECT_EQ(bounds(document.flatten().positions.view()).max[0], 2);
    return Json::parse(document.to_bytes());
  };
  file["extensionsUsed"] = {"GODOT_single_root"};
  EXPECT_FALSE(scaled().contains("extensionsUsed"));
  EXPECT_THAT(warnings, HasSubstr("GODOT_single_root is removed"));

  file["nodes"] = Json::parse(R"([{"name": "Body", "children": [1]}, {"mesh": 0}])");
  const Json kept = scaled();
  EXPECT_EQ(kept["extensionsUsed"], file["extensionsUsed"]);
  EXPECT_EQ(kept["scenes"], file["scenes"]);
  EXPECT_EQ(kept["nodes"][0], Json::parse(R"({"name": "Body", "children": [2]})"));
}

}  // namespace
}  // namespace meshweld::test
