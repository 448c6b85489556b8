// Each fan of faces around a vertex gets a copy of that vertex, as in the cutting of Gueziec, Taubin, Lazarus and Horn,
// "Cutting and Stitching: Converting Sets of Polygons to Manifold Surfaces" (2001). Across a non-manifold edge a fan
// goes on as `pair_sheets` says, so that closed shells stay closed. A *sheet* on an edge is one such pair, or a lone
// face.
//
// Two sheets can belong to the same fan at both ends of their edge, as where a solid touches itself, and would still
// share it afterwards. They trade partners, which cuts both fans in two; failing that, the edge is bisected.
#include "ops/repair/split.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "mesh/face_geometry.hpp"
#include "ops/repair/orient.hpp"
#include "ops/topology/fans.hpp"

namespace meshweld::repair {
namespace {

class PartnerTrade {
 public:
  using Pair = std::pair<u32, u32>;

  PartnerTrade(const Surface& surface, const Adjacency& adjacency, Partners& partners, const std::vector<bool>& turns)
      : surface_(surface), positions_(surface.positions()), adjacency_(adjacency), partners_(partners), turns_(turns) {}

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

  /// Whether two sheets are the sides of a card, which the values of their vertices keep apart.
  [[nodiscard]] bool are_sides_of_card(const Pair& sheets) const {
    const u32 one = sheets.first;
    const u32 other = sheets.second;
    const auto differ_at = [&](u32 place) {
      return !surface_.looks.have_same_vertex_values(surface_.input_corner(adjacency_.corner_at(one, place)),
                                                     surface_.input_corner(adjacency_.corner_at(other, place)));
    };
    return (are_twins(one, other) || are_twins(one, partners_[other])) &&
           (differ_at(adjacency_.from(one)) || differ_at(adjacency_.to(one)));
  }

  /// Each sheet that has the same fans as an earlier one, after the first such.
  [[nodiscard]] std::vector<Pair> sheets_with_same_fans(u32 edge) const {
    std::map<Pair, u32> sheet_of_fans;
    std::vector<Pair> found;
    std::map<u32, u32> known_fans;
    for (const u32 sheet : sheets_on(edge)) {
      poll_progress();  // A fan may have thousands of faces.
      const Pair fans{fan_at(sheet, adjacency_.from(edge), adjacency_.to(edge), known_fans),
                      fan_at(sheet, adjacency_.to(edge), adjacency_.from(edge), known_fans)};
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

  /// By positions, since an earlier split may have given them places of their own.
  [[nodiscard]] bool are_twins(u32 half, u32 other) const {
    const auto lie_together = [&](u32 a, u32 b) { return positions_[a] == positions_[b]; };
    return other != no_index && std::ranges::is_permutation(face_at(half), face_at(other), lie_together);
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

  /// A corner that stands for the fan at one end of a half-edge. `known` keeps it for the fan's corners on that edge.
  [[nodiscard]] u32 fan_at(u32 half, u32 vertex, u32 far_end, std::map<u32, u32>& known) const {
    const u32 first = adjacency_.corner_at(half, vertex);
    if (const auto found = known.find(first); found != known.end()) return found->second;
    for (u32 side : {first, adjacency_.previous(first)}) {
      while (partners_[side] != no_index) {
        const u32 corner = adjacency_.corner_at(partners_[side], vertex);
        if (corner == first) return first;
        const u32 arriving = adjacency_.previous(corner);
        if (adjacency_.to(corner) == far_end || adjacency_.from(arriving) == far_end) known[corner] = first;
        side = partners_[side] == corner ? arriving : corner;
      }
    }
    return first;
  }

  [[nodiscard]] bool runs_upward(u32 half) const {
    return (adjacency_.from(half) < adjacency_.to(half)) != turns_[adjacency_.face_of(half)];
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
  const std::vector<bool>& turns_;
};

/// Trades the partners of sheets that have the same fans, unless that would fold faces onto each other. Returns the
/// edges that are still shared. `turns` marks the faces that are wound the wrong way.
std::vector<u32> trade_partners(const Surface& surface, const Adjacency& adjacency, Partners& partners,
                                const std::vector<bool>& turns) {
  constexpr int most_rounds = 8;  // Each trade cuts fans, so one round is mostly enough.
  const std::vector<u32> edges = adjacency.non_manifold_edges();
  PartnerTrade trade(surface, adjacency, partners, turns);
  for (const u32 edge : edges) trade.join_fin_on(edge);
  bool has_traded = true;
  for (int round = 0; round < most_rounds && has_traded; ++round) {
    has_traded = false;
    for (const u32 edge : edges) has_traded = trade.separate_sheets_on(edge) || has_traded;
  }
  return collect_blocks<u32>(edges.size(), [&](u64 k, std::vector<u32>& still_shared) {
    const auto stay_apart = [&](const PartnerTrade::Pair& sheets) { return trade.are_sides_of_card(sheets); };
    if (!std::ranges::all_of(trade.sheets_with_same_fans(edges[k]), stay_apart)) still_shared.push_back(edges[k]);
  });
}

/// Gives each sheet on some edges a place of its own in the middle. All get one, so that none has a corner on the edge
/// of another.
void bisect_edges(Surface& surface, const Partners& partners, std::span<const u32> edges) {
  const Adjacency& adjacency = surface.adjacency();
  std::vector<Cut> cuts;
  for (const u32 edge : edges) {
    const Point3 middle = surface.positions()[adjacency.from(edge)] / 2 + surface.positions()[adjacency.to(edge)] / 2;
    adjacency.for_each_on_edge(edge, [&](u32 half) {
      if (half > partners[half]) return;
      const u32 place = surface.add_place(middle, adjacency.from(half));
      cuts.push_back({half, 0.5, place, no_index});
      if (partners[half] != no_index) cuts.push_back({partners[half], 0.5, place, no_index});
      ++surface.report.split_vertices;
    });
  }
  std::sort(cuts.begin(), cuts.end());
  cut_faces(surface, cuts);
}

/// Gives each fan but the first at a place a copy of that place.
void split_fans(Surface& surface, const Partners& partners) {
  const std::vector<FanCorner> further = further_fans(surface.adjacency(), partners);
  if (further.empty()) return;
  std::vector<u32> originals;
  std::vector<MovedCorner> moves;
  for (const auto [corner, first] : further) {
    if (corner == first) originals.push_back(surface.faces.indices[corner]);
    const auto copy = static_cast<u32>(surface.place_count() + originals.size() - 1);
    moves.push_back(
        {corner, corner == first ? copy : std::ranges::lower_bound(moves, first, {}, &MovedCorner::corner)->place});
  }
  surface.move_corners(moves);
  surface.copy_places(originals);
  surface.report.split_vertices += originals.size();
}

}  // namespace

void split(Surface& surface, Folds folds) {
  constexpr int most_rounds = 4;
  const bool is_oriented = !surface.is_turned.empty();
  for (int round = 1; round <= most_rounds; ++round) {
    const Adjacency& adjacency = surface.adjacency();
    Partners partners = std::exchange(surface.cache.partners, {});
    if (adjacency.non_manifold_edges().empty()) return split_fans(surface, {});
    if (partners.empty()) partners = pair_sheets(surface, adjacency);
    const std::vector<bool> turns =
        is_oriented ? surface.is_turned : find_winding(adjacency, partners, surface.positions()).turns;
    const std::vector<u32> still_shared = trade_partners(surface, adjacency, partners, turns);
    if (still_shared.empty() || round == most_rounds) return split_fans(surface, partners);
    bisect_edges(surface, partners, still_shared);
    if (is_oriented) orient(surface, folds);  // There are other faces to mark now.
  }
}

}  // namespace meshweld::repair
