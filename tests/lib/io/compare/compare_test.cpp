#include "meshweld/compare.hpp"

#include <random>

#include "formats/convert/frame.hpp"
#include "mesh/columns.hpp"
#include "mesh/frame.hpp"
#include "meshweld/gtest.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using Kind = Mismatch::Kind;
using testing::AllOf;

class Compare : public MeshTest {
 protected:
  Comparison objs(const std::string& a, const std::string& b, const CompareOptions& options = {}) {
    return compare_meshes(read("a.obj", a), read("b.obj", b), options);
  }
  Mesh through(const Mesh& mesh, const std::string& format, const WriteOptions& options = {}) {
    return read("a." + format, write(mesh, format, options));
  }

  const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
  const std::string halves = square + "f 1 2 3\nf 1 3 4\n";
};

Mesh soup_mesh(const Array<Float3>& soup) {
  return {.positions = make_column("position", view_of_rows(soup)), .faces = {counting(soup.size())}};
}

/// The same triangles in another order, each from another corner.
Mesh shuffled(Mesh mesh, unsigned seed) {
  std::mt19937 random(seed);
  const std::span triangles(reinterpret_cast<std::array<u32, 3>*>(mesh.faces.indices.data()), mesh.faces.size());
  std::ranges::shuffle(triangles, random);
  for (auto& corners : triangles)
    std::rotate(corners.begin(), corners.begin() + static_cast<int>(random() % 3), corners.end());
  return mesh;
}

TEST_F(Compare, OrderIndexingAndUnusedVerticesDoNotCount) {
  EXPECT_TRUE(objs(halves, "v 9 9 9\nv 0 1 0\nv -0 0 0\nv 1 1 0\nv 1 0 0\nv 1 1 0\nf 2 3 4\nf 6 3 5\n").same());
  EXPECT_TRUE(objs(square + "l 1 2 3\n", square + "l 3 2\nl 1 2\n").same());
  EXPECT_TRUE(
      objs("v nan 0 0\nv inf 1 0\nv 1 1 1\nf 1 2 3\n", "v 1 1 1\nv -nan 0 0\nv inf 1 0\nf 1 2 3\n", {0.1}).same());
}

TEST_F(Compare, AFaceCountsAsOftenAsItOccursAndAPointOnce) {
  for (const double tolerance : {0.0, 0.01}) {
    const Comparison twice = objs(halves, halves + "f 2 3 1\n", {tolerance});
    EXPECT_EQ(std::pair(twice.a.unmatched.faces, twice.b.unmatched.faces), std::pair(u64{0}, u64{1}));
    EXPECT_EQ(twice.mismatches.at(0).kind, Kind::missing);
    EXPECT_TRUE(objs(square + square, "v 1 1 0\n" + square, {tolerance}).same());
    EXPECT_TRUE(objs(square + "v nan 0 0\n", "v nan 0 0\nv nan 0 0\n" + square, {tolerance}).same());
    EXPECT_EQ(objs(square, square + "v 5 5 5\n", {tolerance}).b.unmatched.points, 1);
  }
  EXPECT_FALSE(objs(square + "f 1 2 3 4\n", halves).same());
  EXPECT_THAT(objs(halves, halves + "v 0 0 0\nf 1 5 2\nf 2 3 4\n").notes, ElementsAre(HasSubstr("make up 1 of those")));
}

TEST_F(Compare, AMovedVertexIsFoundAtItsPlace) {
  for (const float distance : {1e-6F, 50.0F}) {
    Mesh mesh = soup_mesh(torus_soup(40));
    weld_mesh(mesh);
    Mesh moved = mesh;
    const std::span<float> vertex = moved.positions.values<float>().subspan(300, 3);
    const std::array<double, 3> place{vertex[0], vertex[1], vertex[2]};
    vertex[2] += distance;
    const Comparison result = compare_meshes(mesh, shuffled(moved, 1));
    EXPECT_EQ(result.a.unmatched.faces, 6);
    EXPECT_EQ(result.largest_deviation, vertex[2] - place[2]);
    ASSERT_EQ(result.mismatches.size(), 6) << explain(result);
    for (const Mismatch& m : result.mismatches) EXPECT_EQ(std::pair(m.kind, m.position), std::pair(Kind::moved, place));
  }
}

TEST_F(Compare, TheToleranceIsInclusiveAndNeverHidesAFlip) {
  const std::string moved = "v 0 0 0\nv 1 0 0\nv 1 1 0.25\nv 0 1 0\nf 1 3 4\nf 1 2 3\n";
  EXPECT_EQ(objs(halves, moved, {0.25}).largest_deviation, 0.25);
  EXPECT_TRUE(objs(halves, moved, {0.25}).same());
  EXPECT_FALSE(objs(halves, moved, {0.2499}).same());
  EXPECT_FALSE(objs("v 0 0 0\n", "v 1e-200 0 0\n").same());
  const Comparison flipped = objs(halves, square + "f 1 2 3\nf 4 3 1\n", {0.1});
  ASSERT_EQ(flipped.mismatches.size(), 1);
  EXPECT_EQ(flipped.mismatches[0].kind, Kind::flipped);
}

TEST_F(Compare, NoiseWithinTheToleranceAlwaysMatchesHoweverSmallTheFaces) {
  const Mesh mesh = soup_mesh(torus_soup(30));
  for (const float jitter : {1e-5F, 0.05F, 0.5F}) {
    const Mesh noisy = shuffled(soup_mesh(torus_soup(30, false, jitter)), 2);
    EXPECT_THAT(noisy, SameMeshAs(mesh, {1.8 * jitter})) << jitter;
    EXPECT_THAT(noisy, Not(SameMeshAs(mesh, {0.5 * jitter}))) << jitter;
  }
  const Comparison exact = compare_meshes(mesh, shuffled(soup_mesh(torus_soup(30, false, 1e-3F)), 3));
  EXPECT_THAT(exact.largest_deviation, AllOf(testing::Gt(1.5e-3), testing::Lt(1.74e-3)));
}

TEST_F(Compare, TheResultIsTheSameOnAnyNumberOfThreads) {
  const Mesh a = soup_mesh(torus_soup(140));
  const Mesh b = shuffled(soup_mesh(torus_soup(140, false, 1e-4F)), 4);
  const auto text = [&] { return explain(compare_meshes(a, b, {1.6e-4})); };
  EXPECT_THAT(on_threads(1, text), AllOf(HasSubstr("differ"), on_threads(5, text)));
}

TEST_F(Compare, AttributesAreComparedAtTheirCorners) {
  const std::string a = square + "vt 0 0\nvt 1 0\nvn 0 0 1\nf 1/1/1 2/2/1 3/2/1\n";
  const std::string b = square + "vt 0 0\nvt 1 0\nvt 1 0.5\nvn 0 1 1\nf 2/2/1 3/3/1 1/1/1\n";
  const Comparison result = objs(a, b, {.ignore = {"NORMAL"}});
  ASSERT_EQ(result.mismatches.size(), 1);
  EXPECT_EQ(std::tie(result.mismatches[0].attribute, result.mismatches[0].deviation), std::tuple("uv", 0.5));
  EXPECT_THAT(result.mismatches[0].position, ElementsAre(1, 1, 0));
  EXPECT_NEAR(objs(a, b, {.normal_angle = 44}).attribute_deviations.at("normal"), 45, 1e-9);
  EXPECT_TRUE(objs(a, b, {.normal_angle = 45, .attribute_tolerances = {{"uv", 0.5}}}).same());
  EXPECT_TRUE(objs(a, b, {.ignore = {"ny", "t"}}).same());
  EXPECT_THAT(objs(a, square + "f 1 2 3\n").a.extra_attributes, testing::UnorderedElementsAre("uv", "normal"));
  EXPECT_THAT([&] { objs(a, b, {.ignore = {"uvv"}}); }, fails_with(ErrorCode::invalid_argument, "no attribute 'uvv'"));
}

TEST_F(Compare, FacesAtOnePlaceFindTheOneWithTheirValues) {
  const std::string start = square + "vt 0 0\nvt 5 5\nvt 5 5.01\n";
  EXPECT_TRUE(objs(start + "f 1/1 2/1 3/1\nf 1/2 2/2 3/2\n", start + "f 1/3 2/3 3/3\nf 1/1 2/1 3/1\n",
                   {.attribute_tolerances = {{"uv", 0.1}}})
                  .same());
}

TEST_F(Compare, LooseMatchingIsStillOneToOne) {
  const std::string start = square + "vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 3//1 4//1\n";
  const Mesh a = read("a.obj", start + "f 1//1 2//1 3//1\n"), b = read("b.obj", start + "f 1//1 3//1 4//1\n");
  EXPECT_EQ(compare_meshes(a, through(b, "glb")).a.unmatched.faces, 1);
  EXPECT_EQ(compare_meshes(a, b, {1e-9}).a.unmatched.faces, 1);
  // The first of A is nearest the first of B, but has to leave it to the second.
  const auto stack = [](const char* low, const char* high) {
    std::string obj;
    for (const char* z : {low, high})
      obj.append("v 0 0 ").append(z).append("\nv 1 0 ").append(z).append("\nv 0 1 ").append(z).append("\nf -3 -2 -1\n");
    return obj;
  };
  EXPECT_TRUE(objs(stack("0", "-0.04"), stack("0.001", "0.04"), {0.05}).same());
}

TEST_F(Compare, ALargeToleranceStillReportsTheNearestCounterpart) {
  const Mesh mesh = soup_mesh(torus_soup(60));
  EXPECT_EQ(compare_meshes(mesh, shuffled(mesh, 6), {3}).largest_deviation, 0);
  const Comparison noisy = compare_meshes(mesh, shuffled(soup_mesh(torus_soup(60, false, 1e-4F)), 7), {3});
  EXPECT_TRUE(noisy.same());
  EXPECT_LT(noisy.largest_deviation, 2e-4);
  EXPECT_EQ(objs("v 0 0 0\nv 1 0 0\n", "v 1 0 0\nv 0.125 0 0\n", {1}).largest_deviation, 0.125);
}

TEST_F(Compare, AnAttributeCountsOnEachKindOfElementAndUnderEachName) {
  EXPECT_FALSE(objs(square + "vt 0 0\nf 1/1 2/1 3/1\nl 1 4\n", square + "vt 0 0\nf 1 2 3\nl 1/1 4/1\n").same());
  const auto point = [&](const std::string& first, const std::string& second, const std::string& values) {
    return read("a.ply", "ply\nformat ascii 1.0\nelement vertex 1\n" + (ply_xyz + ("property float " + first)) +
                             "\nproperty float " + second + "\nend_header\n0 0 0 " + values + "\n");
  };
  EXPECT_FALSE(compare_meshes(point("Heat", "heat", "1 2"), point("Heat", "heat", "1 7")).same());
  EXPECT_TRUE(compare_meshes(point("Heat", "heat", "1 2"), point("heat", "Heat", "2 1")).same());
  EXPECT_TRUE(compare_meshes(point("a", "material", "1 2"), point("a", "material", "1 3"),
                             {.attribute_tolerances = {{"material", 1}}})
                  .same());
}

TEST_F(Compare, AllowancesNeitherGrowNorShrinkWithOtherThings) {
  const std::string face = "f 1/1/1 2/1/1 3/1/1\n";
  const Mesh a = read("a.obj", square + "vt 0 0\nvt 1e7 1e7\nvn 2 0 0\n" + face);
  EXPECT_FALSE(compare_meshes(a, through(read("b.obj", square + "vt 1 1\nvn 2 0 0\n" + face), "glb")).same());
  EXPECT_THAT(through(a, "glb"), SameMeshAs(a, {.attribute_tolerances = {{"all", 0.01}}}));

  const std::string rest = "\nv 0 0 0\nv 0 1 0\nf 1 2 3\n";
  EXPECT_THAT(through(read("a.obj", "v 5000000 0 0" + rest), "stl"),
              SameMeshAs(read("b.obj", "v 5000000.26 0 0" + rest), {0.3}));

  const Mesh bytes = through(read("a.obj", "v 0 0 0 0 0.2 0\n"), "ply");
  const Mesh fractions = read("b.obj", "v 0 0 0 0 0.4 0\n");
  EXPECT_NEAR(
      compare_meshes(bytes, fractions, {.attribute_tolerances = {{"color", 2}}}).attribute_deviations.at("color"), 51,
      1e-3);
  EXPECT_THAT(bytes, SameMeshAs(fractions, {.attribute_tolerances = {{"color", 51}}}));
}

TEST_F(Compare, MaterialsCountButNotObjectNames) {
  EXPECT_TRUE(objs("o one\nusemtl oak\n" + halves, "o two\nusemtl oak\n" + halves).same());
  EXPECT_THAT(explain(objs("usemtl oak\n" + halves, halves)), HasSubstr("differs in material from"));
  EXPECT_TRUE(objs("usemtl oak\n" + halves, halves, {.ignore = {"material"}}).same());
}

TEST_F(Compare, WhatOnlyAFormatChangesDoesNotCount) {
  const Mesh text =
      read("a.obj",
           "v 0.1 0 0 0.501961 0 1\nv 1.123456789 0 0 1 1 1\nv 1 1 0 0 0 0\nv 0 1 0 0 0 0\nvt 0.1 0.001\nvn 0 0 2\n"
           "usemtl a\nf 1/1/1 2/1/1 3/1/1 4/1/1\nusemtl b\nf 1/1/1 2/1/1 4/1/1\n");
  for (const Mesh& mesh : {text, read_mesh(sample("flat_cube.ply")), read_mesh(sample("crate.obj"))}) {
    for (const char* format : {"obj", "ply", "glb"}) EXPECT_THAT(through(mesh, format), SameMeshAs(mesh)) << format;
    EXPECT_THAT(through(mesh, "stl"), SameMeshAs(mesh, {.ignore = {"all"}}));
  }
  EXPECT_THAT(
      compare_meshes(text, through(text, "glb")).notes,
      ElementsAre(HasSubstr("polygons were cut"), HasSubstr("rounded, by up to"), HasSubstr("compared by name")));
  const Mesh torus = read_mesh(sample("torus.stl"));
  EXPECT_THAT(through(torus, "stl", {.encoding = Encoding::ascii}), SameMeshAs(through(through(torus, "ply"), "stl")));
}

TEST_F(Compare, ColumnsOfAProgramsOwnSurviveTheTripThroughPly) {
  Mesh mesh = read("a.obj", halves);
  const std::array<float, 24> values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};
  mesh.attributes.push_back(make_column("Tangent", view_of(values.data(), 4, 4)));
  mesh.faces.corner_attributes.push_back({make_column("wear", view_of(values.data(), 6, 2))});
  mesh.faces.attributes.push_back(
      {"ids", Scalar::float32, 1, make_column("", view_of(values.data(), 3, 1)).data, {0, 1, 3}});
  const Mesh stored = through(mesh, "ply");
  EXPECT_THAT(stored, SameMeshAs(mesh));
  for (Column* column : {&mesh.attributes[0], &mesh.faces.corner_attributes[0].values, &mesh.faces.attributes[0]}) {
    column->values<float>()[2] += 1;
    EXPECT_EQ(compare_meshes(mesh, stored).attribute_deviations.count(lower(column->name)), 1) << column->name;
  }
}

TEST_F(Compare, FacetColoursMatchTheVertexColoursTheyBecome) {
  Mesh mesh = read("a.obj", halves);
  const std::array<u8, 6> colours{255, 0, 0, 0, 0, 255};
  mesh.faces.attributes.push_back(make_column("color", view_of(colours.data(), 2, 3)));
  const Mesh stl = through(mesh, "stl");
  EXPECT_THAT(stl, SameMeshAs(mesh));
  EXPECT_THAT(through(stl, "glb"), SameMeshAs(stl));
}

TEST_F(Compare, TheFingerprintGoesByGeometryAndWindingAlone) {
  const auto print = [&](const std::string& obj) { return fingerprint(read("a.obj", obj)); };
  // A second implementation of the definition, in tests/lib/bindings/python, gives this value too.
  EXPECT_EQ(fingerprint(read_mesh(sample("crate.obj"))), "mw1-c0930a1baf3fd4dcde33728db036d100");
  EXPECT_EQ(print(halves), print("v 9 9 9\nv 0 1 0\nv -0 0 0\nv 1 1 0\nv 1 0 0\nvt 1 1\nf 2/1 3/1 4/1\nf 4 3 5\n"));
  EXPECT_EQ(print(square), print(square + square));
  const std::set<std::string> different{print(halves),
                                        print(square),
                                        print(halves + "f 1 2 3\n"),
                                        print(square + "f 1 2 3\nf 4 3 1\n"),
                                        print(halves + "l 1 2\n"),
                                        print(halves + "p 1\n"),
                                        print("v 500000.251 0 0\n"),
                                        print("v 500000.252 0 0\n")};
  EXPECT_EQ(different.size(), 8);

  const Mesh mesh = soup_mesh(torus_soup(20, false, 1e-3F));
  for (const char* format : {"obj", "ply", "stl"}) {
    EXPECT_EQ(fingerprint(through(shuffled(mesh, 5), format, {.encoding = Encoding::ascii})), fingerprint(mesh))
        << format;
  }
  EXPECT_EQ(fingerprint(through(mesh, "ply", {.precision = Precision::float64})), fingerprint(through(mesh, "glb")));
}

TEST_F(Compare, ACornerThatIsNotFiniteHidesNoMatch) {
  for (const std::string odd : {"inf", "-inf", "nan", "1e200"}) {
    const std::string start = "v 0 " + odd + " 0\nv 50 0 0\nv 51 0 0\nv 50 1 0\n";
    const std::string a = start + "v 1 0 0\nv 0 0 1\nf 1 5 6\nf 2 3 4\nl 1 5\nl 2 3\n";
    const std::string b = start + "v 3 0 0\nv 0 0 2\nf 2 3 4\nf 5 6 1\nl 2 3\nl 1 5\n";
    EXPECT_TRUE(objs(a, b, {2}).same()) << odd;
    const Comparison strict = objs(a, b, {1});
    EXPECT_EQ(strict.mismatches.at(0).kind, Kind::moved) << odd;
    EXPECT_EQ(strict.largest_deviation, 2) << odd;
  }
}

TEST_F(Compare, RoundingThatShowsIsALossAndADifference) {
  const Mesh map = read("a.obj", "v 500000 4649776.2 0\nv 500002 4649776.2 0\nv 500000 4649778.2 0\nf 1 2 3\n");
  const Mesh stl = through(map, "stl");
  EXPECT_THAT(warnings, HasSubstr("rounding to float moved vertices by up to 0.2, 10% of a short edge"));
  const Comparison result = compare_meshes(map, stl);
  EXPECT_FALSE(result.same());
  EXPECT_NEAR(result.largest_deviation, 0.2, 1e-9);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("by up to 0.2, 10% of a short edge")));
  EXPECT_TRUE(compare_meshes(map, stl, {0.21}).same());

  warnings.clear();
  const Mesh near = read("a.obj", "v 0.123456789012 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_TRUE(compare_meshes(near, through(near, "stl")).same());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Compare, FloatsAboutAFarOriginMatchTheirSource) {
  const Mesh map =
      read("a.obj", "v 500000.13 4649776.17 0\nv 500002.23 4649776.17 0\nv 500000.13 4649778.27 0\nf 1 2 3\n");
  Mesh placed = through(read("a.obj", "v 0.13 0.17 0\nv 2.23 0.17 0\nv 0.13 2.27 0\nf 1 2 3\n"), "glb");
  placed.positions = reshape_items(placed.positions, Scalar::float64);
  const auto values = placed.positions.values<double>();
  for (std::size_t at = 0; at < values.size(); at += 3) {
    values[at] += 500000;
    values[at + 1] += 4649776;
  }
  EXPECT_THAT(placed, SameMeshAs(map));
  values[0] += 1e-5;
  EXPECT_FALSE(compare_meshes(map, placed).same());
}

class Frames : public Compare {
 protected:
  Mesh in_frame(const Frame& frame) {
    Mesh mesh = read("a.obj", "v 1000 2000 3000\nv 0 0 0\nv 100.1 0 0\nvn 0 0 1\nf 1//1 2//1 3//1\n");
    declare_frame(mesh, frame);
    return mesh;
  }

  static constexpr Frame printed{0.001, UpAxis::z};
};

TEST_F(Frames, AreConvertedWhereBothFormatsDeclareThem) {
  const Mesh glb = through(in_frame(printed), "glb");
  EXPECT_THAT(numbers<float>(glb.positions), ElementsAre(1, 3, -2, 0, 0, 0, 0.1001F, 0, 0));
  EXPECT_THAT(numbers<float>(glb.attributes.at(0)), ElementsAre(0, 1, 0, 0, 1, 0, 0, 1, 0));
  EXPECT_THAT(glb.faces.indices, ElementsAre(0, 1, 2));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(glb, SameMeshAs(in_frame(printed)));
  const Comparison result = compare_meshes(in_frame(printed), glb);
  EXPECT_TRUE(result.same());
  EXPECT_THAT(result.notes.at(0), HasSubstr("from metres with Y up to the first's millimetres with Z up"));
  EXPECT_FALSE(compare_meshes(in_frame(printed), in_frame({0.001, UpAxis::x})).same());
}

TEST_F(Frames, AreNamedWhereTheyGoAgainstTheCustom) {
  const auto said = [&](const Frame& frame, const char* format) {
    Mesh mesh = in_frame(frame);
    mesh.faces.corner_attributes.clear();
    warnings.clear();
    EXPECT_THAT(through(mesh, format), SameMeshAs(mesh));
    return warnings;
  };
  EXPECT_THAT(said(printed, "stl"), IsEmpty());
  EXPECT_THAT(said({1, UpAxis::y}, "ply"), IsEmpty());
  EXPECT_THAT(said({}, "glb"), IsEmpty());
  EXPECT_THAT(said({0.0254, UpAxis::z}, "stl"), HasSubstr("declares inches, which"));
  EXPECT_THAT(said(printed, "obj"), HasSubstr("declares millimetres with Z up"));
}

TEST_F(Frames, OfMeshesToBeJoinedBecomeOne) {
  std::vector<Mesh> meshes{in_frame({}), in_frame(printed), in_frame({1, UpAxis::y})};
  io::Notes notes(collect());
  io::bring_into_one_frame(meshes, no_format, notes);
  EXPECT_THAT(numbers<double>(meshes[2].positions), ElementsAre(1e6, -3e6, 2e6, 0, 0, 0, 100100, 0, 0));
  EXPECT_EQ(meshes[0].positions.data, meshes[1].positions.data);
  EXPECT_EQ(origin_of(meshes[0]).frame.up, UpAxis::z);
  EXPECT_THAT(warnings, AllOf(HasSubstr(".obj input keeps its numbers"), HasSubstr("millimetres with Z up")));
}

}  // namespace
}  // namespace meshweld::test
