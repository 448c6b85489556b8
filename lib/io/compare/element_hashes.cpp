#include "compare/element_hashes.hpp"

#include "weld/clean_faces.hpp"

namespace meshweld::comparing {
namespace {

/// 63 bits, as a point that the exact weld can group.
using Hash = std::array<float, 3>;

MW_INLINE void add(Hasher& hasher, const Vec3<double>& point) {
  const Vec3<u64> p = canonical(point);
  hasher.add(p.x ^ p.x >> 32).add(p.y ^ p.y >> 32).add(p.z ^ p.z >> 32);
}

u64 hash_corners(const Shapes& shapes, int side, u64 e, std::vector<u64>& corners) {
  corners.clear();
  for (Place at{e, shapes.elements[side].start(e)}; at.corner < shapes.elements[side].start(e + 1); ++at.corner) {
    Hasher hasher;
    add(hasher, shapes.position(side, at.corner));
    for (const Channel& channel : shapes.channels) {
      if (!channel.loose()) channel.sides[side].values.hash(channel.sides[side].row(at), hasher);
    }
    corners.push_back(hasher.wide());
  }
  const auto least = std::ranges::min_element(corners);
  const bool tied = least != corners.end() && std::ranges::count(corners, *least) > 1;
  Hasher whole;
  const u64 first = tied ? least_rotation(corners) : least - corners.begin();
  for (u64 c = first; c < corners.size(); ++c) whole.add(corners[c]);
  for (u64 c = 0; c < first; ++c) whole.add(corners[c]);
  return whole.wide();
}

/// The odd factor and shift keep the borders of the cells away from round numbers.
u64 hash_cell(const Shapes& shapes, int side, u64 e, Hashing how) {
  const Vec3<double> centre = shapes.centre(side, e);
  double width = shapes.tolerance / 2;
  if (how == Hashing::own_cell) {
    double squared = 0;
    for (const u32 v : shapes.elements[side][e])
      squared = std::max(squared, squared_distance(centre, searchable(shapes.positions[side][v])));
    width = same_bits<double>(same_bits<u64>(0.1372 * std::sqrt(squared)) & Ieee<double>::infinity);  // A power of two.
  }
  const auto cell = [&](double x) { return width > 0 ? std::floor(x / width + 0.3819) : x; };
  Hasher hasher;
  add(hasher, {cell(centre.x), cell(centre.y), cell(centre.z)});
  return hasher.add(same_bits<u64>(width) >> 32).wide();
}

}  // namespace

Array<u32> pair_by_hash(const Shapes& shapes, const ElementLists& lists, Hashing how, bool share,
                        const Execution& execution) {
  const Stage stage(0.5);
  const u64 first = lists[1].size();
  Array<Hash> hashes(first + lists[0].size());
  parallel_blocks(hashes.size(), [&](u64 begin, u64 end) {
    std::vector<u64> corners;
    for (u64 k = begin; k < end; ++k) {
      const int side = k < first ? 1 : 0;
      const u32 e = k < first ? lists[1][k] : lists[0][k - first];
      const u64 hash =
          how == Hashing::corners ? hash_corners(shapes, side, e, corners) : hash_cell(shapes, side, e, how);
      hashes[k] = {static_cast<float>(hash >> 43), static_cast<float>(hash >> 22 & 0x1FFFFF),
                   static_cast<float>(hash >> 1 & 0x1FFFFF)};
    }
  });
  Weld groups = weld({{hashes.data(), hashes.size()}}, {.execution = execution});

  // Each group becomes a list of the second mesh's elements, from which those of the first take the next.
  Array<u32>& heads = groups.anchors;
  std::ranges::fill(heads, no_index);
  Array<u32> next(first);
  for (u64 k = first; k-- != 0;) next[k] = std::exchange(heads[groups.remap[k]], static_cast<u32>(k));
  Array<u32> partners(lists[0].size());
  for (u64 k = 0; k < partners.size(); ++k) {
    u32& head = heads[groups.remap[first + k]];
    partners[k] = head;
    if (head != no_index && !share) head = next[head];
  }
  if (!share) return partners;
  std::ranges::fill(heads, no_index);
  for (u32 k = 0; k < lists[0].size(); ++k) heads[groups.remap[first + k]] = k;
  for (u64 k = 0; k < first; ++k) partners.push_back(heads[groups.remap[k]]);
  return partners;
}

}  // namespace meshweld::comparing
