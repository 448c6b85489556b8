#include "ops/repair/shared_edges.hpp"

#include <algorithm>
#include <map>

#include "mesh/face_geometry.hpp"
#include "ops/repair/cuts.hpp"

namespace meshweld::repair {
namespace {

class PartnerTrade {
 public:
  using Pair = std::pair<u32, u32>;

  PartnerTrade(const Surface& surface, const Adjacency& adjacency, Partners& partners, const Winding& winding)
      : surface_(surface),
        positions_(surface.positions()),
        adjacency_(adjacency),
        partners_(partners),
        winding_(winding) {}

  /// The two sides of a fin would become a part with no volume. They go into the sheet that the fin stands on instead.
  void join_fin_on(u32 edge) {
    constexpr std::size_t most_sheets = 16;  // Every two of them may be tried.
    const std::vector<u32> sheets = sheets_on(edge);
    if (sheets.size() > most_sheets) return;
    for (const u32 fin : sheets) {
      if (!is_fin(fin)) continue;
      for (const u32 base : sheets) {
        if (base != fin && try_trade(fin, base)) return;
      }
    }
  }

  /// Returns whether it traded any.
  bool separate_sheets_on(u32 edge) {
    return std::ranges::any_of(sheets_with_same_fans(edge),
                               [&](const Pair& sheets) { return try_trade(sheets.first, sheets.second); });
  }

  /// Each sheet that has the same fans as an earlier one, after the first such.
  [[nodiscard]] std::vector<Pair> sheets_with_same_fans(u32 edge) const {
    std::map<Pair, u32> sheet_of_fans;
    std::vector<Pair> found;
    for (const u32 sheet : sheets_on(edge)) {
      poll_progress();  // A fan may have thousands of faces.
      const Pair fans{fan_at(sheet, adjacency_.from(edge)), fan_at(sheet, adjacency_.to(edge))};
      const auto [earlier, is_new] = sheet_of_fans.try_emplace(fans, sheet);
      if (!is_new) found.emplace_back(earlier->second, sheet);
    }
    return found;
  }

 private:
  using Trade = std::array<Pair, 2>;

  /// The lower half-edge of each. A sheet may be a lone face.
  [[nodiscard]] std::vector<u32> sheets_on(u32 edge) const {
    std::vector<u32> sheets;
    adjacency_.for_each_on_edge(edge, [&](u32 half) {
      if (half < partners_[half]) sheets.push_back(half);
    });
    return sheets;
  }

  [[nodiscard]] std::span<const u32> face_at(u32 half) const { return adjacency_.faces()[adjacency_.face_of(half)]; }

  [[nodiscard]] bool are_twins(u32 half, u32 other) const {
    return other != no_index && std::ranges::is_permutation(face_at(half), face_at(other));
  }

  [[nodiscard]] bool would_fold(const Pair& pair) const {
    const auto [a, b] = pair;
    if (a == no_index || b == no_index) return false;
    const auto normal_at = [&](u32 half) { return unit_or_zero(face_normal(positions_, face_at(half))); };
    return is_fold(normal_at(a), normal_at(b), adjacency_.from(a) == adjacency_.from(b)) || are_twins(a, b);
  }

  /// A knife edge that the input had is none.
  [[nodiscard]] bool is_fin(u32 sheet) const {
    const u32 partner = partners_[sheet];
    if (!would_fold({sheet, partner})) return false;
    const std::optional<u64> input_edge = surface_.input_edge(adjacency_, sheet);
    return are_twins(sheet, partner) || !input_edge || input_edge != surface_.input_edge(adjacency_, partner);
  }

  /// The lowest corner of the fan at one end of a half-edge.
  [[nodiscard]] u32 fan_at(u32 half, u32 vertex) const {
    const u32 first = adjacency_.corner_at(half, vertex);
    u32 lowest = first;
    for (u32 side : {first, adjacency_.previous(first)}) {
      while (partners_[side] != no_index) {
        const u32 corner = adjacency_.corner_at(partners_[side], vertex);
        if (corner == first) return lowest;
        lowest = std::min(lowest, corner);
        side = partners_[side] == corner ? adjacency_.previous(corner) : corner;
      }
    }
    return lowest;
  }

  [[nodiscard]] bool runs_upward(u32 half) const {
    return (adjacency_.from(half) < adjacency_.to(half)) != winding_.turns[adjacency_.face_of(half)];
  }

  /// The new partners run against each other, as the old ones did.
  [[nodiscard]] Trade trade_of(u32 one, u32 other) const {
    if (runs_upward(one) == runs_upward(other)) return {Pair{one, partners_[other]}, Pair{other, partners_[one]}};
    return {Pair{one, other}, Pair{partners_[one], partners_[other]}};
  }

  bool try_trade(u32 one, u32 other) {
    const Trade trade = trade_of(one, other);
    if (std::ranges::any_of(trade, [&](const Pair& pair) { return would_fold(pair); })) return false;
    for (const auto& [a, b] : trade) {
      if (a != no_index) partners_[a] = b;
      if (b != no_index) partners_[b] = a;
    }
    return true;
  }

  const Surface& surface_;
  Positions positions_;
  const Adjacency& adjacency_;
  Partners& partners_;
  const Winding& winding_;
};

}  // namespace

std::vector<u32> trade_partners(const Surface& surface, const Adjacency& adjacency, Partners& partners,
                                const Winding& winding) {
  constexpr int most_rounds = 8;  // Each trade cuts fans, so one round is mostly enough.
  const std::vector<u32> crowded = adjacency.crowded_edges();
  PartnerTrade trade(surface, adjacency, partners, winding);
  for (const u32 edge : crowded) trade.join_fin_on(edge);
  bool has_traded = true;
  for (int round = 0; round < most_rounds && has_traded; ++round) {
    has_traded = false;
    for (const u32 edge : crowded) has_traded = trade.separate_sheets_on(edge) || has_traded;
  }
  return collect_blocks<u32>(crowded.size(), [&](u64 k, std::vector<u32>& still_shared) {
    for (const auto& sheets : trade.sheets_with_same_fans(crowded[k])) still_shared.push_back(sheets.second);
  });
}

void bisect_edges(Surface& surface, const Adjacency& adjacency, const Partners& partners, std::span<const u32> halves) {
  std::vector<Cut> cuts;
  for (const u32 half : halves) {
    const Point3 middle = surface.positions()[adjacency.from(half)] / 2 + surface.positions()[adjacency.to(half)] / 2;
    const u32 place = surface.add_place(middle, adjacency.from(half));
    for (const u32 side : {half, partners[half]}) {
      if (side != no_index) cuts.push_back({side, 0.5, place, no_index});
    }
  }
  std::sort(cuts.begin(), cuts.end());
  cut_faces(surface, adjacency, cuts);
  surface.report.split_vertices += halves.size();
}

}  // namespace meshweld::repair
