// Three ways to find a match, the cheapest first: the element with the same number, one with the same hash, and under a
// tolerance any that is near.
#include "io/compare/pairing.hpp"

#include "core/arguments.hpp"
#include "io/compare/nearby.hpp"
#include "mesh/clean_faces.hpp"

namespace meshweld::io {
namespace {

/// How many elements near one place are tried.
constexpr u64 most_neighbours = 4096;

class Matcher {
 public:
  Matcher(const Shapes& shapes, const MeshPair& meshes, const Execution& execution)
      : shapes_(shapes), meshes_(meshes), execution_(execution), is_set_(shapes.element == Mismatch::Element::point) {
    if (size(0) + size(1) > max_vertices)
      throw Error(ErrorCode::too_large, "together the meshes have too many faces to compare");
    for (int s = 0; s < 2; ++s) matched_[s].assign(size(s), 0);
  }

  Unmatched run() {
    try_pairs(std::min(size(0), size(1)), [](u64 k) { return std::pair{k, k}; });
    Lists left = unmatched();
    if (is_set_ && left[0].size() + left[1].size() != 0) left = {counting(size(0)), counting(size(1))};
    if (!left[0].empty() && !left[1].empty()) pair_by_hash(left);
    left = unmatched();
    if (!shapes_.loose()) return {std::move(left), largest_};

    for (int s = 0; s < 2; ++s) match_nearby(s, left[s]);
    Lists rest = unmatched();
    if (!is_set_ && rest[0].empty() && rest[1].empty()) {  // Each has a match, but one mesh may have some twice.
      const int larger = size(0) > size(1) ? 0 : 1;
      rest[larger].assign(left[larger].end() - static_cast<std::ptrdiff_t>(size(larger) - size(1 - larger)),
                          left[larger].end());
    }
    return {std::move(rest), largest_};
  }

 private:
  using Lists = std::array<Array<u32>, 2>;

  [[nodiscard]] u64 size(int side) const { return shapes_.elements[side].size(); }

  [[nodiscard]] Lists unmatched() const {
    Lists lists;
    for (int s = 0; s < 2; ++s) {
      for (u32 e = 0; e < matched_[s].size(); ++e) {
        if (matched_[s][e] == 0) lists[s].push_back(e);
      }
    }
    return lists;
  }

  /// Runs `body(k, note)` for each k, where `note(a, b)` tries two elements, and marks them if they match.
  template <class Body>
  void try_each(u64 count, const Body& body) {
    const Stage stage(0.3);
    const auto in_block = [&](u64 begin, u64 end) {
      report_progress(begin, count);
      double largest = 0;
      const auto note = [&](u64 a, u64 b) {
        const std::optional<double> gap = shapes_.match(a, b);
        if (!gap) return;
        largest = std::max(largest, *gap);
        std::atomic_ref(matched_[0][a]).store(1, std::memory_order_relaxed);
        std::atomic_ref(matched_[1][b]).store(1, std::memory_order_relaxed);
      };
      for (u64 k = begin; k < end; ++k) body(k, note);
      return largest;
    };
    for (const double found : map_blocks(count, in_block)) largest_ = std::max(largest_, found);
  }

  template <class Pair>
  void try_pairs(u64 count, const Pair& pair) {
    try_each(count, [&](u64 k, const auto& note) { note(pair(k).first, pair(k).second); });
  }

  /// Under a tolerance, a number for each vertex of both meshes that nearly all vertices within it share.
  [[nodiscard]] Array<u32> clusters() const {
    if (shapes_.tolerance == 0) return {};
    const u64 first = meshes_[0].vertex_count();
    Array<Vec3<double>> all(first + meshes_[1].vertex_count());
    parallel_for(all.size(),
                 [&](u64 v) { all[v] = v < first ? shapes_.positions[0][v] : shapes_.positions[1][v - first]; });
    const Stage stage(0.5);
    return weld({{all.data(), all.size(), Scalar::float64}},
                {.tolerance = std::min(2 * shapes_.tolerance, 1e300), .execution = execution_})
        .remap;
  }

  /// 64 bits for each element, as a point that the exact weld can group. No turn of its corners changes them.
  void hash_elements(int side, const Array<u32>& elements, const u32* clusters, std::array<double, 2>* out) const {
    const FaceView& view = shapes_.elements[side];
    parallel_blocks(elements.size(), [&](u64 begin, u64 end) {
      std::vector<u64> corners;
      for (u64 k = begin; k < end; ++k) {
        corners.clear();
        for (Place at{elements[k], view.start(elements[k])}; at.corner < view.start(at.element + 1); ++at.corner) {
          Hasher hasher;
          if (clusters != nullptr) {
            hasher.add(clusters[view.indices[at.corner]]);
          } else {
            const Vec3<u64> p = canonical(shapes_.position(side, at.corner));
            hasher.add(p.x ^ p.x >> 32).add(p.y ^ p.y >> 32).add(p.z ^ p.z >> 32);
          }
          for (const Channel& channel : shapes_.channels) {
            if (channel.match == Match::exact) channel.sides[side].values.hash(channel.sides[side].row(at), hasher);
          }
          corners.push_back(hasher.wide());
        }
        std::ranges::rotate(corners, corners.begin() + static_cast<std::ptrdiff_t>(least_rotation(corners)));
        Hasher whole;
        for (const u64 corner : corners) whole.add(corner);
        out[k] = {static_cast<double>(whole.wide() >> 32), static_cast<double>(whole.wide() & no_index)};
      }
    });
  }

  void pair_by_hash(const Lists& left) {
    const u64 first = left[0].size();
    Array<std::array<double, 2>> hashes(first + left[1].size());
    const Array<u32> of_vertex = clusters();
    hash_elements(0, left[0], of_vertex.empty() ? nullptr : of_vertex.data(), hashes.data());
    hash_elements(1, left[1], of_vertex.empty() ? nullptr : of_vertex.data() + meshes_[0].vertex_count(),
                  hashes.data() + first);
    const Weld groups = in_stage(0.5, [&] {
      return weld({{hashes.data(), hashes.size(), Scalar::float64, 2}}, {.execution = execution_});
    });

    // For each group, a list of the second mesh's elements. Each of the first's takes the next; points share.
    Array<u32> heads(groups.sources.size(), no_index);
    Array<u32> partners(hashes.size());
    for (u64 k = hashes.size(); k-- > first;) partners[k] = std::exchange(heads[groups.remap[k]], static_cast<u32>(k));
    for (u64 k = 0; k < first; ++k) {
      u32& head = heads[groups.remap[k]];
      partners[k] = head;
      if (head != no_index && !is_set_) head = partners[head];
    }
    try_each(is_set_ ? hashes.size() : first, [&](u64 k, const auto& note) {
      const u64 a = k < first ? k : groups.sources[groups.remap[k]];
      const u64 b = k < first ? partners[k] : k;
      if (a < first && b != no_index) note(left[0][a], left[1][b - first]);
    });
  }

  /// Those left are few, so they make the tree, and all of the other mesh ask it.
  void match_nearby(int side, const Array<u32>& left) {
    if (left.empty()) return;
    const Nearby tree(shapes_, side, left);
    try_each(size(1 - side), [&](u64 other, const auto& note) {
      const Vec3<double> centre = shapes_.centre(1 - side, other);
      const double radius =
          1.001 * shapes_.tolerance + 1e-12 * (std::abs(centre.x) + std::abs(centre.y) + std::abs(centre.z)) + 1e-150;
      tree.search(centre, radius * radius, most_neighbours, 0,
                  [&](u32 k) { side == 0 ? note(left[k], other) : note(other, left[k]); });
    });
  }

  const Shapes& shapes_;
  const MeshPair& meshes_;
  const Execution& execution_;
  bool is_set_;
  std::array<Array<u8>, 2> matched_;
  double largest_ = 0;
};

}  // namespace

Unmatched find_unmatched(const Shapes& shapes, const MeshPair& meshes, const Execution& execution) {
  return Matcher(shapes, meshes, execution).run();
}

}  // namespace meshweld::io
