#include "meshweld/bounds.hpp"
#include "support/engines.hpp"

namespace meshweld::test {
namespace {

const std::array<float, 6> two_points{};
const View valid_view = view_of(two_points.data(), 2, 3);

auto welding(const Vertices& vertices, const WeldOptions& options = {}) {
  return [=] { return weld(vertices, options); };
}

auto invalid(const std::string& text) { return fails_with(ErrorCode::invalid_argument, text); }

TEST(Arguments, TooManyVerticesAreRefusedBeforeAnyIsRead) {
  const View huge = view_of(two_points.data(), max_vertices + 1, 3);
  EXPECT_THAT(welding({huge}), fails_with(ErrorCode::too_large, "4294967294"));
  EXPECT_THAT([&] { return bounds(huge); }, fails_with(ErrorCode::too_large, "4294967295 vertices"));
}

TEST(Arguments, BadViewsAreNamed) {
  EXPECT_THAT(welding({{nullptr, 2}}), invalid("positions: the data pointer is null"));
  EXPECT_THAT(welding({{valid_view.data, 2, Scalar::int32}}), invalid("float or double"));
  EXPECT_THAT(welding({view_of(two_points.data(), 1, 4)}), invalid("2 or 3"));
  EXPECT_THAT(welding({view_of(two_points.data(), 2, 3, 3)}), invalid("stride"));
  EXPECT_THAT(welding({valid_view, {{valid_view}, {view_of(two_points.data(), 1, 3)}}}),
              invalid("attribute 1 must have a row"));
  EXPECT_THAT([] { return weld_into({valid_view}, {}); }, invalid("remap"));
}

TEST(Arguments, TolerancesAreFiniteAndNotNegative) {
  for (const double bad : {-1.0, double(NAN), double(INFINITY)}) {
    EXPECT_THAT(welding({valid_view}, {bad}), invalid("tolerance must be"));
    EXPECT_THAT(welding({valid_view, {{valid_view, Match::angle, bad}}}), invalid("tolerance of attribute 0"));
  }
  EXPECT_THAT(welding({valid_view, {{valid_view, Match::exact, 1}}}), invalid("distance or angle"));
}

TEST(Arguments, GroupOffsetsRiseAndStayInside) {
  EXPECT_THAT([] { return group_bounds(valid_view, std::vector<std::uint64_t>{1, 0}); }, invalid("fall"));
  EXPECT_THAT([] { return group_bounds(valid_view, std::vector<std::uint64_t>{0, 3}); }, invalid("past the end"));
}

TEST(Arguments, AMissingGpuIsAnErrorOnlyWhenAskedFor) {
  EXPECT_THAT(welding({valid_view}, {.execution = {Device::cuda, 999}}),
              fails_with(ErrorCode::no_device, "no usable CUDA GPU"));
  EXPECT_EQ(weld({valid_view}, {.execution = {Device::automatic, 999}}).device, Device::cpu);
}

}  // namespace
}  // namespace meshweld::test
