// Seeded faces, and rule 7 by brute force. It shares no code with the library.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "meshweld/faces.hpp"

namespace meshweld::test {

template <class Index>
struct FaceTables {
  std::vector<Index> indices{};
  std::vector<std::uint64_t> offsets{};
  std::vector<std::uint32_t> face_sources{};
  std::vector<std::uint64_t> corner_sources{};
  std::uint64_t degenerate = 0;
  std::uint64_t duplicates = 0;

  bool operator==(const FaceTables&) const = default;
};

/// Faces over so few vertices that many shrink, collapse or repeat.
template <class Index>
struct RandomFaces {
  std::vector<Index> indices;
  std::vector<std::uint64_t> starts{0};
  std::vector<std::uint32_t> remap;
  std::vector<std::uint32_t> clusters;
  std::uint32_t arity;  ///< 0 for mixed faces.
  bool shrinks;
  bool traces;
  bool keep_degenerate;
  bool drop_duplicates;
  std::uint32_t base;

  explicit RandomFaces(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&](unsigned choices) { return static_cast<std::uint32_t>(random() % choices); };
    arity = std::array{3U, 3U, 4U, 0U}[pick(4)];
    shrinks = arity == 0 || pick(2) == 0;
    traces = pick(2) == 0;
    keep_degenerate = pick(4) == 0;
    drop_duplicates = pick(2) == 0;
    base = pick(2);
    const unsigned vertices = pick(4) == 0 ? 100 : 5;
    for (unsigned f = pick(2) == 0 ? pick(4) : pick(300); f != 0; --f) {
      for (unsigned c = arity != 0 ? arity : pick(7); c != 0; --c)
        indices.push_back(static_cast<Index>(base + pick(vertices)));
      starts.push_back(indices.size());
    }
    remap.resize(pick(2) * vertices);
    for (std::uint32_t& vertex : remap) vertex = base + pick(vertices);
    clusters.resize(pick(2) * vertices);
    for (std::uint32_t& cluster : clusters) cluster = pick(2 * vertices);
  }

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }

  [[nodiscard]] FaceTables<Index> expected() const {
    FaceTables<Index> out;
    if (shrinks) out.offsets = {0};
    std::set<std::vector<std::uint32_t>> seen;
    for (std::uint32_t f = 0; f < size(); ++f) {
      std::vector<std::uint64_t> all;
      std::set<std::uint32_t> positions;
      for (std::uint64_t c = starts[f]; c < starts[f + 1]; ++c) {
        all.push_back(c);
        positions.insert(cluster(c));
      }
      if (!keep_degenerate && positions.size() < 3) {
        ++out.degenerate;
        continue;
      }
      const std::vector<std::uint64_t> kept = keep_degenerate ? all : shrunk(all);
      if (drop_duplicates && repeats(kept, seen)) {
        ++out.duplicates;
        continue;
      }
      for (const std::uint64_t c : shrinks ? kept : all) {
        out.indices.push_back(static_cast<Index>(vertex(c)));
        if (traces) out.corner_sources.push_back(c + base);
      }
      if (shrinks) out.offsets.push_back(out.indices.size());
      out.face_sources.push_back(f + base);
    }
    return out;
  }

  /// Cleans the faces with `clean(rows, buffers, options)`. `Table<T>` is an array in the memory that it takes, made
  /// from a vector, and `fetch(table, count)` makes a vector of its start.
  template <template <class> class Table, class Fetch, class Clean>
  [[nodiscard]] FaceTables<Index> cleaned(const Fetch& fetch, const Clean& clean) const {
    const Table<Index> given_indices(indices);
    const Table<std::uint64_t> given_offsets(starts);
    const Table<std::uint32_t> given_remap(remap);
    const Table<std::uint32_t> given_clusters(clusters);
    FaceRows rows{.indices = view_of(given_indices.data(), size(), arity), .one_based = base == 1};
    if (arity == 0) {
      rows.indices = view_of(given_indices.data(), indices.size(), 1);
      rows.offsets = {given_offsets.data(), starts.size()};
    }
    if (!remap.empty()) rows.remap.emplace(given_remap.data(), remap.size());

    Table<Index> new_indices(indices.size());
    Table<std::uint64_t> new_offsets(starts.size());
    Table<std::uint32_t> face_sources(size());
    Table<std::uint64_t> corner_sources(indices.size());
    const FaceBuffers out{new_indices.data(), shrinks ? new_offsets.data() : nullptr, face_sources.data(),
                          traces ? corner_sources.data() : nullptr};
    const CleanOptions options{{given_clusters.data(), clusters.size()}, keep_degenerate, drop_duplicates};
    const FaceCounts counts = clean(rows, out, options);
    return {fetch(new_indices, counts.corners),
            fetch(new_offsets, shrinks ? counts.faces + 1 : 0),
            fetch(face_sources, counts.faces),
            fetch(corner_sources, traces ? counts.corners : 0),
            counts.degenerate,
            counts.duplicates};
  }

 private:
  [[nodiscard]] std::uint32_t vertex(std::uint64_t corner) const {
    const auto index = static_cast<std::uint32_t>(+indices[corner]);
    return remap.empty() ? index : remap[index - base];
  }
  [[nodiscard]] std::uint32_t cluster(std::uint64_t corner) const {
    return clusters.empty() ? vertex(corner) : clusters[vertex(corner) - base];
  }

  [[nodiscard]] std::vector<std::uint64_t> shrunk(std::vector<std::uint64_t> corners) const {
    const auto together = [&](std::uint64_t a, std::uint64_t b) { return cluster(a) == cluster(b); };
    corners.erase(std::unique(corners.begin(), corners.end(), together), corners.end());
    if (together(corners.front(), corners.back())) corners.pop_back();
    return corners;
  }

  /// Whether the face has been seen. From now on it has, in every rotation.
  bool repeats(const std::vector<std::uint64_t>& corners, std::set<std::vector<std::uint32_t>>& seen) const {
    std::vector<std::uint32_t> ring(corners.size());
    std::ranges::transform(corners, ring.begin(), [&](std::uint64_t corner) { return vertex(corner); });
    if (!seen.insert(ring).second) return true;
    for (std::size_t turn = 1; turn < ring.size(); ++turn) {
      std::rotate(ring.begin(), ring.begin() + 1, ring.end());
      seen.insert(ring);
    }
    return false;
  }
};

}  // namespace meshweld::test
