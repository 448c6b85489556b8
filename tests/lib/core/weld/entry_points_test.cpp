// The shared cases, through the entry points that need no other library.
#include "support/entry_points.hpp"

#include <cstring>

#include "meshweld/apply.hpp"
#include "meshweld/meshweld.h"
#include "meshweld/structs.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;

TEST(EntryPoint, WeldAndApply) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& options) {
    WeldVectors tables;
    ShadedSoup out(weld_into(vertices_of(soup), tables, options));
    const VertexBuffers buffers{{&out[0].position, sizeof(ShadedCorner)}, {{&out[0].normal, sizeof(ShadedCorner)}}};
    apply_weld(vertices_of(soup), view_of(tables), buffers, options);
    return WeldedSoup{out, tables.remap};
  });
}

TEST(EntryPoint, WeldMesh) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& options) {
    Mesh mesh{make_column("position", view_of(soup, &ShadedCorner::position)),
              {make_column("normal", view_of(soup, &ShadedCorner::normal))}};
    mesh.faces.indices.resize(soup.size());
    std::iota(mesh.faces.indices.begin(), mesh.faces.indices.end(), 0U);
    weld_mesh(mesh, {.weld = options, .keep_degenerate = true});
    ShadedSoup out(mesh.vertex_count());
    for (std::size_t v = 0; v < out.size(); ++v) {
      std::memcpy(&out[v].position, &mesh.positions.values<float>()[3 * v], sizeof out[v].position);
      std::memcpy(&out[v].normal, &mesh.attributes[0].values<float>()[3 * v], sizeof out[v].normal);
    }
    return WeldedSoup{out, {mesh.faces.indices.begin(), mesh.faces.indices.end()}};
  });
}

TEST(EntryPoint, WeldStructs) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& options) {
    auto [vertices, indices] = weld_structs<&ShadedCorner::position, &ShadedCorner::normal>(soup, options);
    return WeldedSoup{vertices, indices};
  });
}

TEST(EntryPoint, C) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& how) {
    const meshweld_view positions{&soup[0].position, soup.size(), MESHWELD_FLOAT32, 3, sizeof(ShadedCorner)};
    const meshweld_attribute normals{
        {&soup[0].normal, soup.size(), MESHWELD_FLOAT32, 3, sizeof(ShadedCorner)}, MESHWELD_MATCH_EXACT, 0};
    meshweld_options options = MESHWELD_OPTIONS_INIT;
    options.tolerance = how.tolerance;
    options.chain = how.chain ? 1 : 0;
    options.order = static_cast<int>(how.order);
    options.attributes = &normals;
    options.attribute_count = 1;
    std::vector<std::uint32_t> remap(soup.size());
    std::vector<std::uint32_t> sources(soup.size());
    std::vector<std::uint32_t> anchors(soup.size());
    std::uint64_t count = 0;
    EXPECT_EQ(meshweld_weld(&positions, remap.data(), sources.data(), anchors.data(), &count, &options), MESHWELD_OK);
    ShadedSoup out(count);
    const std::array<meshweld_destination, 2> to{
        {{&out[0].position, sizeof(ShadedCorner)}, {&out[0].normal, sizeof(ShadedCorner)}}};
    EXPECT_EQ(meshweld_apply(&positions, sources.data(), anchors.data(), count, to.data(), &options), MESHWELD_OK);
    return WeldedSoup{out, remap};
  });
}

TEST(AfterAWeld, EffectsSayHowFarVerticesMovedAndWhatKeptThemApart) {
  const std::vector<double> points{0, 0, 3, 4, 0, 0, 9, 9};
  const std::vector<int> same{1, 1, 1, 2};
  const std::vector<int> differing{1, 1, 2, 1};
  const Vertices vertices{view_of(points, 2),
                          {{view_of(same)}, {view_of(differing), Match::ignore}, {view_of(differing)}}};
  const WeldOptions options{.tolerance = 5};
  const WeldEffects effects = weld_effects(vertices, view_of(weld(vertices, options)), options);
  EXPECT_EQ(effects.largest_move, 5);
  EXPECT_EQ(effects.kept_apart, 1);
  EXPECT_THAT(effects.kept_apart_by, ElementsAre(2));
}

TEST(AfterAWeld, ABadTableIsRefusedBeforeAnythingIsWritten) {
  const std::vector<float> points{1, 2, 3, 4};
  const Vertices vertices{view_of(points, 2), {{view_of(points, 2)}}};
  const std::vector<std::uint32_t> good{1, 0};
  const std::vector<std::uint32_t> bad{0, 2};
  std::vector<float> out(4, 7);
  EXPECT_THAT(
      [&] {
        apply_weld(vertices, {{}, good, bad}, {{}, {{out.data()}}}, {});
      },
      fails_with(ErrorCode::index_out_of_range, "anchors: an entry is 2"));
  EXPECT_THAT(
      [&] {
        apply_weld(vertices, {{}, good, good}, {{out.data()}}, {});
      },
      fails_with(ErrorCode::invalid_argument, "needs a destination"));
  EXPECT_THAT(
      [&] {
        weld_effects(vertices, {bad, good, good}, {1});
      },
      fails_with(ErrorCode::index_out_of_range, "remap"));
  EXPECT_THAT(out, testing::Each(7));
}

TEST(AfterAWeld, UsedVerticesAreNumberedInOrder) {
  const std::vector<std::int64_t> faces{4, 1, 4};
  const std::vector<std::int8_t> points{2, -1};
  std::vector<std::uint32_t> remap(5);
  std::vector<std::uint32_t> kept(5);
  kept.resize(
      find_used_vertices(std::array{view_of(faces, 3), view_of(points.data(), 1, 1)}, 5, remap.data(), kept.data()));
  EXPECT_THAT(remap, ElementsAre(no_index, 0, 1, no_index, 2));
  EXPECT_THAT(kept, ElementsAre(1, 2, 4));
  EXPECT_THAT([&] { find_used_vertices(std::array{view_of(points)}, 3, remap.data(), kept.data()); },
              fails_with(ErrorCode::index_out_of_range, "none of the 3 vertices"));
}

TEST(AttributeNames, SelectArraysAsTheySelectColumns) {
  const auto matches = [](const MeshWeldOptions& options) {
    std::vector<std::pair<Match, double>> found;
    for (const Attribute& a : match_attributes({{"normal", {}}, {"color", {}}, {"Heat", {}}}, options))
      found.emplace_back(a.match, a.tolerance);
    return found;
  };
  using testing::Pair;
  EXPECT_THAT(matches({.normal_angle = 5, .attribute_tolerances = {{"all", 1}, {"HEAT", 2}}}),
              ElementsAre(Pair(Match::angle, 5), Pair(Match::distance, 1), Pair(Match::distance, 2)));
  EXPECT_THAT(
      matches({.ignore = {"colour", "uv"}, .normal_angle = 5, .attribute_tolerances = {{"color", 1}, {"normal", 2}}}),
      ElementsAre(Pair(Match::distance, 2), Pair(Match::ignore, 0), Pair(Match::exact, 0)));
  EXPECT_THAT([&] { matches({.ignore = {"hat"}}); },
              fails_with(ErrorCode::invalid_argument, "no attribute 'hat'; this mesh has normal, color, Heat"));
}

}  // namespace
}  // namespace meshweld::test
