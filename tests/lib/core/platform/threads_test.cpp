// The `thread` preset runs these, with the other tests of the engines, under ThreadSanitizer.
#include <future>

#include "meshweld/bounds.hpp"

#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

using Callers = EngineTest;

TEST_P(Callers, SeveralAtOnceGetWhatOneGets) {
  const BlockSizeScope small_blocks(1024);
  const auto soup = torus_soup(40, true, 1e-5F);
  const auto job = [&](int k) {
    Mesh mesh{.positions = make_column("position", view_of_rows(soup))};
    mesh.faces.indices.resize(soup.size());
    std::iota(mesh.faces.indices.begin(), mesh.faces.indices.end(), 0U);
    const WeldOptions options{k == 0 ? 0 : 5e-5, k == 2, k == 3 ? Order::sorted : Order::first, execution()};
    weld_mesh(mesh, {.weld = options, .drop_duplicate_faces = true});
    return std::tuple{mesh.faces.indices, topology(mesh.faces.view(), mesh.vertex_count()),
                      bounds(mesh.positions.view(), execution())};
  };
  std::vector<std::future<decltype(job(0))>> running(8);
  for (int k = 0; k < 8; ++k) running[k] = std::async(std::launch::async, job, k % 4);
  for (int k = 0; k < 8; ++k) EXPECT_TRUE(running[k].get() == job(k % 4)) << k;
}

INSTANTIATE_TEST_SUITE_P(On, Callers, testing::Values(2, 0), engine_name);

}  // namespace
}  // namespace meshweld::test
