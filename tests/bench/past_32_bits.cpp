// Welds a closed soup of 6 GRID^2 corners, which are made as they are needed. From a grid of 26,755 they pass 2^32.
#include <chrono>
#include <cstdio>
#include <optional>

#include "blocks/weld.hpp"
#include "jobs/in_parts/disk_store.hpp"

namespace meshweld::bench {
namespace {

using Corner = std::array<float, 3>;
constexpr u64 corners_of_a_quad = 6;

/// A block's corners of a grid whose opposite sides are joined, as a torus's are.
class MadeCorners final : public blocks::Extent {
 public:
  MadeCorners(u64 grid, u64 first) : grid_(grid), first_(first) {}

  void read(u64 offset, std::span<std::byte> to) const override {
    constexpr std::array<std::array<u64, 2>, corners_of_a_quad> steps{{{0, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}}};
    for (u64 k = 0; k < to.size() / sizeof(Corner); ++k) {
      const u64 corner = first_ + offset / sizeof(Corner) + k;
      const u64 quad = corner / corners_of_a_quad;
      const auto [right, up] = steps[corner % corners_of_a_quad];
      const u64 x = (quad + right) % grid_;
      const u64 y = (quad / grid_ + up) % grid_;
      store(&to[k * sizeof(Corner)], Corner{float(x), float(y), float((x + y) % 2)});
    }
  }

 private:
  u64 grid_;
  u64 first_;
};

bool weld_made_corners(u64 grid, blocks::Store* store) {
  constexpr u64 corners_of_a_block = corners_of_a_quad << 22;
  const u64 total = corners_of_a_quad * grid * grid;
  blocks::Team solo;
  const blocks::Blocks all(solo, static_cast<u32>(divide_up(total, corners_of_a_block)), {store, thread_count()});
  blocks::PerBlock<std::byte> rows;
  for (u64 first = 0; first < total; first += corners_of_a_block)
    rows.emplace_back(std::make_shared<MadeCorners>(grid, first),
                      std::min(corners_of_a_block, total - first) * sizeof(Corner));

  const auto start = std::chrono::steady_clock::now();
  const blocks::BlockWeld weld =
      weld_blocks(all, {make_table(all, std::move(rows), sizeof(Corner)), {}}, {.execution = on_this_cpu()});
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  // The last corner of all has gone round both ways, to the first.
  const u64 count = weld.numbering.starts.total();
  const bool is_right = count == grid * grid && weld.numbering.remap.back().load().back() == 0;
  std::printf("%s corners in %u blocks -> %s vertices in %.1f s: %s\n", std::to_string(total).c_str(), all.count(),
              std::to_string(count).c_str(), time.count(), is_right ? "right" : "WRONG");
  return is_right;
}

}  // namespace
}  // namespace meshweld::bench

int main(int argc, char** argv) try {
  using namespace meshweld;
  if (argc < 2) throw std::runtime_error("usage: meshweld_past_32_bits GRID [FOLDER FOR TEMPORARY FILES]");
  std::optional<io::DiskStore> store;
  if (argc > 2) store.emplace(argv[2], thread_count());
  return bench::weld_made_corners(std::stoull(argv[1]), store ? &*store : nullptr) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
