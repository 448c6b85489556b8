#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "meshweld/mesh.hpp"
#include "meshweld/tolerance.hpp"
#include "meshweld/topology.hpp"

// What keeps a mesh from being a solid, where, and what would mend it. These run on the CPU.
namespace meshweld {

/// What a result can be asked to be. Join several with `|`.
enum class Requirement : unsigned {
  none = 0,
  watertight = 1,
  manifold = 2,
  solid = 4,
  lossless = 8,  ///< Of a job on files: nothing was lost or passed through.
  clean = 16,    ///< A solid without self-intersections.
};

constexpr Requirement operator|(Requirement a, Requirement b) {
  return static_cast<Requirement>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

constexpr bool includes(Requirement all, Requirement one) { return (all | one) == all; }

constexpr bool concerns_topology(Requirement all) { return !includes(Requirement::lossless, all); }

/// How the faces of a mesh connect, going by their indices, and which way they face.
struct MeshTopology : Topology {
  std::uint64_t non_manifold_vertices = 0;  ///< Where faces meet that no edges there join, as in a bow-tie.
  std::uint64_t flipped_edges = 0;          ///< Between two faces that are wound differently.
  std::uint64_t holes = 0;                  ///< Loops of open edges.
  std::uint64_t inverted_parts = 0;         ///< Closed parts that are inside out. A cavity is not.
  double volume = 0;                        ///< Signed. For an open mesh, as seen from the centre of its box.

  /// It may be open.
  [[nodiscard]] bool manifold() const { return edges != 0 && non_manifold_edges == 0 && non_manifold_vertices == 0; }
  /// Closed, manifold, wound alike and facing outward.
  [[nodiscard]] bool solid() const {
    return watertight() && manifold() && flipped_edges == 0 && inverted_parts == 0 && volume > 0;
  }
  /// Of `clean` it judges only that the mesh is solid; `Diagnosis::meets` does the rest.
  [[nodiscard]] bool meets(Requirement requirement) const {
    const bool needs_solid = includes(requirement, Requirement::solid) || includes(requirement, Requirement::clean);
    return (watertight() || !includes(requirement, Requirement::watertight)) &&
           (manifold() || !includes(requirement, Requirement::manifold)) && (solid() || !needs_solid);
  }
  bool operator==(const MeshTopology&) const = default;
};

MESHWELD_API MeshTopology topology(const Mesh& mesh, const Execution& execution = {});

struct Defect {
  /// Later releases may add kinds.
  enum class Kind {
    hole,
    crack,
    t_junction,
    non_manifold_edge,
    non_manifold_vertex,
    flipped_edge,
    inverted_part,
    self_intersection
  };

  Kind kind = Kind::hole;
  std::array<double, 3> position{};  ///< A vertex, or the middle of an edge or a face.
  double size = 0;                   ///< Of a hole, the diagonal of its box.
};

/// The enumerator's name, such as "t_junction".
MESHWELD_API const char* name_of(Defect::Kind kind) noexcept;

enum class FillHoles {
  none,
  automatic,  ///< Holes whose patches add little to the area of their part.
  all,        ///< Every opening that can bound a volume.
};

/// The options of `MeshWeldOptions` that would help a mesh.
struct Remedy {
  bool repair = false;  ///< It has repeated faces or inner walls, which only `repair` drops.
  bool stitch = false;
  bool orient = false;
  bool manifold = false;
  double max_gap = 0;  ///< A distance, up to four times the one given, with which stitching closes every hole; or 0.
  FillHoles fill_holes = FillHoles::none;  ///< The least that would fill what can be filled.
};

struct Diagnosis {
  static constexpr std::size_t most_defects_of_a_kind = 5;

  MeshTopology topology{};  ///< With seams closed: vertices that only attributes keep apart leave no open edge.
  std::uint64_t crack_vertices = 0;  ///< The vertices that `stitch` would merge.
  std::uint64_t t_junctions = 0;     ///< The vertices at which it would cut an edge.
  std::uint64_t real_holes = 0;      ///< The loops of open edges that it would leave.
  std::vector<Defect> defects{};     ///< The first few of each kind, and of holes the widest.
  Remedy remedy{};
  /// The faces that cross, overlap or touch another, except at a corner or an edge of both. Empty if not looked for.
  std::optional<std::uint64_t> self_intersections{};
  bool is_estimate = false;  ///< The counts of cracks, T-junctions and real holes come from no trial stitch.

  [[nodiscard]] bool meets(Requirement requirement) const {
    return topology.meets(requirement) && (self_intersections == 0U || !includes(requirement, Requirement::clean));
  }
};

/// The widest gap that is stitched unless another is given.
/// As a gap, `automatic` is 0.1% of the diagonal of the part at hand, and 0.2% for a short loop of open edges that then
/// closes completely.
inline constexpr Tolerance default_max_gap = Tolerance::automatic();

/// Cracks are told from real holes by stitching a copy, up to `max_gap`, or in a large mesh by an estimate.
MESHWELD_API Diagnosis diagnose(const Mesh& mesh, const Tolerance& max_gap = default_max_gap,
                                const Execution& execution = {});

}  // namespace meshweld
