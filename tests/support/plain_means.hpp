// A seeded cloud, and its means by the plain rule.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "base/vec3.hpp"
#include "meshweld/apply.hpp"

namespace meshweld::test {

struct CloudRow {
  Vec3<double> position;
  Vec3<float> normal;
  std::uint16_t shade;
  std::uint16_t label;

  bool operator==(const CloudRow&) const = default;
};

inline constexpr std::array cloud_means{Mean::direction, Mean::number, Mean::first};

/// Rows on either device. Only the label keeps them apart.
inline Vertices cloud_vertices(const CloudRow* rows, u64 count) {
  constexpr std::size_t stride = sizeof(CloudRow);
  return {view_of(&rows->position.x, count, 3, stride),
          {{view_of(&rows->normal.x, count, 3, stride), Match::ignore},
           {view_of(&rows->shade, count, 1, stride), Match::ignore},
           {view_of(&rows->label, count, 1, stride)}}};
}

inline VertexBuffers cloud_buffers(CloudRow* rows) {
  constexpr std::size_t stride = sizeof(CloudRow);
  return {{&rows->position, stride}, {{&rows->normal, stride}, {&rows->shade, stride}, {&rows->label, stride}}};
}

struct RandomCloud {
  std::vector<CloudRow> rows;
  double size;
  WeldOptions options{};
  Weld found{};

  explicit RandomCloud(unsigned seed) : rows(1 + seed * 37 % 400), size(std::pow(10.0, 20.0 * (seed % 7) - 60)) {
    std::mt19937 random(seed);
    const auto share = [&] { return static_cast<double>(random()) * 0x1p-32; };
    for (CloudRow& row : rows) {
      const Vec3<double> direction{share(), share() - 0.5, 1};
      row = {Vec3<double>{share(), share() - 0.5, 1000 + share()} * size,
             vec3_cast<float>(direction / length(direction)), static_cast<u16>(random()),
             static_cast<u16>(random() % 2)};
    }
    options = {
        size * 2 * share() * share(), seed % 3 == 0, seed % 2 == 0 ? Order::first : Order::sorted, {Device::cpu}};
    found = weld(cloud_vertices(rows.data(), rows.size()), options);
  }

  [[nodiscard]] std::vector<CloudRow> means_on_the_cpu() const {
    std::vector<CloudRow> means(found.sources.size());
    apply_means(cloud_vertices(rows.data(), rows.size()), view_of(found), cloud_means, cloud_buffers(means.data()),
                options);
    return means;
  }

  void expect_plain_mean(const CloudRow& mean, u32 vertex) const {
    Vec3<double> position{};
    Vec3<double> normal{};
    double shade = 0;
    double in_cluster = 0;
    double members = 0;
    for (std::size_t v = 0; v < rows.size(); ++v) {
      if (found.anchors[found.remap[v]] != found.anchors[vertex]) continue;
      position += rows[v].position;
      ++in_cluster;
      if (found.remap[v] != vertex) continue;
      normal += vec3_cast<double>(rows[v].normal);
      shade += rows[v].shade;
      ++members;
    }
    EXPECT_LT(length(mean.position - position / in_cluster), 1e-10 * size);
    EXPECT_LT(length(vec3_cast<double>(mean.normal) - normal / length(normal)), 2e-7);
    EXPECT_NEAR(mean.shade, shade / members, 0.5 + 1e-9);
    EXPECT_EQ(mean.label, rows[found.sources[vertex]].label);
  }
};

}  // namespace meshweld::test
