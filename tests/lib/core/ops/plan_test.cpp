#include "ops/plan.hpp"

#include <gmock/gmock.h>

namespace meshweld::test {
namespace {

std::vector<Step> steps_of(const MeshWeldOptions& options) {
  std::vector<Step> steps;
  Plan(options).run([&](Step step) { steps.push_back(step); });
  return steps;
}

TEST(Plan, APlainWeldHasOnlyTheStepsThatItNeeds) {
  EXPECT_THAT(steps_of({}),
              testing::ElementsAre(Step::search, Step::merge, Step::clean_faces, Step::merge_corner_values));
  EXPECT_FALSE(Plan({}).repairs());
}

TEST(Plan, ItsStepsRunInTheOrderOfTheirList) {
  const std::vector<Step> all =
      steps_of({.scale = 2, .normals = Normals::flat(), .fill_holes = FillHoles::all, .separate_sheets = true});
  EXPECT_EQ(all.size(), static_cast<std::size_t>(Step::normals) + 1);
  EXPECT_TRUE(std::ranges::is_sorted(all));
}

TEST(Plan, ProgressEndsBeforeTheMeshIsEdited) {
  double done = 0;
  const auto hear = [&](double share) {
    done = share;
    return true;
  };
  Plan({.repair = true}).run([&](Step step) { EXPECT_EQ(done == 1, step >= Step::merge); }, hear);
}

}  // namespace
}  // namespace meshweld::test
