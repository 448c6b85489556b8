// Gives each unmatched element its nearest counterpart among the other mesh's, and says how the two differ.
#include "io/compare/nearby.hpp"
#include "io/compare/pairing.hpp"

namespace meshweld::io {
namespace {

constexpr std::size_t most_mismatches = 10;
/// How many candidates all searches may try together. Only meshes with little in common use them up.
constexpr u64 search_budget = u64{1} << 24;

/// Whether the same-numbered element of the other mesh is plainly this one, moved by much less than its size.
bool is_same_number(const Shapes& shapes, const Array<u32>& others, u32 e) {
  if (e >= shapes.elements[0].size() || e >= shapes.elements[1].size() || shapes.elements[0][e].size() < 2)
    return false;
  const Alignment how = shapes.align(e, e);
  const double size = squared_distance(shapes.centre(0, e), shapes.position(0, shapes.elements[0].start(e)));
  return how.distance < std::sqrt(size) / 10 && std::ranges::binary_search(others, e);
}

/// For each unmatched element of a side, the nearest of the other side's, or `no_index`.
Array<u32> nearest(const Shapes& shapes, const Unmatched& unmatched, int side) {
  const Array<u32>& own = unmatched.elements[side];
  const Array<u32>& others = unmatched.elements[1 - side];
  Array<u32> found(own.size());
  parallel_for(own.size(), [&](u64 k) { found[k] = is_same_number(shapes, others, own[k]) ? own[k] : no_index; });
  const auto searches = static_cast<u64>(std::ranges::count(found, no_index));
  if (searches == 0) return found;

  const Nearby tree(shapes, 1 - side, others);
  const u64 most = std::clamp<u64>(search_budget / searches, 16, 4096);
  const auto search = [&](u64 begin, u64 end) {
    for (u64 k = begin; k < end; ++k) {
      if (found[k] != no_index) continue;
      Alignment best;
      double reach = HUGE_VAL;
      tree.search(shapes.centre(side, own[k]), reach, most, 1, [&](u32 place) {
        const u32 other = others[place];
        const Alignment tried = side == 0 ? shapes.align(own[k], other) : shapes.align(other, own[k]);
        if (tried.cost == HUGE_VAL ||
            std::tie(tried.cost, tried.reversed, other) >= std::tie(best.cost, best.reversed, found[k]))
          return;
        best = tried, found[k] = other;
        reach =
            2.01 * best.distance * best.distance + 1e-20 * squared_distance(shapes.centre(side, own[k]), {}) + 1e-300;
      });
    }
  };
  parallel_blocks(own.size(), search, 1024);
  return found;
}

std::array<double, 3> as_array(const Vec3<double>& p) { return {p.x, p.y, p.z}; }

Mismatch missing(const Shapes& shapes, int side, u64 e) {
  Mismatch out{shapes.element, Mismatch::Kind::missing, {}, {}};
  (side == 0 ? out.a : out.b) = e;
  if (!shapes.elements[side][e].empty()) out.position = as_array(shapes.position(side, shapes.elements[side].start(e)));
  return out;
}

/// How two counterparts differ. Their deviations go into `tally`.
Mismatch describe(const Shapes& shapes, u64 a, u64 b, Comparison& tally) {
  Mismatch out = missing(shapes, 0, a);
  const Alignment how = shapes.align(a, b);
  const auto worst = [&](const auto& measure) {
    double largest = -1;
    u64 corner = 0;
    shapes.all_corners(a, b, how, [&](Place p, Place q) {
      if (const double value = measure(p, q); value > largest) largest = value, corner = p.corner;
      return true;
    });
    return std::pair{largest, as_array(shapes.position(0, largest < 0 ? shapes.elements[0].start(a) : corner))};
  };
  const auto [squared, where] = worst([&](Place p, Place q) { return shapes.squared_gap(p, q); });
  tally.largest_deviation = std::max(tally.largest_deviation, std::sqrt(squared));
  const bool moved = squared > shapes.tolerance * shapes.tolerance;
  if (moved) out = {shapes.element, Mismatch::Kind::moved, a, b, where, std::sqrt(squared)};
  if (!moved && how.reversed) out = {shapes.element, Mismatch::Kind::flipped, a, b, out.position};
  for (const Channel& channel : shapes.channels) {
    const auto [deviation, at] =
        worst([&](Place p, Place q) { return channel.agrees(p, q) ? -1 : channel.deviation(p, q); });
    if (deviation < 0) continue;
    double& largest = tally.attribute_deviations[channel.name];
    largest = std::max(largest, deviation);
    if (out.kind == Mismatch::Kind::missing)
      out = {shapes.element, Mismatch::Kind::attribute, a, b, at, deviation, channel.name};
  }
  return out;
}

void add(Comparison& result, const Comparison& more) {
  result.largest_deviation = std::max(result.largest_deviation, more.largest_deviation);
  for (const auto& [name, deviation] : more.attribute_deviations)
    result.attribute_deviations[name] = std::max(result.attribute_deviations[name], deviation);
  for (const Mismatch& mismatch : more.mismatches) {
    if (result.mismatches.size() < most_mismatches) result.mismatches.push_back(mismatch);
  }
}

}  // namespace

void diagnose(const Shapes& shapes, const Unmatched& unmatched, Comparison& result) {
  result.largest_deviation = std::max(result.largest_deviation, std::sqrt(unmatched.largest_matched));
  const std::array near{nearest(shapes, unmatched, 0), nearest(shapes, unmatched, 1)};
  // Where one mesh has more, the nearest is a counterpart only if the feeling is mutual.
  const bool all_pair_up = unmatched.elements[0].size() == unmatched.elements[1].size();
  for (int side = 0; side < 2; ++side) {
    const Array<u32>& own = unmatched.elements[side];
    const Array<u32>& others = unmatched.elements[1 - side];
    const auto in_block = [&](u64 begin, u64 end) {
      Comparison tally;
      for (u64 k = begin; k < end; ++k) {
        const u32 other = near[side][k];
        const bool mutual =
            other != no_index && near[1 - side][std::ranges::lower_bound(others, other) - others.begin()] == own[k];
        if (mutual && side == 1) continue;
        Mismatch mismatch = missing(shapes, side, own[k]);
        if (mutual || (all_pair_up && other != no_index))
          mismatch = side == 0 ? describe(shapes, own[k], other, tally) : describe(shapes, other, own[k], tally);
        if (tally.mismatches.size() < most_mismatches) tally.mismatches.push_back(std::move(mismatch));
      }
      return tally;
    };
    for (const Comparison& tally : map_blocks(own.size(), in_block)) add(result, tally);
  }
}

}  // namespace meshweld::io
