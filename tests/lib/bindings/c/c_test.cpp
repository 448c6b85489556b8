#include <future>
#include <span>

#include "meshweld/meshweld.h"
#include "support/engines.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CApi : public testing::Test {
 protected:
  meshweld_status weld(const meshweld_options* with) {
    return meshweld_weld(&positions, remap.data(), sources.data(), nullptr, &count, with);
  }

  const std::array<double, 6> points{3, 0, 1, 5, 3, 0.01};
  meshweld_view positions{points.data(), 3, MESHWELD_FLOAT64, 2, 0};
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  std::array<uint32_t, 3> remap{}, sources{};
  uint64_t count = 99;
};

TEST_F(CApi, OptionsReachTheWeld) {
  ASSERT_EQ(weld(nullptr), MESHWELD_OK);
  EXPECT_EQ(count, 3);
  options.tolerance = 0.1;
  options.order = MESHWELD_ORDER_SORTED;
  options.one_based = 1;
  ASSERT_EQ(weld(&options), MESHWELD_OK);
  EXPECT_THAT(remap, ElementsAre(2, 1, 2));
  EXPECT_THAT(std::span(sources).first(count), ElementsAre(2, 1));

  const meshweld_attribute attribute{positions, MESHWELD_MATCH_DISTANCE, 0.001};
  options.attributes = &attribute;
  options.attribute_count = 1;
  ASSERT_EQ(weld(&options), MESHWELD_OK);
  EXPECT_EQ(count, 3);
}

TEST_F(CApi, GatherReindexAndBounds) {
  const std::array<uint32_t, 2> rows{1, 0};
  std::array<double, 4> out{};
  ASSERT_EQ(meshweld_gather(&positions, rows.data(), 2, out.data(), 0, nullptr), MESHWELD_OK);
  EXPECT_THAT(out, ElementsAre(1, 5, 3, 0));
  std::array<int64_t, 3> indices{0, 1, 1};
  const meshweld_view view{indices.data(), 1, MESHWELD_INT64, 3, 0};
  ASSERT_EQ(meshweld_reindex(&view, rows.data(), 2, indices.data(), nullptr), MESHWELD_OK);
  EXPECT_THAT(indices, ElementsAre(1, 0, 0));
  EXPECT_EQ(meshweld_reindex(&view, rows.data(), 1, indices.data(), nullptr), MESHWELD_INDEX_OUT_OF_RANGE);
  options.one_based = 1;
  EXPECT_EQ(meshweld_gather(&positions, rows.data(), 2, out.data(), 0, &options), MESHWELD_INVALID_ARGUMENT);
  EXPECT_EQ(meshweld_reindex(&view, rows.data(), 2, indices.data(), &options), MESHWELD_INVALID_ARGUMENT);
  meshweld_box box{};
  ASSERT_EQ(meshweld_bounds(&positions, &box, nullptr), MESHWELD_OK);
  EXPECT_THAT(box.max, ElementsAre(3, 5, 0));
  EXPECT_THAT(box.min_index, ElementsAre(1, 0, 0));
}

TEST_F(CApi, NullPointersAndUnknownNumbersAreErrors) {
  std::array<double, 6> out{};
  for (const meshweld_status status :
       {meshweld_weld(nullptr, remap.data(), nullptr, nullptr, &count, nullptr),
        meshweld_weld(&positions, nullptr, nullptr, nullptr, &count, nullptr),
        meshweld_weld(&positions, remap.data(), nullptr, nullptr, nullptr, nullptr),
        meshweld_gather(&positions, nullptr, 1, out.data(), 0, nullptr),
        meshweld_gather(&positions, remap.data(), 1, nullptr, 0, nullptr),
        meshweld_reindex(&positions, remap.data(), 3, out.data(), nullptr),
        meshweld_bounds(&positions, nullptr, nullptr), meshweld_workspace_create(0, nullptr)}) {
    EXPECT_EQ(status, MESHWELD_INVALID_ARGUMENT);
  }
  for (const auto field : {&meshweld_options::order, &meshweld_options::device, &meshweld_options::memory}) {
    meshweld_options wrong = options;
    wrong.*field = 256;
    EXPECT_EQ(weld(&wrong), MESHWELD_INVALID_ARGUMENT);
    EXPECT_THAT(meshweld_last_error(), HasSubstr("cannot be 256"));
  }
  options.attribute_count = 1;
  EXPECT_EQ(weld(&options), MESHWELD_INVALID_ARGUMENT);
}

TEST_F(CApi, AHostPointerAsDeviceMemoryIsAnErrorWithOrWithoutAGpu) {
  options.memory = MESHWELD_MEMORY_DEVICE;
  EXPECT_EQ(weld(&options), gpu_problem().empty() ? MESHWELD_INVALID_ARGUMENT : MESHWELD_NO_DEVICE);
}

TEST_F(CApi, TheLastErrorBelongsToItsThread) {
  options.tolerance = -1;
  ASSERT_EQ(weld(&options), MESHWELD_INVALID_ARGUMENT);
  EXPECT_EQ(std::async(std::launch::async, [] { return std::string(meshweld_last_error()); }).get(), "");
  EXPECT_THAT(meshweld_last_error(), HasSubstr("the tolerance must be"));
  ASSERT_EQ(weld(nullptr), MESHWELD_OK);
  EXPECT_STREQ(meshweld_last_error(), "");
}

TEST_F(CApi, AStructThatWasNotInitialisedIsRefused) {
  options.size = 0;
  EXPECT_EQ(weld(&options), MESHWELD_INVALID_ARGUMENT);
  EXPECT_THAT(meshweld_last_error(), HasSubstr("start from MESHWELD_OPTIONS_INIT"));
}

TEST_F(CApi, EveryAttributeIsRead) {
  const std::array<meshweld_attribute, 2> attributes{
      {{positions, MESHWELD_MATCH_IGNORE, 0}, {positions, MESHWELD_MATCH_EXACT, 0}}};
  options.tolerance = 0.1;
  options.attributes = attributes.data();
  options.attribute_count = attributes.size();
  ASSERT_EQ(weld(&options), MESHWELD_OK);
  EXPECT_EQ(count, 3);
}

TEST_F(CApi, CleansFaces) {
  const std::array<uint16_t, 11> indices{0, 1, 2, 3, /**/ 3, 0, 1, /**/ 1, 2, 0, 0};
  const std::array<uint64_t, 4> offsets{0, 4, 7, 11};
  const std::array<uint32_t, 4> merged{0, 1, 1, 2};
  std::array<uint16_t, 11> new_indices{};
  std::array<uint64_t, 4> new_offsets{};
  meshweld_faces faces = MESHWELD_FACES_INIT;
  faces.indices = {indices.data(), indices.size(), MESHWELD_UINT16, 1, 0};
  faces.offsets = offsets.data();
  faces.offset_count = offsets.size();
  faces.remap = merged.data();
  faces.remap_count = merged.size();
  faces.drop_duplicates = 1;
  faces.new_indices = new_indices.data();
  meshweld_face_counts counts{};
  EXPECT_EQ(meshweld_clean_faces(&faces, &counts, nullptr), MESHWELD_INVALID_ARGUMENT);
  EXPECT_THAT(meshweld_last_error(), HasSubstr("room for their new offsets"));
  faces.new_offsets = new_offsets.data();
  ASSERT_EQ(meshweld_clean_faces(&faces, &counts, nullptr), MESHWELD_OK);
  EXPECT_THAT(counts, testing::FieldsAre(1, 3, 1, 1));
  EXPECT_THAT(std::span(new_indices).first(3), ElementsAre(0, 1, 2));
  EXPECT_EQ(meshweld_clean_faces(nullptr, &counts, nullptr), MESHWELD_INVALID_ARGUMENT);
}

TEST_F(CApi, TheCallbackCancels) {
  int calls = 0;
  options.progress_context = &calls;
  options.on_progress = [](double /*done*/, void* context) { return (*static_cast<int*>(context))++; };
  EXPECT_EQ(weld(&options), MESHWELD_CANCELLED);
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace meshweld::test
