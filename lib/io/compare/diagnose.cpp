// Gives each unmatched element its nearest counterpart among the other mesh's, and says how the two differ.
#include "base/text.hpp"
#include "compare/element_hashes.hpp"
#include "compare/nearby.hpp"
#include "compare/pairing.hpp"
#include "rules/indices.hpp"

namespace meshweld::comparing {
namespace {

constexpr std::size_t most_mismatches = 10;
/// Up to so many elements all go to the tree, which is slower than the shortcuts but finds the very nearest.
constexpr std::size_t many = 1000;

/// For each element of each mesh, its counterpart in the other, or `no_index`.
using Counterparts = ElementLists;

/// Pairs each of `left[0]` with `candidate(k)` if that is plainly the same element, moved by far less than its size,
/// and strikes both off.
template <class Candidate>
void pair_plainly(const Shapes& shapes, ElementLists& left, Counterparts& found, const Candidate& candidate) {
  parallel_for(left[0].size(), [&](u64 k) {
    if (k + 16 < left[0].size()) shapes.fetch_ahead(candidate(k + 16), candidate(k + 8));
    const u32 a = left[0][k];
    const u32 b = candidate(k);
    if (b == no_index || !shapes.dwarfs(a, shapes.align(a, b).distance)) return;
    found[0][a] = b;
    found[1][b] = a;
  });
  for (int s = 0; s < 2; ++s) std::erase_if(left[s], [&](u32 e) { return found[s][e] != no_index; });
}

/// Gives each element that is left on a side the nearest of those left on the other.
void find_nearest(const Shapes& shapes, const ElementLists& left, int side, Array<u32>& found) {
  const Array<u32>& own = left[side];
  const Array<u32>& others = left[1 - side];
  if (own.empty()) return;
  const Nearby tree(shapes, 1 - side, others);
  const u64 most = std::clamp<u64>(search_budget / own.size(), 16, 4096);
  const auto search = [&](u64 begin, u64 end) {
    for (u64 k = begin; k < end; ++k) {
      Alignment best;
      double reach = HUGE_VAL;
      tree.search(shapes.centre(side, own[k]), reach, most, 1, [&](u32 place) {
        const u32 other = others[place];
        const Alignment tried = side == 0 ? shapes.align(own[k], other) : shapes.align(other, own[k]);
        if (tried.cost == HUGE_VAL ||
            std::tie(tried.cost, tried.reversed, other) >= std::tie(best.cost, best.reversed, found[own[k]]))
          return;
        best = tried;
        found[own[k]] = other;
        reach =
            2.01 * best.distance * best.distance + 1e-20 * squared_distance(shapes.centre(side, own[k]), {}) + 1e-300;
      });
    }
  };
  parallel_blocks(own.size(), search, 1024);
}

Counterparts find_counterparts(const Shapes& shapes, ElementLists left, const Execution& execution) {
  Counterparts found{Array<u32>(shapes.elements[0].size(), no_index), Array<u32>(shapes.elements[1].size(), no_index)};
  if (left[0].size() > many && left[1].size() > many) {
    Array<u8> is_left(std::max(found[0].size(), found[1].size()), 0);
    for (const u32 b : left[1]) is_left[b] = 1;
    pair_plainly(shapes, left, found, [&](u64 k) { return is_left[left[0][k]] != 0 ? left[0][k] : no_index; });
  }
  if (left[0].size() > many && left[1].size() > many) {
    const Array<u32> places = pair_by_hash(shapes, left, Hashing::own_cell, false, execution);
    pair_plainly(shapes, left, found, [&](u64 k) { return places[k] != no_index ? left[1][places[k]] : no_index; });
  }

  for (int s = 0; s < 2; ++s) find_nearest(shapes, left, s, found[s]);
  return found;
}

std::array<double, 3> as_array(const Vec3<double>& p) { return {p.x, p.y, p.z}; }

Mismatch missing(const Shapes& shapes, int side, u64 e) {
  Mismatch out{shapes.element, Mismatch::Kind::missing, {}, {}};
  (side == 0 ? out.index_a : out.index_b) = e;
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
      if (const double value = measure(p, q); value > largest) {
        largest = value;
        corner = p.corner;
      }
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

/// The usual reason why a mesh differs from its own weld.
void note_degenerate_faces(const Shapes& shapes, const Unmatched& unmatched, Comparison& result) {
  if (shapes.element != Mismatch::Element::face || unmatched.elements[0].size() == unmatched.elements[1].size()) return;
  const int side = unmatched.elements[0].size() > unmatched.elements[1].size() ? 0 : 1;
  const u64 count = parallel_sum(unmatched.elements[side].size(), [&](u64 k) {
    const u64 face = unmatched.elements[side][k];
    return is_degenerate(shapes.elements[side].start(face), shapes.elements[side].start(face + 1),
                         [&](u64 corner) { return canonical(shapes.position(side, corner)); });
  });
  if (count != 0)
    result.notes.push_back(message("degenerate faces, which a weld drops by default, make up {} of those that differ",
                                   with_commas(count)));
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

void diagnose(const Shapes& shapes, const Unmatched& unmatched, const Execution& execution, Comparison& result) {
  result.largest_deviation = std::max(result.largest_deviation, std::sqrt(unmatched.largest_matched));
  if (unmatched.gave_up)
    add_once(result.notes,
             "too many faces lie within the tolerance of each other to try every pairing; a smaller one may find more "
             "matches");
  if (unmatched.elements[0].empty() && unmatched.elements[1].empty()) return;
  note_degenerate_faces(shapes, unmatched, result);
  const Counterparts near = find_counterparts(shapes, unmatched.elements, execution);
  // Where one mesh has more, the nearest is a counterpart only if the feeling is mutual.
  const bool all_pair_up = unmatched.elements[0].size() == unmatched.elements[1].size();
  for (int side = 0; side < 2; ++side) {
    const Array<u32>& own = unmatched.elements[side];
    const auto in_block = [&](u64 begin, u64 end) {
      Comparison tally;
      for (u64 k = begin; k < end; ++k) {
        if (side == 0 && k + 16 < end) shapes.fetch_ahead(near[0][own[k + 16]], near[0][own[k + 8]]);
        const u32 other = near[side][own[k]];
        const bool mutual = other != no_index && near[1 - side][other] == own[k];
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

}  // namespace meshweld::comparing
