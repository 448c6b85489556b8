#include "mesh/columns.hpp"
#include "meshweld/cuda.hpp"
#include "meshweld/meshweld.h"
#include "meshweld/tolerance.hpp"
#include "support/device.hpp"
#include "support/engines.hpp"
#include "support/entry_points.hpp"
#include "support/random_faces.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using Gpu = GpuTest;
const WeldOptions on_cpu{.execution = {Device::cpu}};
const WeldOptions on_gpu{.execution = {Device::cuda}};

TEST_F(Gpu, WeldsDeviceMemoryOnAStreamAndReusesItsWorkspace) {
  const auto soup = torus_soup(100);
  const OnDevice positions(soup);
  const OnDevice<u32> remap(soup.size());
  const View view{positions.data(), soup.size()};

  cuda::Workspace workspace;
  EXPECT_EQ(cuda::weld_into({view}, {remap.data()}, workspace, {}, cudaStreamPerThread), 100 * 100);
  const u64 held = workspace.bytes();
  EXPECT_EQ(cuda::weld_into({view}, {remap.data()}, workspace), 100 * 100);
  EXPECT_EQ(workspace.bytes(), held);

  EXPECT_TRUE(std::ranges::equal(remap.get(), weld({view_of_rows(soup)}, on_cpu).remap));
  EXPECT_EQ(cuda::bounds(view, workspace), bounds(view_of_rows(soup)));
}

/// Large enough for neighbours in space to get neighbouring slots, even where a crowd of them shares one cell.
TEST_F(Gpu, WeldsALargeCoherentSoupAsTheCpuDoes) {
  auto soup = torus_soup(900);
  for (u32 k = 0; k < 20'000; ++k) {
    const float odd = std::array{NAN, INFINITY, -1e30F, -0.0F, 0.0F}[k % 5];
    soup[200 * k] = {odd, 1e-9F * static_cast<float>(k % 999), 0};
  }
  const View positions = view_of_rows(soup);
  for (const Vertices& vertices : {Vertices{positions}, Vertices{positions, {{positions}}}})
    EXPECT_TRUE(same_weld(weld(vertices, on_gpu), weld(vertices, on_cpu)));
}

TEST_F(Gpu, FindsTheToleranceOfDeviceMemory) {
  const auto soup = torus_soup(300, false, 1e-4F);
  const Array<u32> corners = counting(soup.size());
  const OnDevice positions(soup);
  const OnDevice indices(corners);
  cuda::Workspace workspace;
  const double found = cuda::crack_tolerance({positions.data(), soup.size()}, {indices.span()}, workspace);
  EXPECT_EQ(found, 4e-4);
  EXPECT_EQ(found, crack_tolerance(view_of_rows(soup), {corners}, {Device::cpu}));
  EXPECT_THAT(
      [&] {
        cuda::crack_tolerance({positions.data(), 9}, {indices.span()}, workspace);
      },
      fails_with(ErrorCode::index_out_of_range, "face 3"));
}

/// The snippet of docs/cuda.md, word for word.
std::uint64_t weld_there(const float* soup, std::uint64_t corners, std::uint32_t* indices, std::uint32_t* anchors,
                         float* vertices, meshweld::cuda::Stream stream) {
  cuda::Workspace workspace;  // Keep it: only its first call allocates.
  const meshweld::View positions = meshweld::view_of(soup, corners, 3);
  const auto count = cuda::weld_into({positions}, {indices, nullptr, anchors}, workspace, {.tolerance = 1e-4}, stream);
  cuda::gather(positions, {anchors, count}, vertices, 0, workspace, stream);
  return count;
}

using SnippetOnGpu = GpuTest;

TEST_F(SnippetOnGpu, WeldsAndGathersDeviceMemory) {
  const OnDevice soup(std::vector<float>{1, 2, 3, 4, 5, 6, 1, 2, 3.00001F});
  const OnDevice<u32> indices(3);
  const OnDevice<u32> anchors(3);
  const OnDevice<float> vertices(9);
  ASSERT_EQ(weld_there(soup.data(), 3, indices.data(), anchors.data(), vertices.data(), cudaStreamPerThread), 2);
  EXPECT_THAT(indices.get(), testing::ElementsAre(0, 1, 0));
  EXPECT_THAT(vertices.get(6), testing::ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(Gpu, RefusesPointersThatAKernelCouldNotUse) {
  const auto soup = torus_soup(3);
  const OnDevice<char> bytes(100);
  cuda::Workspace workspace;
  for (const auto& wrong :
       std::vector<std::pair<View, const char*>>{{view_of_rows(soup), "positions is not device memory"},
                                                 {{nullptr, 1}, "null"},
                                                 {{bytes.data() + 1, 1}, "not aligned"},
                                                 {{bytes.data(), 2, Scalar::float32, 3, 13}, "stride"},
                                                 {{bytes.data(), max_vertices}, "past the end"}}) {
    EXPECT_THAT([&] { return cuda::bounds(wrong.first, workspace); },
                fails_with(ErrorCode::invalid_argument, wrong.second));
  }
}

TEST_F(Gpu, AllMemoryComesFromTheAllocatorAndGoesBack) {
  const auto soup = torus_soup(50, false, 1e-5F);
  const OnDevice positions(soup);
  const OnDevice<u32> remap(soup.size());
  const OnDevice<char> arena(std::size_t{64} << 20);
  u64 taken = 0, returned = 0;
  {
    cuda::Workspace workspace({[&](std::size_t bytes) { return arena.data() + std::exchange(taken, taken + bytes); },
                               [&](void* /*block*/, std::size_t bytes) { returned += bytes; }});
    EXPECT_EQ(
        cuda::weld_into({{positions.data(), soup.size()}}, {remap.data()}, workspace, {5e-5, false, Order::sorted}),
        50 * 50);
    EXPECT_EQ(workspace.bytes(), taken);
  }
  EXPECT_EQ(returned, taken);
  cuda::Workspace empty({[](std::size_t /*bytes*/) { return nullptr; }});
  EXPECT_THAT(
      [&] {
        cuda::bounds({positions.data(), 1}, empty);
      },
      fails_with(ErrorCode::out_of_device_memory, "no room"));
}

TEST_F(Gpu, GathersAndReindexesWithStrides) {
  const OnDevice values(std::vector<i64>{2, 1, -7, 0, 2, -7});
  const OnDevice rows(std::vector<u32>{1, 0, 2});
  const OnDevice out(std::vector<i64>(8, 9));
  const View pairs = view_of(values.data(), 2, 2, 24);
  cuda::Workspace workspace;
  cuda::gather(pairs, rows.span().first(2), out.data(), 32, workspace);
  EXPECT_THAT(out.get(), testing::ElementsAre(0, 2, 9, 9, 2, 1, 9, 9));
  cuda::reindex(pairs, rows.span(), out.data(), workspace);
  EXPECT_THAT(out.get(4), testing::ElementsAre(2, 0, 1, 2));
  EXPECT_THAT([&] { cuda::gather(pairs, rows.span(), out.data(), 0, workspace); },
              fails_with(ErrorCode::index_out_of_range, "index 2 "));
  EXPECT_THAT([&] { cuda::reindex(view_of(values.data(), 2, 3), rows.span(), out.data(), workspace); },
              fails_with(ErrorCode::index_out_of_range, "index 2 "));
}

TEST_F(Gpu, TheCInterfaceTakesDeviceMemory) {
  const OnDevice points(std::vector<float>{1, 2, 3, 4, 1, 2});
  const OnDevice<u32> remap(3), sources(3);
  const OnDevice<float> welded(4);
  const meshweld_view view{points.data(), 3, MESHWELD_FLOAT32, 2, 0};
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  options.memory = MESHWELD_MEMORY_DEVICE;
  options.stream = cudaStreamPerThread;
  ASSERT_EQ(meshweld_workspace_create(0, &options.workspace), MESHWELD_OK);
  u64 count = 0;
  EXPECT_EQ(meshweld_weld(&view, remap.data(), sources.data(), nullptr, &count, &options), MESHWELD_OK);
  EXPECT_EQ(meshweld_gather(&view, sources.data(), count, welded.data(), 0, &options), MESHWELD_OK);
  EXPECT_THAT(welded.get(), testing::ElementsAre(1, 2, 3, 4));

  const OnDevice<float> applied(4);
  const meshweld_destination to{applied.data(), 0};
  EXPECT_EQ(meshweld_apply(&view, sources.data(), sources.data(), count, &to, &options), MESHWELD_OK);
  const OnDevice<u32> cleaned(3);
  meshweld_faces faces = MESHWELD_FACES_INIT;
  faces.indices = {remap.data(), 1, MESHWELD_UINT32, 3, 0};
  faces.new_indices = cleaned.data();
  meshweld_face_counts counts{};
  EXPECT_EQ(meshweld_clean_faces(&faces, &counts, &options), MESHWELD_OK);
  EXPECT_THAT(counts, testing::FieldsAre(0, 0, 1, 0));
  meshweld_workspace_destroy(options.workspace);
  EXPECT_THAT(remap.get(), testing::ElementsAre(0, 1, 0));
  EXPECT_THAT(applied.get(), testing::ElementsAre(1, 2, 3, 4));
}

TEST_F(Gpu, WeldsAndAppliesTheSharedCases) {
  cuda::Workspace workspace;
  expect_the_shared_cases([&](const ShadedSoup& soup, const WeldOptions& options) {
    const OnDevice corners(soup);
    const Vertices vertices{view_of(corners.span(), &ShadedCorner::position),
                            {{view_of(corners.span(), &ShadedCorner::normal)}}};
    const OnDevice<u32> remap(soup.size());
    const OnDevice<u32> sources(soup.size());
    const OnDevice<u32> anchors(soup.size());
    const u64 count = cuda::weld_into(vertices, {remap.data(), sources.data(), anchors.data()}, workspace, options);
    const WeldView tables{remap.span(), sources.span().first(count), anchors.span().first(count)};

    const WeldEffects expected = weld_effects(vertices_of(soup), view_of(weld(vertices_of(soup), options)), options);
    EXPECT_THAT(cuda::weld_effects(vertices, tables, options, workspace),
                testing::FieldsAre(expected.largest_move, expected.kept_apart, expected.kept_apart_by));

    const OnDevice<ShadedCorner> out(count);
    const VertexBuffers buffers{{&out.data()->position, sizeof(ShadedCorner)},
                                {{&out.data()->normal, sizeof(ShadedCorner)}}};
    cuda::apply_weld(vertices, tables, buffers, options, workspace);
    return WeldedSoup{out.get(), remap.get()};
  });
}

template <class Index>
void expect_the_brute_force_faces_on_the_device(unsigned seed, cuda::Workspace& workspace) {
  const RandomFaces<Index> faces(seed);
  const auto fetch = [](const auto& table, u64 count) { return table.get(count); };
  const auto clean = [&](const FaceRows& rows, const FaceBuffers& out, const CleanOptions& options) {
    return cuda::clean_faces_into(rows, out, workspace, options);
  };
  EXPECT_TRUE(faces.template cleaned<OnDevice>(fetch, clean) == faces.expected()) << seed;
}

TEST_F(Gpu, CleansFacesAsBruteForceDoes) {
  cuda::Workspace workspace;
  for (unsigned seed = 0; seed < 240; seed += 4) {
    expect_the_brute_force_faces_on_the_device<std::int8_t>(seed, workspace);
    expect_the_brute_force_faces_on_the_device<u16>(seed + 1, workspace);
    expect_the_brute_force_faces_on_the_device<u32>(seed + 2, workspace);
    expect_the_brute_force_faces_on_the_device<i64>(seed + 3, workspace);
  }
}

TEST_F(Gpu, BadFacesAndTablesAreErrorsAndLeaveTheDeviceUsable) {
  const OnDevice indices(std::vector<int>{4, 1, 2, 0, 1, 1 << 30});
  const OnDevice offsets(std::vector<u64>{0, u64{1} << 40, 6});
  const OnDevice table(std::vector<u32>{0, 1, 2, 3, 1U << 30});
  const OnDevice<u32> out(6);
  const OnDevice<u64> new_offsets(3);
  cuda::Workspace workspace;
  EXPECT_THAT(
      [&] {
        cuda::clean_faces_into({view_of(indices.span(), 3), {}, table.span()}, {out.data()}, workspace);
      },
      fails_with(ErrorCode::index_out_of_range, "face 1 "));
  EXPECT_THAT(
      [&] {
        cuda::clean_faces_into({view_of(indices.span()), offsets.span()}, {out.data(), new_offsets.data()}, workspace);
      },
      fails_with(ErrorCode::invalid_argument, "offsets must rise"));
  EXPECT_THAT(
      [&] {
        cuda::apply_weld({{indices.data(), 2}}, {{}, table.span(), table.span()}, {}, {}, workspace);
      },
      fails_with(ErrorCode::index_out_of_range, "sources"));
  EXPECT_THAT(
      [&] { cuda::find_used_vertices(std::array{view_of(indices.span())}, 5, out.data(), table.data(), workspace); },
      fails_with(ErrorCode::index_out_of_range, "none of the 5"));

  const std::array first_face{view_of(indices.data(), 1, 3)};
  EXPECT_EQ(cuda::find_used_vertices(first_face, 5, out.data(), table.data(), workspace), 3);
  EXPECT_THAT(out.get(5), testing::ElementsAre(no_index, 0, 1, no_index, 2));
  EXPECT_THAT(table.get(3), testing::ElementsAre(1, 2, 4));
}

TEST_F(Gpu, FarDuplicatesOverflowThePositionTableAndStayRight) {
  // Half are far duplicates, which turns the position table on; the other half are more than it can hold.
  auto points = torus_soup(700, true);
  const auto singles = torus_vertices(1601);
  points.insert(points.end(), singles.begin(), singles.end());
  std::shuffle(points.begin(), points.end(), std::mt19937(2));
  EXPECT_TRUE(same_weld(weld({view_of_rows(points)}, on_gpu), weld({view_of_rows(points)}, on_cpu)));
}

TEST_F(Gpu, ASoupThatDoesNotFitGoesThroughInParts) {
  const auto soup = torus_soup(700, false);
  for (const WeldOptions& asked : {WeldOptions{}, {.tolerance = 0.01}, {.order = Order::sorted}}) {
    WeldOptions options = asked;
    options.execution = {Device::cpu};
    const Weld expected = weld({view_of_rows(soup)}, options);
    options.execution = {.device = Device::cuda, .device_memory_limit = 10 * soup.size()};
    const Weld result = weld({view_of_rows(soup)}, options);
    EXPECT_EQ(result.device, Device::cuda);
    EXPECT_TRUE(same_weld(result, expected));
  }
}

TEST_F(Gpu, AMeshThatDoesNotFitIsStillWelded) {
  const auto soup = torus_soup(100, false, 1e-4F);
  for (const double tolerance : {0.0, 5e-4}) {
    const Weld expected = weld({view_of_rows(soup)}, {.tolerance = tolerance, .execution = {Device::cpu}});
    for (const u64 bytes_a_corner : {1, 20, 26, 1000}) {
      const Execution limited{.device = Device::cuda, .device_memory_limit = bytes_a_corner * soup.size()};
      const Weld result = weld({view_of_rows(soup)}, {.tolerance = tolerance, .execution = limited});
      EXPECT_EQ(result.device, bytes_a_corner == 1000 ? Device::cuda : Device::cpu);
      EXPECT_TRUE(same_weld(result, expected));
    }
  }
}

}  // namespace
}  // namespace meshweld::test
