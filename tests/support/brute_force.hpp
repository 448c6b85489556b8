// The rules of a weld by comparing everything with everything. It shares no code with the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <numbers>
#include <numeric>
#include <vector>

#include "meshweld/weld.hpp"

namespace meshweld::test {

using Row = std::vector<double>;

inline Row row_of(const View& view, std::size_t index) {
  Row row;
  const char* at = static_cast<const char*>(view.data) + index * view.step();
  const auto read = [&](auto value) {
    std::memcpy(&value, at, sizeof value);
    at += sizeof value;
    row.push_back(static_cast<double>(value));
  };
  for (unsigned c = 0; c < view.components; ++c) {
    switch (view.type) {
      case Scalar::float32: read(float{}); break;
      case Scalar::float64: read(double{}); break;
      case Scalar::uint8: read(std::uint8_t{}); break;
      case Scalar::int16: read(std::int16_t{}); break;
      case Scalar::uint32: read(std::uint32_t{}); break;
      default: throw std::logic_error("the brute-force weld does not read this type");
    }
  }
  return row;
}

inline bool row_before(const Row& a, const Row& b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(),
                                      [](double x, double y) { return !std::isnan(x) && (std::isnan(y) || x < y); });
}

inline bool rows_equal(const Row& a, const Row& b) { return !row_before(a, b) && !row_before(b, a); }

inline bool rows_within(const Row& a, const Row& b, double tolerance) {
  const auto finite = [](double x) { return std::isfinite(x); };
  if (tolerance == 0 || !std::ranges::all_of(a, finite) || !std::ranges::all_of(b, finite)) return rows_equal(a, b);
  double sum = 0;
  for (std::size_t c = 0; c < a.size(); ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum <= tolerance * tolerance;
}

inline bool rows_match(const Attribute& attribute, const Row& a, const Row& b) {
  if (attribute.match == Match::ignore) return true;
  if (attribute.match != Match::angle) return rows_within(a, b, attribute.tolerance);
  const auto dot = [](const Row& x, const Row& y) { return std::inner_product(x.begin(), x.end(), y.begin(), 0.0); };
  if (dot(a, a) == 0 || dot(b, b) == 0) return rows_equal(a, b);
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b)) >= std::cos(attribute.tolerance * std::numbers::pi / 180);
}

/// Rule 3 over any relation: the anchor of each vertex.
inline std::vector<unsigned> brute_anchors(const std::vector<unsigned>& visit, bool chain,
                                           const std::function<bool(unsigned, unsigned)>& near) {
  std::vector<unsigned> anchor(visit.size(), no_index);
  for (const unsigned first : visit) {
    if (anchor[first] != no_index) continue;
    anchor[first] = first;
    for (std::vector<unsigned> open{first}; !open.empty();) {
      const unsigned from = open.back();
      open.pop_back();
      for (const unsigned other : visit) {
        if (anchor[other] != no_index || !near(from, other)) continue;
        anchor[other] = first;
        if (chain) open.push_back(other);
      }
    }
  }
  return anchor;
}

inline Weld brute_force_weld(const Vertices& vertices, const WeldOptions& options) {
  const auto count = static_cast<unsigned>(vertices.positions.count);
  std::vector<Row> positions(count);
  std::vector<std::vector<Row>> values(count);
  for (unsigned i = 0; i < count; ++i) {
    positions[i] = row_of(vertices.positions, i);
    for (const Attribute& a : vertices.attributes) values[i].push_back(row_of(a.values, i));
  }
  const auto label = [&](unsigned i) { return vertices.labels != nullptr ? vertices.labels[i] : 0; };
  const auto sort = [&](std::vector<unsigned>& list, const std::vector<unsigned>& position_of) {
    if (options.order != Order::sorted) return;
    std::vector<Row> keys(count);
    for (const unsigned i : list) {
      keys[i] = positions[position_of[i]];
      for (const Row& row : values[i]) keys[i].insert(keys[i].end(), row.begin(), row.end());
      keys[i].push_back(label(i));
    }
    std::ranges::stable_sort(list, [&](unsigned a, unsigned b) { return row_before(keys[a], keys[b]); });
  };

  std::vector<unsigned> visit(count);
  std::iota(visit.begin(), visit.end(), 0U);
  sort(visit, std::vector(visit));
  const auto anchor = brute_anchors(visit, options.chain, [&](unsigned a, unsigned b) {
    return label(a) == label(b) && rows_within(positions[a], positions[b], options.tolerance);
  });
  const auto leader = brute_anchors(visit, options.chain, [&](unsigned a, unsigned b) {
    bool same = anchor[a] == anchor[b];
    for (std::size_t k = 0; same && k < values[a].size(); ++k) {
      same = rows_match(vertices.attributes[k], values[a][k], values[b][k]);
    }
    return same;
  });

  std::erase_if(visit, [&](unsigned i) { return leader[i] != i; });
  sort(visit, anchor);
  Weld result;
  for (const unsigned i : visit) {
    result.sources.push_back(i);
    result.anchors.push_back(anchor[i]);
  }
  for (const unsigned i : leader)
    result.remap.push_back(static_cast<unsigned>(std::ranges::find(visit, i) - visit.begin()));
  return result;
}

}  // namespace meshweld::test
