// Generated solids are damaged at random, and have to come back whole.
#include "support/engines.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

class Damage {
 public:
  explicit Damage(unsigned seed) : random_(seed) { choose_solids(); }

  /// The sums over the solids, each judged by itself.
  [[nodiscard]] Verdict whole() const {
    Verdict total(welded(solids_[0]));
    for (std::size_t k = 1; k < solids_.size(); ++k) {
      const Verdict more(welded(solids_[k]));
      total.euler_number += more.euler_number;
      total.volume += more.volume;
    }
    return total;
  }

  Facets damaged() {
    // Where four faces meet, two of them cut at one edge would close each other, whichever solids they are of.
    const bool cuts = !share_edges_ && happens();
    const bool flips = happens();
    Facets all;
    for (Facets solid : solids_) {
      if (cuts) cut_edges(solid, 1 + below(solid.size() / 4));
      if (flips) flip_patches(solid);
      all = all + solid;
    }
    if (happens()) jitter(all, happens() ? 1e-7 : 1e-4);
    if (happens()) shuffle(all);
    return all;
  }

  void cut_edges(Facets& facets, std::size_t cuts) {
    for (; cuts != 0; --cuts) add_t_junction(facets, below(facets.size()), between(0.3, 0.7));
  }

  void flip_patches(Facets& facets) {
    for (std::size_t patches = 1 + below(3); patches != 0; --patches) {
      const std::size_t first = below(facets.size());
      const std::size_t end = std::min(facets.size(), first + 1 + below(facets.size() / 8));
      for (std::size_t facet = first; facet < end; ++facet) std::swap(facets[facet][0], facets[facet][1]);
    }
  }

  void jitter(Facets& facets, double amount) {
    for (Facet& facet : facets) {
      for (Point3& corner : facet) corner += Point3{between(-1, 1), between(-1, 1), between(-1, 1)} * amount;
    }
  }

  void shuffle(Facets& facets) {
    std::shuffle(facets.begin(), facets.end(), random_);
    for (Facet& facet : facets) std::rotate(facet.begin(), facet.begin() + static_cast<int>(below(3)), facet.end());
  }

 private:
  /// A ball, a ring, a hollow cube, or cubes that touch at corners, edges or walls.
  void choose_solids() {
    const int cells = 1 << below(3);
    const std::size_t shape = below(5);
    if (shape == 0) {
      solids_ = {ball(cells)};
    } else if (shape == 1) {
      solids_ = {ring(6 + below(6))};
    } else if (shape == 2) {
      solids_ = {cube({}, 4, cells), turned(cube({1, 1, 1}, 2))};
    } else {
      const std::size_t axes = 1 + below(7);
      const auto along = [&](unsigned axis) { return static_cast<double>(axes >> axis & 1U); };
      const Point3 step{along(0), along(1), along(2)};
      share_edges_ = axes != 7;
      solids_ = {cube({}, 1, cells), cube(step, 1, cells), cube(step * 2.0, 1, cells)};
    }
  }

  bool happens() { return below(2) == 0; }
  std::size_t below(std::size_t limit) { return random_() % limit; }
  double between(double low, double high) { return low + (high - low) * static_cast<double>(below(1001)) / 1000; }

  std::mt19937 random_;
  std::vector<Facets> solids_;
  bool share_edges_ = false;
};

bool have_same_geometry(const Mesh& a, const Mesh& b) {
  return a.positions.data == b.positions.data && a.faces.indices == b.faces.indices;
}

TEST(Damage, ASolidComesBackWithItsVolumeAndEulerNumber) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Damage damage(seed);
    const Verdict expected = damage.whole();
    const Mesh repaired = welded(damage.damaged(), {.repair = true});
    const Verdict verdict(repaired);
    EXPECT_TRUE(verdict.is_closed_manifold);
    EXPECT_EQ(verdict.euler_number, expected.euler_number);
    EXPECT_NEAR(verdict.volume, expected.volume, 1e-3 * expected.volume);
    EXPECT_TRUE(topology(repaired).solid());

    Mesh again = repaired;
    weld_mesh(again, {.repair = true});
    EXPECT_TRUE(have_same_geometry(again, repaired)) << "a second repair changed it";
  }
}

TEST(Damage, ASoundSolidIsOnlyWelded) {
  for (const Facets& sound : {ball(3), ring(9), cube({}, 4) + turned(cube({1, 1, 1})), cube({}, 4) + cube({1, 1, 1})})
    EXPECT_TRUE(have_same_geometry(welded(sound, {.repair = true}), welded(sound)));
}

TEST(Damage, ThreadsChangeNothing) {
  Damage damage(1);
  Facets facets = ring(80);
  damage.cut_edges(facets, 200);
  damage.flip_patches(facets);
  damage.jitter(facets, 1e-5);
  facets = facets + cube({5, 5, 5}) + cube({6, 6, 5});
  const auto repaired_on = [&](int threads) {
    return on_threads(threads, [&] { return welded(facets, {.repair = true}); });
  };
  const Mesh alone = repaired_on(1);
  EXPECT_TRUE(topology(alone).solid());
  EXPECT_TRUE(have_same_geometry(repaired_on(4), alone));
}

}  // namespace
}  // namespace meshweld::test
