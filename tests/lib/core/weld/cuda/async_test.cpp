#include "meshweld/cuda.hpp"
#include "support/device.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;

class GpuGraph : public GpuTest {
 protected:
  /// Capturing fails if anything allocates or waits.
  void capture(Callback<cudaStream_t> queue) {
    must(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    must(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    EXPECT_NO_THROW(queue(stream_));  // A capture that stayed open would fail every later test.
    must(cudaStreamEndCapture(stream_, &graph_));
    must(cudaGraphInstantiate(&runnable_, graph_));
  }
  void launch() { must(cudaGraphLaunch(runnable_, stream_)); }

  void TearDown() override {
    if (runnable_ == nullptr) return;
    cudaGraphExecDestroy(runnable_);
    cudaGraphDestroy(graph_);
    cudaStreamDestroy(stream_);
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t runnable_ = nullptr;
};

struct Corner {
  std::array<double, 2> position;
  std::array<u8, 3> colour;
  float ignored;
};

Vertices vertices_of(const Corner* c, u64 count, const u32* labels) {
  return {
      {&c->position, count, Scalar::float64, 2, sizeof *c},
      {{{&c->colour, count, Scalar::uint8, 3, sizeof *c}}, {view_of(&c->ignored, count, 1, sizeof *c), Match::ignore}},
      labels};
}

TEST_F(GpuGraph, ReplaysAWeldWithAttributesOnNewData) {
  constexpr u32 size = 50'001;
  const OnDevice<Corner> corners(size);
  const OnDevice<u32> labels(size), remap(size), sources(size), anchors(size), count(1);
  const OnDevice<std::array<u8, 3>> colours(size);
  const OnDevice<Bounds> box(1);
  const OnDevice<char> memory(cuda::weld_scratch_bytes(size, 2) + 1);
  capture([&](cudaStream_t stream) {
    const Vertices vertices = vertices_of(corners.data(), size, labels.data());
    const cuda::Scratch scratch{memory.data() + 1, memory.span().size() - 1};
    cuda::weld_async(vertices, {remap.data(), sources.data(), anchors.data()}, count.data(), scratch, stream);
    cuda::gather_async(vertices.attributes[0].values, sources.span(), count.data(), colours.data(), 0, stream);
    cuda::bounds_async(vertices.positions, box.data(), scratch, stream);
  });

  for (const unsigned spread : {1, 10, 1000}) {
    std::mt19937 random(spread);
    std::vector<Corner> host(size);
    std::vector<u32> host_labels(size);
    for (Corner& c : host)
      c = {{double(random() % spread), double(random() % 7)}, {0, 0, u8(random() % 3)}, float(random())};
    for (u32& label : host_labels) label = random() % 2;
    corners.set(host);
    labels.set(host_labels);
    launch();
    const Vertices vertices = vertices_of(host.data(), size, host_labels.data());
    const Weld want = weld(vertices, {.execution = {Device::cpu}});
    const u64 found = count.get()[0];
    ASSERT_EQ(found, want.sources.size());
    EXPECT_TRUE(std::ranges::equal(remap.get(), want.remap));
    EXPECT_TRUE(std::ranges::equal(sources.get(found), want.sources));
    EXPECT_TRUE(std::ranges::equal(anchors.get(found), want.anchors));
    EXPECT_EQ(colours.get(found).back(), host[want.sources.back()].colour);
    EXPECT_EQ(colours.get(found + 1).back()[0], 0xA5) << "written past the count";
    EXPECT_EQ(box.get()[0], bounds(vertices.positions));
  }
}

TEST_F(GpuGraph, ALargeWeldInMemoryThatTheGraphAllocates) {
  const auto soup = torus_soup(900, true);
  const OnDevice positions(soup);
  const OnDevice<u32> remap(soup.size()), count(1);
  capture([&](cudaStream_t stream) {
    cuda::Scratch scratch{nullptr, cuda::weld_scratch_bytes(soup.size())};
    must(cudaMallocAsync(&scratch.data, scratch.bytes, stream));
    cuda::weld_async({{positions.data(), soup.size()}}, {remap.data()}, count.data(), scratch, stream);
    must(cudaFreeAsync(scratch.data, stream));
  });
  launch();
  EXPECT_THAT(count.get(), ElementsAre(900 * 900));
  EXPECT_TRUE(std::ranges::equal(remap.get(), weld({view_of_rows(soup)}, {.execution = {Device::cpu}}).remap));
}

TEST_F(GpuGraph, BadIndicesAreMarkedAndReported) {
  const OnDevice remap(std::vector<u32>{5, 6, 70'000});
  const OnDevice indices(std::vector<u16>{1, 0, 2, 3});
  const OnDevice<u64> first_bad(1);
  capture([&](cudaStream_t stream) {
    cuda::reindex_async(view_of(indices.data(), 4, 1), remap.span(), indices.data(), first_bad.data(), stream);
  });
  launch();
  EXPECT_THAT(indices.get(), ElementsAre(6, 5, 0xFFFF, 0xFFFF));
  EXPECT_THAT(first_bad.get(), ElementsAre(2));
  indices.set(std::vector<u16>{0, 0, 0, 1});
  launch();
  EXPECT_THAT(first_bad.get(), ElementsAre(~u64{0}));
}

TEST_F(GpuGraph, RefusalsLeaveTheCaptureWhole) {
  const OnDevice points(std::vector<float>(9, 1));
  const OnDevice<u32> remap(3), count(1);
  const OnDevice<char> memory(cuda::weld_scratch_bytes(3, 1));
  const cuda::Scratch scratch{memory.data(), memory.span().size()};
  const View view = view_of(points.data(), 3, 3);
  cuda::Workspace workspace;
  capture([&](cudaStream_t stream) {
    const auto refused = [](const char* text) { return fails_with(ErrorCode::invalid_argument, text); };
    u32 on_host = 0;
    EXPECT_THAT([&] { cuda::weld_async({view}, {remap.data()}, &on_host, scratch, stream); },
                refused("count is not device memory"));
    EXPECT_THAT([&] { cuda::weld_async({view}, {}, count.data(), scratch, stream); },
                refused("remap: the data pointer is null"));
    EXPECT_THAT(
        [&] {
          cuda::weld_async({view}, {remap.data()}, count.data(), {memory.data(), 100}, stream);
        },
        refused("has 100 bytes"));
    EXPECT_THAT(([&] {
                  cuda::weld_async({view, {{view, Match::angle, 1}}}, {remap.data()}, count.data(), scratch, stream);
                }),
                refused("is exact"));
    EXPECT_THAT([&] { cuda::bounds_async(view, nullptr, scratch, stream); }, refused("null"));
    EXPECT_THAT([&] { cuda::weld_into({view}, {remap.data()}, workspace, {}, stream); },
                refused("a graph cannot capture it"));
    cuda::weld_async({view_of(points.data(), 0, 3)}, {}, count.data(), {}, stream);
  });
  launch();
  EXPECT_THAT(count.get(), ElementsAre(0));
}

TEST(Scratch, EnoughForMoreIsEnoughForFewer) {
  for (u64 count = 1; count < max_vertices / 2; count += count / 3 + 1) {
    EXPECT_LE(cuda::weld_scratch_bytes(count), cuda::weld_scratch_bytes(count + 1) + 1024);
    EXPECT_LE(cuda::weld_scratch_bytes(count), 17 * count + 20'000);
  }
  EXPECT_THAT([] { cuda::weld_scratch_bytes(max_vertices + 1); }, fails_with(ErrorCode::too_large, "limit"));
}

}  // namespace
}  // namespace meshweld::test
