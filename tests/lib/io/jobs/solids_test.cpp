// A solid stays one, whatever is done to it by default.
#include <numbers>
#include <random>

#include "mesh/append.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/triangulate.hpp"
#include "meshweld/weld_file.hpp"
#include "support/command.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

/// A prism over a random star, with polygons for its lids and sides, at a slant.
class RandomPrism {
 public:
  RandomPrism(std::mt19937& random, const Point3& place, double size) {
    const auto share = [&] { return static_cast<double>(random() % 1000) / 1000; };
    const auto rays = static_cast<u32>(3 + random() % 9);
    std::vector<Point3> rim;
    for (u32 ray = 0; ray < rays; ++ray) {
      const double angle = 2 * std::numbers::pi * (ray + 0.3 * share()) / rays;
      rim.push_back(Point3{std::cos(angle), std::sin(angle), 0} * (0.3 + share()));
    }
    // Some edges have a vertex in their middle, which both of their faces share.
    std::vector<u32> corner_of_ray;
    for (u32 ray = 0; ray < rays; ++ray) {
      corner_of_ray.push_back(static_cast<u32>(points_.size()));
      points_.push_back(rim[ray]);
      if (random() % 3 == 0) points_.push_back((rim[ray] + rim[(ray + 1) % rays]) / 2);
      area += size * size * (length(rim[(ray + 1) % rays] - rim[ray]) + cross(rim[ray], rim[(ray + 1) % rays]).z);
    }
    const auto count = static_cast<u32>(points_.size());
    corner_of_ray.push_back(count);
    for (u32 k = 0; k < count; ++k) points_.push_back(points_[k] + Point3{0, 0, 1});

    std::vector<u32> bottom;
    std::vector<u32> top;
    for (u32 k = 0; k < count; ++k) {
      bottom.push_back(count - 1 - k);
      top.push_back(count + k);
    }
    add_face(bottom, random);
    add_face(top, random);
    for (u32 ray = 0; ray < rays; ++ray) {
      std::vector<u32> side;
      for (u32 k = corner_of_ray[ray]; k <= corner_of_ray[ray + 1]; ++k) side.push_back(k % count);
      for (std::size_t k = side.size(); k != 0; --k) side.push_back(count + side[k - 1]);
      add_face(side, random);
    }
    for (Point3& point : points_) {
      const Point3 turned =
          Point3{0.6, 0.48, 0.64} * point.x + Point3{-0.8, 0.36, 0.48} * point.y + Point3{0, -0.8, 0.6} * point.z;
      point = place + turned * size;
    }
    mesh.positions = make_column("position", view_of(&points_[0].x, points_.size(), 3));
  }

  Mesh mesh{.faces = {.offsets = {0}}};
  double area = 0;

 private:
  void add_face(std::vector<u32> corners, std::mt19937& random) {
    std::rotate(corners.begin(), corners.begin() + static_cast<int>(random() % corners.size()), corners.end());
    mesh.faces.indices.insert(mesh.faces.indices.end(), corners.begin(), corners.end());
    mesh.faces.offsets.push_back(mesh.faces.indices.size());
  }

  std::vector<Point3> points_;
};

/// The triangles of a file, where its scene puts them.
Facets facets_in(const fs::path& file) {
  const Mesh mesh = read_mesh(file);
  const Array<u32> corners = triangles_of(mesh);
  Facets facets(corners.size() / 3);
  for (std::size_t c = 0; c < corners.size(); ++c) facets[c / 3][c % 3] = point_of(mesh, corners[c]);
  return facets;
}

double area_of(const Facets& facets) {
  double area = 0;
  for (const auto& [a, b, c] : facets) area += length(winding_normal(a, b, c)) / 2;
  return area;
}

class Solids : public CommandTest {
 protected:
  static constexpr std::array formats{"obj", "ply", "stl", "off", "3mf", "glb", "gltf"};

  /// Two cubes that touch, each with vertices of its own.
  void put_touching(const std::string& name, const Point3& second = {1, 1, 0}) const {
    write_mesh(welded(cube() + cube(second), {.manifold = true}), folder / name);
  }

  [[nodiscard]] bool is_solid(const std::string& name) const {
    return Verdict(read_mesh(folder / name)).is_closed_manifold;
  }
};

TEST_F(Solids, OneWithoutTouchingPartsStaysSolidAndKeepsItsAreaFromAnyFormatToAny) {
  constexpr unsigned pairs = formats.size() * formats.size();
  for (unsigned seed = 0; seed < 3 * pairs; ++seed) {
    std::mt19937 random(seed);
    const std::string from = formats.at(seed % formats.size());
    const std::string to = formats.at(seed % pairs / formats.size());
    SCOPED_TRACE(message("{}: {} to {}", seed, from, to));
    const double size = std::array{0.001, 1.0, 300.0}.at(random() % 3);
    std::vector<Mesh> parts;
    double area = 0;
    for (auto part = static_cast<unsigned>(1 + random() % 3); part != 0; --part) {
      RandomPrism prism(random, {5.0 * part * size, 0, 0}, size);
      area += prism.area;
      if (seed % 2 == 0) prism.mesh.parts = {{.object = message("part{}", part), .starts_object = true}};
      parts.push_back(std::move(prism.mesh));
    }
    write_mesh(append_meshes(std::move(parts)), folder / ("in." + from));
    const fs::path output = folder / ("out." + to);
    const FileReport report = weld_file(folder / ("in." + from), output, {.require = Requirement::solid});

    const Facets facets = facets_in(output);
    const Verdict verdict(welded(facets));
    ASSERT_TRUE(verdict.is_closed_manifold);
    EXPECT_GT(verdict.volume, 0);
    EXPECT_EQ(report.requirement_met, true);
    EXPECT_EQ(inspect_file(output, {.require = Requirement::solid}).requirement_met, true);
    double scale = 1;  // 3MF is in millimetres, and glTF in metres.
    if (from == "3mf" && to.starts_with("gl")) scale = 0.001;
    if (from.starts_with("gl") && to == "3mf") scale = 1000;
    EXPECT_NEAR(area_of(facets) / (scale * scale * area), 1, 1e-5);
  }
}

TEST_F(Solids, InPlaceAndCheckLeaveThoseThatTouchAlone) {
  for (const std::string format : {"obj", "ply", "off", "3mf", "glb", "gltf"}) {
    for (const Point3& second : {Point3{1, 0, 0}, Point3{1, 1, 0}, Point3{1, 1, 1}}) {
      const std::string name = "a." + format;
      put_touching(name, second);
      const std::string before = folder.get(name);
      EXPECT_EQ(weld_file(folder / name, FileDestination::check()).changed, false) << name;
      EXPECT_EQ(weld_file(folder / name, FileDestination::in_place()).changed, false) << name;
      EXPECT_EQ(weld_file(folder / name, FileDestination::in_place(), {.mesh = {.stitch = true}}).changed, false)
          << name;
      weld_file(folder / name, folder / name);
      EXPECT_EQ(folder.get(name), before) << name;
    }
  }
}

TEST_F(Solids, InPlaceStillWeldsTheRestOfTheFile) {
  write_mesh(append_meshes({welded(cube()), welded(cube({1, 1, 0})), soup_of(sheet({5, 0, 0}, {1, 0, 0}, {0, 1, 0}))}),
             folder / "a.ply");
  EXPECT_EQ(weld_file(folder / "a.ply", FileDestination::in_place()).vertices.after, 8 + 8 + 4);
  write_mesh(soup_of(cube() + cube({1, 1, 0})), folder / "soup.ply");
  EXPECT_EQ(weld_file(folder / "soup.ply", FileDestination::in_place()).vertices.after, 14);
}

TEST_F(Solids, ASolidWithSeamsCountsToo) {
  Mesh mesh = welded(cube() + cube({1.01, 1.01, 0}), {.normals = Normals::parse("30")});
  write_mesh(mesh, folder / "a.ply");
  write_mesh(std::move(mesh), folder / "a.stl");
  for (const char* name : {"a.ply", "a.stl"}) {
    const FileReport report = weld_file(folder / name, FileDestination::in_place(), {.mesh = {.tolerance = 0.1}});
    EXPECT_EQ(report.changed, false) << name;
    EXPECT_THAT(report.warnings, testing::Contains(HasSubstr("solids are left as they are"))) << name;
  }
}

TEST_F(Solids, ThoseThatTouchAlongTheirCreasesStayApart) {
  for (const char* name : {"a.ply", "a.glb"}) {
    write_mesh(welded(cube() + cube({1, 1, 0}) + cube({0, 0, 1}), {.repair = true, .normals = Normals::parse("30")}),
               folder / name);
    ASSERT_EQ(inspect_file(folder / name, {.require = Requirement::solid}).requirement_met, true) << name;
    EXPECT_EQ(weld_file(folder / name, FileDestination::check()).changed, false) << name;
  }
}

TEST_F(Solids, OneThatSpansPrimitivesCountsToo) {
  const Facets first = cube();
  const Facets second = cube({1, 1, 0});
  const auto top = [](const Facets& facets) { return Facets(facets.end() - 2, facets.end()); };
  const auto rest = [](const Facets& facets) { return Facets(facets.begin(), facets.end() - 2); };
  Mesh mesh = append_meshes({welded(rest(first)), welded(rest(second)), welded(top(first)), welded(top(second))});
  mesh.parts = {{.material = "wall"}, {.material = "roof"}};
  mesh.parts[1].first_face = 20;
  write_mesh(std::move(mesh), folder / "a.glb");
  ASSERT_EQ(Document::open(folder / "a.glb").meshes().size(), 2);
  ASSERT_EQ(inspect_file(folder / "a.glb", {.require = Requirement::solid}).requirement_met, true);
  EXPECT_EQ(weld_file(folder / "a.glb", FileDestination::check()).changed, false);
}

TEST_F(Solids, EachObjectOfA3mfGetsAnOriginOfItsOwn) {
  Mesh far = welded(cube({5e6 + 0.1234567, 5e6, 0}, 0.1));
  Mesh near = welded(cube());
  Mesh stray{.positions = near.positions};
  write_mesh(append_meshes({far, stray}), folder / "stray.obj");
  write_mesh(append_meshes({far, near}), folder / "one.obj");
  far.parts = {{.object = "far", .starts_object = true}};
  near.parts = {{.object = "near", .starts_object = true}};
  write_mesh(append_meshes({far, near}), folder / "two.obj");
  for (const char* name : {"stray.obj", "two.obj"}) {
    EXPECT_THAT(weld_file(folder / name, folder / "a.3mf").losses, testing::IsEmpty()) << name;
    Document document = Document::open(folder / "a.3mf");
    const Mesh& stored = document.meshes().front();
    EXPECT_LT(length(point_of(stored, stored.faces.indices[0])), 1) << name;
    EXPECT_NEAR(facets_in(folder / "a.3mf")[0][0].x, 5e6 + 0.1234567, 1e-6) << name;
  }
  EXPECT_EQ(weld_file(folder / "one.obj", folder / "a.3mf").losses.size(), 1);
}

TEST_F(Solids, AnotherObjOrPlyIsWeldedByTheRules) {
  put_touching("a.ply");
  for (const char* name : {"b.obj", "b.ply"}) {
    const FileReport report = weld_file(folder / "a.ply", folder / name);
    EXPECT_EQ(report.vertices.after, 14);
    EXPECT_TRUE(report.made_non_manifold);
  }
}

TEST_F(Solids, Every3mfKeepsThemApart) {
  for (const char* name : {"a.stl", "a.ply", "a.glb", "a.3mf"}) {
    put_touching(name);
    const FileReport report = weld_file(folder / name, folder / "b.3mf", {.require = Requirement::solid});
    EXPECT_TRUE(is_solid("b.3mf")) << name;
    EXPECT_EQ(report.requirement_met, true);
    EXPECT_FALSE(report.made_non_manifold);
    EXPECT_EQ(weld_file(folder / "b.3mf", FileDestination::check()).changed, false);
  }
}

TEST_F(Solids, ClosedInputsOfAJoinStayObjectsOfTheirOwn) {
  const Facets halved = cube({5, 0, 0});
  write_mesh(soup_of({halved.begin(), halved.begin() + 5}), folder / "left.stl");
  write_mesh(soup_of({halved.begin() + 5, halved.end()}), folder / "right.stl");
  write_mesh(soup_of(cube()), folder / "lower.stl");
  write_mesh(soup_of(cube({0, 0, 1})), folder / "upper.stl");
  ASSERT_EQ(sh("meshweld left.stl lower.stl upper.stl lower.stl right.stl -o all.3mf --require solid").status, 0);
  Document document = Document::open(folder / "all.3mf");
  ASSERT_EQ(document.meshes().size(), 4);
  for (const Mesh& mesh : document.meshes()) {
    EXPECT_TRUE(Verdict(mesh).is_closed_manifold);
    EXPECT_NEAR(Verdict(mesh).volume, 1, 1e-12);
  }
}

TEST_F(Solids, TheRequirementJudgesTheFacesThatAreWritten) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  write_mesh(soup_of(cube() + Facets{{{{0, 0, 0}, {1, 0, 0}, {nan, 0, 0}}}}), folder / "nan.stl");
  write_mesh(soup_of(cube() + Facets{{{{0, 0, 0}, {0, 0, 0}, {1, 0, 0}}}}), folder / "flat.stl");
  for (const std::string run :
       {"nan.stl -o a.3mf", "nan.stl -o a.glb", "nan.stl -o a.ply", "flat.stl --keep-degenerate -o a.3mf"}) {
    const int status = sh("meshweld --require solid " + run).status;
    EXPECT_EQ(status, run.starts_with("nan") && !run.ends_with("ply") ? 0 : 1) << run;
    EXPECT_EQ(sh("meshweld info --require solid " + run.substr(run.rfind(' '))).status, status) << run;
  }
}

}  // namespace
}  // namespace meshweld::test
