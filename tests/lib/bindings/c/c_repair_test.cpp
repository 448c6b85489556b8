#include <memory>
#include <span>

#include "meshweld/meshweld_repair.h"
#include "support/engines.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

class CRepair : public testing::Test {
 protected:
  void take(const Facets& facets) {
    soup = soup_of(facets);
    job.positions = {soup.positions.data.data(), soup.vertex_count(), MESHWELD_FLOAT64, 3, 0};
    job.faces = {soup.faces.indices.data(), soup.faces.size(), MESHWELD_UINT32, 3, 0};
  }

  meshweld_status repair() {
    meshweld_repaired* made = nullptr;
    const meshweld_status status = meshweld_repair(&job, &made, &options);
    result.reset(made);
    return status;
  }

  Mesh soup;
  meshweld_repair_job job = MESHWELD_REPAIR_JOB_INIT;
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  std::unique_ptr<meshweld_repaired, void (*)(meshweld_repaired*)> result{nullptr, meshweld_repaired_destroy};
};

TEST_F(CRepair, ItFillsHoles) {
  Facets facets = cube();
  facets.resize(10);
  take(facets);
  job.steps = MESHWELD_STEP_FILL_SMALL_HOLES;
  ASSERT_EQ(repair(), MESHWELD_OK);
  EXPECT_EQ(result->holes, 1);
  job.steps = MESHWELD_STEP_FILL_ALL_HOLES;
  ASSERT_EQ(repair(), MESHWELD_OK);
  EXPECT_EQ(result->filled_holes, 1);
  EXPECT_EQ(result->solid, 1);
  EXPECT_EQ(result->self_intersections, 0);
}

TEST_F(CRepair, ItGivesWhatTheLibraryDoes) {
  Facets facets = turned(cube()) + cube({1, 1, 1});
  add_t_junction(facets, 0, 0.5);
  take(facets);
  ASSERT_EQ(repair(), MESHWELD_OK);
  const Mesh expected = welded(facets, {.repair = true});
  EXPECT_THAT(std::span(result->indices, 3 * result->face_count), testing::ElementsAreArray(expected.faces.indices));
  EXPECT_EQ(result->positions.count, 17);
  EXPECT_EQ(result->offsets, nullptr);
  EXPECT_EQ(result->cut_edges, 1);
  EXPECT_EQ(result->split_vertices, 1);
  EXPECT_EQ(result->solid, 1);
  EXPECT_DOUBLE_EQ(result->volume, 2);

  job.steps = MESHWELD_STEP_STITCH | MESHWELD_STEP_ORIENT;
  ASSERT_EQ(repair(), MESHWELD_OK);
  EXPECT_EQ(result->non_manifold_vertices, 1);
}

TEST_F(CRepair, AnAttributeThatMatchesByAngleIsANormal) {
  take(turned(ball(2)));
  std::vector<double> inward;
  for (const double coordinate : soup.positions.values<double>()) inward.push_back(-coordinate);
  const meshweld_attribute normal{
      {inward.data(), soup.vertex_count(), MESHWELD_FLOAT64, 3, 0}, MESHWELD_MATCH_ANGLE, 1};
  options.attributes = &normal;
  options.attribute_count = 1;
  ASSERT_EQ(repair(), MESHWELD_OK);
  const auto values = [](const meshweld_view& view) {
    return std::span(static_cast<const double*>(view.data), 3 * view.count);
  };
  EXPECT_THAT(values(result->attributes[0]), testing::ElementsAreArray(values(result->positions)));
}

TEST_F(CRepair, BadJobsAreErrors) {
  take(cube());
  job.max_gap = "wide";
  EXPECT_EQ(repair(), MESHWELD_INVALID_ARGUMENT);
  job.max_gap = nullptr;
  soup.faces.indices[0] = 99;
  EXPECT_EQ(repair(), MESHWELD_INDEX_OUT_OF_RANGE);
  EXPECT_EQ(result, nullptr);
  EXPECT_EQ(meshweld_repair(&job, nullptr, nullptr), MESHWELD_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace meshweld::test
