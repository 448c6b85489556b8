// What a slicer, or a strict reader, needs of a 3MF.
#include "lib/io/formats/threemf_fixture.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;

class ThreeMfPrinting : public ThreeMf {
 protected:
  static constexpr const char* prusa_settings = "Metadata/Slic3r_PE_model.config";
  static constexpr const char* bambu_settings = "Metadata/model_settings.config";

  /// An object of one triangle at the height `id`.
  static std::string level(int id, const std::string& metadata = "") {
    return message(R"(<object id="{0}">{1}<mesh><vertices><vertex x="0" y="0" z="{0}"/><vertex x="1" y="0" z="{0}"/>)"
                   R"(<vertex x="0" y="1" z="{0}"/></vertices><triangles>{2}</triangles></mesh></object>)",
                   id, metadata, triangle(0, 1, 2));
  }

  /// The second triangle is a volume with this metadata.
  std::string prusa_project(const std::string& key, const std::string& value) const {
    const std::string settings =
        message(R"(<config><object id="1"><volume firstid="0" lastid="0"/><volume firstid="1" lastid="1">)"
                R"(<metadata type="volume" key="{}" value="{}"/></volume></object></config>)",
                key, value);
    return pack({{root, model(object())}, {prusa_settings, settings}});
  }

  /// Object 2 is there twice: first as a part of this subtype, and then as a printed one, 10 higher.
  std::string bambu_project(const std::string& subtype) const {
    const std::string holder =
        R"(<object id="3"><components><component objectid="1"/><component objectid="2"/>)"
        R"(<component objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 10"/></components></object>)";
    const std::string settings = message(R"(<config><object id="3"><part id="1" subtype="normal_part"/>)"
                                         R"(<part id="2" subtype="{}"/><part id="2" subtype="normal_part"/>)"
                                         "</object></config>",
                                         subtype);
    return pack({{root, model(level(1) + level(2) + holder, R"(<item objectid="3"/>)")}, {bambu_settings, settings}});
  }

  std::vector<double> heights_of(const std::string& bytes) {
    const std::vector<double> numbers = corner_positions(read("a.3mf", bytes));
    std::vector<double> heights;
    for (std::size_t z = 2; z < numbers.size(); z += 9) heights.push_back(numbers[z]);
    return heights;
  }
};

TEST_F(ThreeMfPrinting, PrusasHelpersAreLeftOutWithTheirVertices) {
  for (const auto& [key, value] : {std::pair{"volume_type", "SupportBlocker"},
                                   {"volume_type", "SupportEnforcer"},
                                   {"volume_type", "ParameterModifier"},
                                   {"modifier", "1"}}) {
    Document document = open(prusa_project(key, value));
    document.weld();
    const Mesh mesh = document.flatten();
    EXPECT_THAT(corner_positions(mesh), ElementsAre(0, 0, 0, 1, 0, 0, 1, 1, 0)) << value;
    EXPECT_EQ(mesh.vertex_count(), 3);
  }
  EXPECT_THAT(warnings, HasSubstr("support blockers"));
  EXPECT_EQ(read("a.3mf", prusa_project("volume_type", "ModelPart")).faces.size(), 2);
}

TEST_F(ThreeMfPrinting, BambusHelpersAreLeftOutPartByPart) {
  for (const char* subtype : {"support_blocker", "support_enforcer", "modifier_part"})
    EXPECT_THAT(heights_of(bambu_project(subtype)), ElementsAre(1, 12)) << subtype;
  EXPECT_THAT(heights_of(bambu_project("normal_part")), ElementsAre(1, 2, 12));
}

TEST_F(ThreeMfPrinting, CurasHelpersAndUnprintableItemsAreLeftOut) {
  const auto cura_project = [](const std::string& key, const std::string& value) {
    const std::string setting =
        message(R"(<metadatagroup><metadata name="cura:{}">{}</metadata></metadatagroup>)", key, value);
    return model(level(1) + level(2, setting), R"(<item objectid="1"/><item objectid="2"/>)");
  };
  for (const char* key : {"anti_overhang_mesh", "infill_mesh", "cutting_mesh", "support_mesh"}) {
    EXPECT_THAT(heights_of(cura_project(key, "True")), ElementsAre(1)) << key;
    EXPECT_THAT(heights_of(cura_project(key, "False")), ElementsAre(1, 2)) << key;
  }
  EXPECT_THAT(
      heights_of(model(level(1) + level(2), R"(<item objectid="1" printable="0"/><item objectid="2" printable="1"/>)")),
      ElementsAre(2));
  EXPECT_THAT(warnings, Not(HasSubstr("no build item places")));
  EXPECT_THAT([&] { write(read("a.3mf", model(level(1), R"(<item objectid="1" printable="0"/>)")), "stl"); },
              fails_with(ErrorCode::unsupported, "a.3mf: a slicer would print nothing of it"));
}

TEST_F(ThreeMfPrinting, ANegativePartStaysInA3mfAndIsRefusedInAConversion) {
  for (const std::string& project : {prusa_project("volume_type", "NegativeVolume"), bambu_project("negative_part")}) {
    EXPECT_EQ(edit(project), unpack(project));
    EXPECT_THAT([&] { static_cast<void>(open(project).to_bytes({.format = "stl"})); },
                fails_with(ErrorCode::unsupported, "negative part, which meshweld cannot subtract"));
    EXPECT_THAT([&] { write(read("a.3mf", project), "3mf"); }, fails_with(ErrorCode::unsupported, "negative part"));
  }
}

TEST_F(ThreeMfPrinting, AChangeRemovesTheSignatureAndIsALoss) {
  const std::string signature =
      R"(<Relationship Target="/_xmlsignatures/origin.psdsor" )"
      R"(Type="http://schemas.openxmlformats.org/package/2006/relationships/digital-signature/origin"></Relationship>)";
  const std::string welded_already = pack({{root, model(level(1))}}, root, signature);
  EXPECT_EQ(edit(welded_already), unpack(welded_already));
  EXPECT_EQ(warnings, "");
  const std::string unsigned_relationships = unpack(pack({})).at("_rels/.rels");
  EXPECT_EQ(edit(welded_already, {.scale = 2}).at("_rels/.rels"), unsigned_relationships);
  EXPECT_THAT(warnings, HasSubstr("the digital signature would no longer match, and is removed"));
  EXPECT_EQ(edit(pack({{root, model(object())}}, root, signature)).at("_rels/.rels"), unsigned_relationships);
}

TEST_F(ThreeMfPrinting, SlicesAreNeitherScaledNorTurned) {
  const std::string sliced = model(object(triangle(0, 1, 2), "", R"( s:slicestackid="2")"), built,
                                   R"(xmlns:s="http://schemas.microsoft.com/3dmanufacturing/slice/2015/07")");
  EXPECT_THAT(edit_refusal(sliced, {.scale = 2}), HasSubstr("its slices allow only moves in the plane"));
  EXPECT_THAT(edit_refusal(sliced, {.up = UpChange::parse("z:y")}), HasSubstr("its slices"));
  EXPECT_EQ(edit_refusal(sliced), "not refused");
  EXPECT_THAT(
      edit_refusal(model(level(1), R"(<item objectid="1" transform="1e30 0 0 0 1 0 0 0 1 0 0 0"/>)"), {.scale = 1e30}),
      HasSubstr("too large for a float"));
}

TEST_F(ThreeMfPrinting, WhatIsAskedOfAMeshThatIsPassedThroughIsRefused) {
  const std::string unknown = model(object(triangle(0, 1, 2), "<x:knots/>"));
  EXPECT_EQ(edit_refusal(unknown), "not refused");
  EXPECT_THAT(edit_refusal(unknown, {.repair = true}), AllOf(HasSubstr("`repair` cannot"), HasSubstr("'knots'")));
}

TEST_F(ThreeMfPrinting, ACutThatWouldMisplacePaintOrATextureIsRefused) {
  const auto with_t_junction = [](const std::string& attributes) {
    return model(
        message(R"(<object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/>)"
                R"(<vertex x="1" y="1" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="-1" z="0"/></vertices>)"
                "<triangles>{}</triangles></mesh></object>",
                triangle(0, 1, 2, attributes) + triangle(3, 0, 4) + triangle(1, 3, 4)));
  };
  EXPECT_THAT(edit_refusal(with_t_junction(R"( paint_supports="841")"), {.stitch = true}),
              HasSubstr("painting inside triangle 0"));
  EXPECT_THAT(edit_refusal(with_t_junction(R"( pid="2" p1="0" p2="1" p3="2")"), {.stitch = true}),
              HasSubstr("a texture or a gradient"));
  EXPECT_EQ(edit_refusal(with_t_junction(R"( paint_supports="4" pid="2" p1="1")"), {.stitch = true}), "not refused");
}

TEST_F(ThreeMfPrinting, AMeshThatAProgramHasWeldedIsWrittenAsAManifold) {
  const Mesh joined = test::welded(cube() + cube({1, 1, 0}));
  ASSERT_FALSE(Verdict(joined).is_closed_manifold);
  const std::string bytes = write(joined, "3mf");
  EXPECT_TRUE(Verdict(read("a.3mf", bytes)).is_closed_manifold);

  Document document = open(bytes);
  weld_mesh(document.meshes()[0]);
  EXPECT_TRUE(Verdict(read("a.3mf", document.to_bytes())).is_closed_manifold);
}

TEST_F(ThreeMfPrinting, TextHasNoReferenceToACharacterByNumber) {
  Mesh mesh = test::welded(cube());
  mesh.comments = {"one", "two\tthree"};
  mesh.parts = {{.object = "a\tb"}};
  const std::string bytes = write(mesh, "3mf");
  EXPECT_THAT(unpack(bytes).at(root), Not(HasSubstr("&#")));
  EXPECT_EQ(read("a.3mf", bytes).comments, mesh.comments);
}

TEST_F(ThreeMfPrinting, MapCoordinatesAreStoredNearTheOriginAndPutBack) {
  for (const Point3& place : {Point3{500'000.125, 4'000'000, 100}, Point3{5e8, 4e9, 0}}) {
    const Mesh mesh = test::welded(cube(place, 0.0625));
    const std::string bytes = write(mesh, "3mf");
    Document document = open(bytes);
    Mesh stored = document.meshes()[0];
    stored.positions = reshape_items(stored.positions, Scalar::float32);
    EXPECT_EQ(weld_mesh(stored).degenerate_faces, 0);
    EXPECT_EQ(corner_positions(read("a.3mf", bytes)), corner_positions(mesh));
  }
  EXPECT_THAT([&] { write(test::welded(cube({}, 3e9)), "3mf"); }, fails_with(ErrorCode::unsupported, "2,000 km"));
}

}  // namespace
}  // namespace meshweld::test
