#include "compare/positions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/message.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"
#include "mesh/frame.hpp"
#include "mesh/rounding.hpp"
#include "meshweld/bounds.hpp"

namespace meshweld::comparing {
namespace {

/// Two roundings of three coordinates move a point by less than this share of the largest.
constexpr double float_error = 2 * double{std::numeric_limits<float>::epsilon()};

/// glTF holds only floats, so its doubles are floats that a node has moved.
bool has_placed_floats(const Mesh& mesh, const Mesh& other) {
  return origin_of(mesh).format.normalises && !origin_of(other).format.normalises &&
         mesh.positions.type == Scalar::float64 && other.positions.type == Scalar::float64;
}

bool was_parsed_loosely(const Mesh& mesh, const Mesh& other) {
  const Origin& origin = origin_of(mesh);
  return origin.format.loosely_parsed && !comes_from(other, origin.format);
}

double unrepeatable_rounding(const MeshPair& meshes, bool scaled) {
  const auto& [a, b] = meshes;
  const bool about_zero = scaled || was_parsed_loosely(a, b) || was_parsed_loosely(b, a);
  if (!about_zero && !has_placed_floats(a, b) && !has_placed_floats(b, a)) return 0;
  const Bounds box = bounds(a.positions.view(), on_this_cpu());
  if (box.count == 0) return 0;
  const bool far_from_zero = largest_coordinate(box) > diagonal_length(box);
  if (!about_zero && !far_from_zero) return 0;
  const double size = about_zero ? largest_coordinate(box) : diagonal_length(box);
  return std::min(float_error * size, longest_unseen_move(a));
}

}  // namespace

double level_frames(MeshPair& meshes, std::vector<std::string>& notes) {
  for (const int side : {0, 1}) {
    const Origin& other = origin_of(meshes[1 - side]);
    const Origin& own = origin_of(meshes[side]);
    if (!own.format.declares_frame && is_unknown(own.frame) && !is_unknown(other.frame))
      declare_frame(meshes[side], frame_when_written(other, own.format));
  }
  const Frame first = parts_that_differ(origin_of(meshes[0]).frame, origin_of(meshes[1]).frame);
  const Frame second = parts_that_differ(origin_of(meshes[1]).frame, origin_of(meshes[0]).frame);
  if (!is_unknown(first)) {
    notes.push_back(message("the second mesh was converted from {} to the first's {}, as their files declare",
                            frame_text(second), frame_text(first)));
    convert_to_frame(meshes[1], first);
  }
  return unrepeatable_rounding(meshes, first.metres_per_unit != 0);
}

Rounding level_precision(MeshPair& meshes, std::vector<std::string>& notes) {
  if (meshes[0].positions.type == meshes[1].positions.type) return {};
  Rounding rounding{meshes[0].positions.type == Scalar::float64 ? 0 : 1};
  if (const auto move = visible_rounding(meshes[rounding.side])) {
    notes.push_back(
        message("one mesh holds floats, and rounding the other's doubles would move vertices {}; that "
                "shows, so they are compared as they are",
                *move));
    Column& floats = meshes[1 - rounding.side].positions;
    floats = reshape_items(floats, Scalar::float64);
    return {};
  }
  Column& wide = meshes[rounding.side].positions;
  const auto values = wide.values<double>();
  const auto errors = [&](u64 begin, u64 end) {
    std::pair<double, double> largest;  // Of all, and of those that lose digits.
    for (u64 i = begin; i < end; ++i) {
      const double error = std::abs(values[i] - narrow(values[i]));
      largest.first = std::max(largest.first, error);
      if (error > largest.second && !keeps_digits(values[i])) largest.second = error;
    }
    return largest;
  };
  double loss = 0;
  for (const auto& [any, lossy] : map_blocks(values.size(), errors)) {
    rounding.largest = std::max(rounding.largest, any);
    loss = std::max(loss, lossy);
  }
  if (loss != 0)
    notes.push_back(message("one mesh holds floats, so the other's doubles were rounded, by up to {:.3g}", loss));
  rounding.before = std::exchange(wide, as_floats(wide));
  return rounding;
}

}  // namespace meshweld::comparing
