#include <algorithm>
#include <cmath>
#include <random>

#include "lib/io/formats/threemf_fixture.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;

TEST_F(ThreeMf, ItemsAndComponentsAreFoundInOtherPartsAndPlaced) {
  const std::string holder = R"(<object id="1" name="lid"><components><component p:path="/3D/A%20b.model" )"
                             R"(objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 5"/></components></object>)";
  const std::string item = R"(<item objectid="1" transform="2 0 0 0 2 0 0 0 2 10 0 0"/>)";
  const Parts parts{{"main.model", model(holder, item, R"(unit="inch" requiredextensions="p")")},
                    {"3d/a b.model", model(object(triangle(0, 1, 2)), "", R"(unit="inch")")}};
  const Mesh mesh = read("a.3mf", pack(parts, "main.model"));
  EXPECT_THAT(corner_positions(mesh), ElementsAre(10, 0, 10, 10, 2, 10, 8, 2, 10));
  EXPECT_EQ(mesh.parts.at(0).object, "lid");
  EXPECT_EQ(origin_of(mesh).frame.metres_per_unit, 0.0254);
  EXPECT_EQ(origin_of(mesh).frame.up, UpAxis::z);
  EXPECT_EQ(warnings, "");

  const Parts edited = edit(pack(parts, "main.model"));
  EXPECT_EQ(edited.at("main.model"), parts.at("main.model"));
  EXPECT_THAT(edited.at("3d/a b.model"), HasSubstr(R"(<vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vert)"));
}

TEST_F(ThreeMf, AnEditKeepsEveryOtherByteUnderAnyPrefix) {
  const auto text = [](const std::string& last_vertex, int last_corner) {
    return message(
        "\xEF\xBB\xBF<c:model xmlns:c='http://schemas.microsoft.com/3dmanufacturing/core/2015/02'>\r\n"
        "<!-- note --><c:metadata name='Title'>a &amp; b</c:metadata><c:resources><c:object id = '1'><c:mesh>"
        "<c:vertices>\r\n <c:vertex x=\"0.1\" y=\"123456789.12345679\" z=\"0\"/>\r\n <c:vertex x=\"1\" y=\"0\" "
        "z=\"0\"/>"
        "\r\n <c:vertex x=\"0\" y=\"1\" z=\"0\"/>{}\r\n</c:vertices><c:triangles><c:triangle v1=\"0\" v2=\"1\" "
        "v3=\"{}\"/>"
        "</c:triangles></c:mesh></c:object></c:resources><c:build><c:item objectid='1'/></c:build></c:model>",
        last_vertex, last_corner);
  };
  const std::string image("\x89PNG\0\1", 6);
  const std::string file = pack({{root, text("<c:vertex x=' +0.0' y='1e0' z='0' />", 3)}, {"Metadata/a.png", image}});
  Parts expected = unpack(file);
  expected[root] = text("", 2);
  EXPECT_EQ(edit(file), expected);
  EXPECT_EQ(warnings, "");

  const std::string clean = pack(expected);
  Document document = open(clean);
  document.weld();
  EXPECT_EQ(document.to_bytes(), clean);
}

TEST_F(ThreeMf, TheEditedPartMayFollowMostOfTheArchive) {
  std::string picture;
  for (u64 k = 0; k < 4000; ++k) picture += raw(noise(k));
  Document document =
      Document::from_bytes(pack({{"0.png", picture}, {"z.model", model(object())}}, "z.model"), "a.3mf");
  EXPECT_EQ(document.weld().vertices.after, 4);
  EXPECT_EQ(unpack(document.to_bytes()).at("0.png"), picture);
}

TEST_F(ThreeMf, ColoursGoToFacesVerticesOrCorners) {
  const std::string group =
      R"(<m:colorgroup id="2"><m:color color="#FF8000"/><m:color color="#0000ffff"/></m:colorgroup>)";
  const auto coloured = [&](const std::string& triangles, const std::string& items = built) {
    return read("a.3mf", model(group + object(triangles, "", R"( pid="2" pindex="1")"), items));
  };
  const std::string gradient = triangle(0, 1, 2, R"( p1="0" p2="0" p3="1")");
  const Mesh flat = coloured(triangle(0, 1, 2, R"( pid="2" p1="0")") + triangle(3, 4, 5));
  EXPECT_THAT(numbers<u8>(flat.faces.attributes.at(0)), ElementsAre(255, 128, 0, 0, 0, 255));

  const Mesh mirrored = coloured(gradient, R"(<item objectid="1" transform="-1 0 0 0 1 0 0 0 1 0 0 0"/>)");
  EXPECT_THAT(mirrored.faces.indices, ElementsAre(0, 2, 1));
  EXPECT_THAT(numbers<u8>(take_rows(mirrored.attributes.at(0), Array<u32>{1, 2})), ElementsAre(255, 128, 0, 0, 0, 255));

  EXPECT_EQ(coloured(gradient + triangle(0, 2, 5)).faces.corner_attributes.at(0).values.rows(), 6);
  EXPECT_EQ(warnings, "");
  EXPECT_THAT(coloured(triangle(0, 1, 2, R"( p1="2")")).faces.attributes, IsEmpty());
  EXPECT_THAT(warnings, HasSubstr("does not define"));
}

TEST_F(ThreeMf, MaterialsAndTexturesAreReadAndWrittenAnew) {
  const std::string resources =
      R"(<basematerials id="2"><base name="red" displaycolor="#FF000033"/></basematerials>)"
      R"(<m:texture2d id="3" path="/3D/wood.png"/><m:texture2dgroup id="4" texid="3">)"
      R"(<m:tex2coord u="0.25" v="0"/><m:tex2coord u="1" v="0.5"/></m:texture2dgroup>)" +
      object(triangle(0, 1, 2, R"( pid="2" p1="0")") + triangle(3, 4, 5, R"( pid="4" p1="1" p2="0" p3="1")"));
  const Mesh first = read("a.3mf", pack({{root, model(resources)}, {"3D/wood.png", "\x89PNG wood"}}));
  EXPECT_EQ(warnings, "");
  for (const Mesh& mesh : {first, read("b.3mf", write(first, "3mf"))}) {
    ASSERT_EQ(mesh.parts.size(), 2);
    EXPECT_EQ(mesh.parts[0].material, "red");
    EXPECT_THAT(origin_of(mesh).materials.at(0).colour, ElementsAre(1, 0, 0, 0.2));
    EXPECT_EQ(origin_of(mesh).materials.at(1).colour_map.bytes, "\x89PNG wood");
    const CornerColumn& uvs = mesh.faces.corner_attributes.at(0);
    EXPECT_EQ(uvs.row(0), no_index);
    EXPECT_THAT(numbers<double>(take_rows(uvs.values, Array<u64>{uvs.row(3), uvs.row(4)})),
                ElementsAre(1, 0.5, 0.25, 0));
  }
}

TEST_F(ThreeMf, PaintAndSetsFollowTheirTriangles) {
  const std::string sets = R"(<t:trianglesets><t:triangleset><t:ref index="1"/><t:ref index="2"/>)"
                           R"(<t:refrange startindex="0" endindex="2"/></t:triangleset></t:trianglesets>)";
  const std::string triangles = triangle(0, 1, 2) + triangle(0, 3, 1, R"( paint_color="4")") +
                                triangle(3, 4, 5, R"( x:mmu_segmentation='841' pid="2" p1="7")");
  EXPECT_THAT(edit(model(object(triangles, sets))).at(root),
              AllOf(HasSubstr(triangle(0, 1, 2) + triangle(0, 2, 3, R"( x:mmu_segmentation='841' pid="2" p1="7")")),
                    HasSubstr(R"(<t:triangleset><t:ref index="1"/><t:refrange startindex="0" endindex="1"/>)")));
  EXPECT_EQ(warnings, "");
}

TEST_F(ThreeMf, CornersThatMoveTakeTheirPropertiesAlong) {
  const auto reordered = [&](const std::string& attributes, const Array<u32>& order) {
    Document document = open(model(object(triangle(0, 1, 2, attributes))));
    Elements& faces = document.meshes()[0].faces;
    faces.indices = order;
    faces.corner_attributes.at(0).indices = order;
    return save(document).at(root);
  };
  EXPECT_THAT(reordered(R"( paint_color="841")", {1, 2, 0}), HasSubstr(triangle(0, 1, 2, R"( paint_color="841")")));
  EXPECT_THAT(reordered(R"( p1="4" p2="5" p3="6" paint_color="1C")", {0, 2, 1}),
              HasSubstr(triangle(0, 2, 1, R"( p1="4" p2="6" p3="5" paint_color="1C")")));
  EXPECT_EQ(warnings, "");
  EXPECT_THAT(
      [&] {
        reordered(R"( paint_color="841")", {0, 2, 1});
      },
      fails_with(ErrorCode::unsupported, "has painting inside triangle 0"));
  reordered(R"( x:grain="841")", {0, 2, 1});
  EXPECT_THAT(warnings, HasSubstr("are kept as they are"));
}

TEST_F(ThreeMf, BeamsAndBallsAreRenumbered) {
  const auto lattice = [](int first, int second, int collapsed) {
    return message(
        R"(<b:beamlattice radius="1"><b:beams><b:beam v1="{0}" v2="{1}" r1="2.50"/><b:beam v1="0" v2="{2}"/>)"
        R"(</b:beams><b:balls><b:ball vindex="{1}"/></b:balls></b:beamlattice>)",
        first, second, collapsed);
  };
  const std::string file = model(object("", lattice(4, 5, 3)));
  EXPECT_THAT(edit(file, {.drop_unused = true}).at(root), HasSubstr(lattice(1, 2, 3)));
  EXPECT_THAT(warnings, HasSubstr("some beams have no length"));
  EXPECT_THAT(read("a.3mf", file).lines.indices, ElementsAre(4, 5, 0, 3));
  EXPECT_THAT(warnings, HasSubstr("balls, the thickness of beams"));
}

TEST_F(ThreeMf, ACollapsedTriangleThatIsKeptGetsVerticesOfItsOwn) {
  const std::string file = model(object(triangle(0, 1, 2) + triangle(0, 3, 0)));
  const Parts once = edit(file, {.keep_degenerate = true});
  EXPECT_THAT(once.at(root), HasSubstr(triangle(0, 1, 2) + triangle(4, 5, 6)));
  EXPECT_EQ(edit(pack(once), {.keep_degenerate = true}).at(root), once.at(root));
  EXPECT_THAT(edit_refusal(model(object(triangle(0, 3, 1)))), HasSubstr("without triangles"));
}

TEST_F(ThreeMf, VolumesStayApartAndKeepTheirRanges) {
  const auto settings = [](int last) {
    return message(R"(<config><object id="1"><volume firstid="0" lastid="{}"><slic3rpe:text/></volume>)"
                   R"(<volume firstid="{}" lastid="{}"/></object></config>)",
                   last, last + 1, last + 1);
  };
  const char* name = "Metadata/Slic3r_PE_model.config";
  const std::string apart = model(object(triangle(0, 1, 1) + triangle(0, 1, 2) + triangle(3, 4, 5)));
  const Parts edited = edit(pack({{root, apart}, {name, settings(1)}}));
  EXPECT_EQ(edited.at(root), model(object()));
  EXPECT_EQ(edited.at(name), settings(0));
  EXPECT_EQ(warnings, "");

  const std::string sharing = model(object(triangle(0, 1, 1) + triangle(0, 1, 2) + triangle(0, 4, 5)));
  for (const Parts& parts : {Parts{{root, sharing}, {name, settings(1)}}, Parts{{root, apart}, {name, settings(5)}},
                             Parts{{root, apart}, {name, "<config>&"}},
                             Parts{{root, apart}, {"Metadata/Slic3r_facets_annotation.json", "[{\"id\": 1}]"}}}) {
    warnings.clear();
    EXPECT_EQ(edit(pack(parts)), unpack(pack(parts)));
    EXPECT_THAT(warnings, HasSubstr("passed through unwelded"));
  }
}

TEST_F(ThreeMf, FaceCountsInSettingsStayRight) {
  const auto settings = [](int count) {
    return message(
        R"(<config><object id="2"><metadata face_count="{}"/><part id="1"><mesh_stat face_count="{}"/></part>)"
        "</object></config>",
        2 * count, count);
  };
  const std::string component = R"(<component p:path="/3D/part.model" objectid="1"/>)";
  const std::string holder = message(R"(<object id="2"><components>{0}{0}</components></object>)", component);
  const Parts edited = edit(pack({{root, model(holder, R"(<item objectid="2"/>)")},
                                  {"3D/part.model", model(object(triangle(0, 1, 2) + triangle(0, 3, 1)), "")},
                                  {"Metadata/model_settings.config", settings(2)}}));
  EXPECT_EQ(edited.at("Metadata/model_settings.config"), settings(1));
}

TEST_F(ThreeMf, UnknownExtensionsAreNeverSpoiltSilently) {
  const std::string in_mesh = model(object(triangle(3, 4, 5), R"(<x:weights vertex="3"/>)"));
  EXPECT_EQ(edit(in_mesh).at(root), in_mesh);
  EXPECT_THAT(warnings, HasSubstr("'weights'"));

  const std::string required = model(object(), built, R"(requiredextensions="x")");
  EXPECT_EQ(edit(required).at(root), required);
  EXPECT_THAT(refusal("a.3mf", required), HasSubstr("requires the unknown extension urn:other"));

  Document document = open(model(object() + R"(<x:load vertex="3"/>)"));
  document.weld();
  WriteReport written;
  EXPECT_THAT(unpack(document.to_bytes({}, &written)).at(root), HasSubstr(R"(<x:load vertex="3"/>)"));
  EXPECT_THAT(written.losses.at(0).what, HasSubstr("out of date"));
}

TEST_F(ThreeMf, BadFilesAreRefusedWithPartLineAndCause) {
  const auto packed_refusal = [&](const std::string& text) { return refusal("a.3mf", pack({{root, text}})); };
  EXPECT_EQ(packed_refusal(model(object(triangle(0, 1, 6)))),
            "a.3mf: 3D/3dmodel.model:2: <triangle> names vertex 6, but the mesh has only 6");
  EXPECT_EQ(packed_refusal(model("")), "a.3mf: 3D/3dmodel.model:3: there is no object 1");
  EXPECT_THAT(packed_refusal(model(object(triangle(0, 1, -1)))), HasSubstr("v3 of <triangle> is '-1'"));
  EXPECT_THAT(packed_refusal(model(object() + object())), HasSubstr("a second object has the id 1"));
  EXPECT_THAT(packed_refusal(model(object(), built, R"(unit="ell")")), HasSubstr("'ell' is no unit"));
  EXPECT_THAT(packed_refusal(model(object(), R"(<item objectid="1" transform="1 0 0"/>)")), HasSubstr("not 12"));
  EXPECT_THAT(packed_refusal(model(object(), R"(<item objectid="1" p:path="/b"/>)")), HasSubstr("no part '/b'"));
  EXPECT_THAT(packed_refusal(model(R"(<object id="1"><mesh><vertices><vertex x="nan"/>)")), HasSubstr("finite"));
  EXPECT_THAT(packed_refusal(model("<object id='1'>")), HasSubstr(":2: bad XML: mismatched tag"));
  EXPECT_THAT(packed_refusal("<!DOCTYPE model [<!ENTITY a 'b'>]>" + model(object())), HasSubstr("no DTD"));
  EXPECT_THAT(packed_refusal(model(R"(<object id="1"><components><component objectid="1"/></components></object>)")),
              HasSubstr("object 1 is a component of itself"));
  EXPECT_THAT(refusal("a.3mf", pack({})), HasSubstr("no part '/3D/3dmodel.model'"));

  std::string file = pack({{root, model(object())}});
  EXPECT_THAT(refusal("a.3mf", file.substr(0, file.size() / 2)), HasSubstr("truncated"));
  file[100] ^= 1;
  EXPECT_THAT(refusal("a.3mf", file), HasSubstr("3D/3dmodel.model: "));
}

TEST_F(ThreeMf, SmallFilesCannotFillTheMemory) {
  EXPECT_EQ(read("a.3mf", nest(8, 2)).faces.size(), 256);
  EXPECT_THAT(refusal("a.3mf", nest(80, 2)), HasSubstr("instances come to more than the limit"));
  EXPECT_THAT(edit(nest(80, 2)).at(root), HasSubstr(triangle(0, 2, 3)));
  EXPECT_EQ(read("a.3mf", nest(100, 1)).faces.size(), 2);
  EXPECT_THAT(refusal("a.3mf", nest(101, 1)), HasSubstr("nest deeper than the limit of 100"));

  std::string deep;
  for (int depth = 0; depth < 300; ++depth) deep += "<x:a>";
  EXPECT_THAT(refusal("a.3mf", model(deep)), HasSubstr("nest deeper than the limit of 256"));
  EXPECT_THAT(refusal("a.3mf", pack({{root, model(std::string(40 << 20, ' '))}})), HasSubstr("limit of 200 times"));
}

TEST_F(ThreeMf, ANewFileIsValidWhateverTheMeshHolds) {
  Mesh mesh = read("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 5 5 5\nf 1 2 3 4\nf 1 2 5\nf 1 1 2\nl 1 2\n");
  mesh.positions.values<double>().back() = std::nan("");
  mesh.parts = {{.object = "<a \"b\"> &\n\x01\xFF\xC3"}};
  const std::string file = write(mesh, "3mf");
  EXPECT_THAT(warnings, AllOf(HasSubstr("lines"), HasSubstr("not finite")));
  const std::string noon_on_1_january_2000("\x00\x60\x21\x28", 4);
  EXPECT_EQ(file.substr(10, 4), noon_on_1_january_2000);

  const Mesh back = read("a.3mf", file);
  EXPECT_EQ(back.parts.at(0).object, "<a \"b\"> & \uFFFD\uFFFD\uFFFD");
  EXPECT_THAT(back.faces.indices, ElementsAre(0, 1, 2, 0, 2, 3, 5, 6, 7));
  EXPECT_EQ(read("a.3mf", write(Mesh(), "3mf")).vertex_count(), 0);
}

TEST_F(ThreeMf, RandomMeshesComeBackFromWritingAndWelding) {
  const auto area_in_steps = [](const Mesh& mesh, double step) {
    const Positions at(mesh.positions.view());
    double area = 0;
    for (u64 face = 0; face < mesh.faces.size(); ++face) {
      const std::span<const u32> corners = mesh.faces.view()[face];
      area += length(winding_normal(at[corners[0]] / step, at[corners[1]] / step, at[corners[2]] / step)) / 2;
    }
    return area;
  };
  int uncut = 0;
  std::mt19937_64 random(3);
  for (int round = 0; round < 40; ++round) {
    const u64 vertices = 1 + random() % 30;
    const u64 faces = 1 + random() % 40;
    const double step = std::ldexp(static_cast<double>(random() >> 11), static_cast<int>(random() % 125) - 150);
    Mesh mesh{new_column("position", Scalar::float64, 3, vertices * faces)};
    for (double& coordinate : mesh.positions.values<double>()) coordinate = step * static_cast<double>(random() % 3);
    for (u64 corner = 0; corner < 3 * faces; ++corner)
      mesh.faces.indices.push_back(static_cast<u32>(random() % vertices));
    Column& colours = mesh.faces.attributes.emplace_back(new_column("color", Scalar::uint8, 3, faces));
    for (u8& channel : colours.values<u8>()) channel = static_cast<u8>(random());
    for (u64 face = 0; face < faces; face += 1 + random() % 20)
      mesh.parts.push_back({.object = message("from {}", face), .first_face = face});
    // Objects that shared edges would become one.
    for (std::size_t part = 0; part < mesh.parts.size(); ++part) {
      const Range own = elements_of_part(mesh, part);
      for (u64 corner = 3 * own.begin; corner < 3 * own.end; ++corner)
        mesh.faces.indices[corner] += static_cast<u32>(part * vertices);
    }

    const std::string file = write(mesh, "3mf");
    Document document = open(file);
    document.weld({.weld = {.order = round % 2 == 0 ? Order::first : Order::sorted}, .keep_degenerate = true});
    for (const std::string& bytes : {file, document.to_bytes()}) {
      const Mesh back = read("a.3mf", bytes);
      EXPECT_TRUE(std::ranges::equal(back.parts, mesh.parts, {}, &Part::object, &Part::object)) << round;
      // Where a surface touches itself, parting it can cut faces.
      EXPECT_NEAR(area_in_steps(back, step), area_in_steps(mesh, step), 1e-9) << round;
      if (back.faces.size() > faces) continue;
      ++uncut;
      EXPECT_EQ(corner_positions(back), corner_positions(mesh)) << round;
      EXPECT_EQ(numbers<u8>(back.faces.attributes.at(0)), numbers<u8>(colours)) << round;
      EXPECT_TRUE(std::ranges::equal(back.parts, mesh.parts, {}, &Part::first_face, &Part::first_face)) << round;
    }
  }
  EXPECT_GT(uncut, 50);
}

}  // namespace
}  // namespace meshweld::test
