// A large soup of real meshes: copies of those in a folder, each in a unit box on a lattice, in their own face order.
#pragma once

#include <algorithm>
#include <filesystem>

#include "meshweld/bounds.hpp"
#include "meshweld/io.hpp"
#include "meshweld/triangulate.hpp"
#include "rules/key.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {

inline std::vector<Vec3<double>> corners_in_unit_box(const std::filesystem::path& file) {
  Mesh mesh = read_mesh(file);
  triangulate(mesh);
  const Stream positions = stream_of(mesh.positions.view());
  std::vector<Vec3<double>> corners;
  for (const u32 v : mesh.faces.indices)
    corners.push_back({positions.number(v, 0), positions.number(v, 1), positions.number(v, 2)});
  if (corners.empty()) throw std::runtime_error(file.string() + " has no faces");

  const Bounds box = bounds(view_of(&corners[0].x, corners.size(), 3));
  const Vec3<double> low{box.min[0], box.min[1], box.min[2]};
  const double size = std::max({box.max[0] - low.x, box.max[1] - low.y, box.max[2] - low.z});
  for (Vec3<double>& corner : corners) corner = (corner - low) * (1 / size);
  return corners;
}

inline Array<test::Float3> real_soup(const std::filesystem::path& folder, u64 corners) {
  std::vector<std::filesystem::path> files{std::filesystem::directory_iterator(folder), {}};
  if (files.empty()) throw std::runtime_error(folder.string() + " is empty");
  std::ranges::sort(files);
  std::vector<std::vector<Vec3<double>>> parts;

  constexpr u64 boxes_in_a_row = 20;
  constexpr double spacing = 1.1;
  const auto place = [](u64 step) { return spacing * (static_cast<double>(step) - double{boxes_in_a_row} / 2); };
  Array<test::Float3> soup;
  for (u64 box = 0; soup.size() < corners; ++box) {
    if (box < files.size()) parts.push_back(corners_in_unit_box(files[box]));
    const u64 row = box / boxes_in_a_row;
    const Vec3<double> offset{place(box % boxes_in_a_row), place(row % boxes_in_a_row), place(row / boxes_in_a_row)};
    for (const Vec3<double>& corner : parts[box % files.size()]) {
      const Vec3<float> placed = vec3_cast<float>(corner + offset);
      soup.push_back({placed.x, placed.y, placed.z});
    }
  }
  soup.resize(corners);
  return soup;
}

}  // namespace meshweld::bench
