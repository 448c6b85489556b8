#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "meshweld/appearance.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/mesh.hpp"
#include "meshweld/tolerance.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {

/// Attributes go by a column's name or a component's, in any case. "normal", "tangent", "uv" and "color" are always
/// accepted; any other name that the mesh lacks throws `invalid_argument`.
struct MeshWeldOptions {
  WeldOptions weld{};
  std::vector<std::string> ignore{};     ///< Attributes that do not keep vertices apart, or "all".
  std::optional<double> normal_angle{};  ///< In degrees.
  std::map<std::string, double> attribute_tolerances{};
  bool per_object = false;     ///< Merge only inside an object. A vertex belongs to the first object that uses it.
  bool boundary_only = false;  ///< Merge only vertices on open edges.
  bool keep_degenerate = false;
  bool drop_duplicate_faces = false;
  bool drop_unused = false;
  /// Vertices at one position can part later, so only merged vertices collapse a face. A mesh with a column of
  /// `Usage::skin_joints` or `Usage::morph_offset` is always treated so.
  bool deformable = false;
  Tolerance tolerance{};  ///< Also a percentage or `automatic`. Unless it is 0, it replaces `weld.tolerance`.

  // Repair follows the weld, on the CPU. It goes by positions, so seams in attributes are no defects, and stay.
  bool repair = false;                  ///< Drop needless faces, and do all three of the following.
  bool stitch = false;                  ///< Close the cracks and T-junctions that the weld left open.
  bool orient = false;                  ///< Wind faces alike. Closed parts face outward, and cavities inward.
  bool manifold = false;                ///< Give each sheet that meets others at an edge or a vertex its own vertices.
  Tolerance max_gap = default_max_gap;  ///< The widest gap to stitch.
  bool across_primitives = true;        ///< In a document, treat the primitives of a glTF mesh as one surface.

  /// These two come before the weld, and replace any unit or axis that the mesh declares. A negative scale mirrors.
  double scale = 1;
  std::optional<UpChange> up{};
  Merge merge = Merge::first;
  /// New normals come last, and the old ones keep no vertices apart. A mesh without faces keeps its own.
  Normals normals{};
  /// If the weld would make a closed, manifold part non-manifold, leave all such parts as they are.
  bool keep_solids = false;
  FillHoles fill_holes = FillHoles::none;  ///< Any other value implies `repair`.
  /// After `manifold`, move the sheets that touch a few steps of a float apart, as a format without indices needs.
  bool separate_sheets = false;
};

/// What a repair did. The repeated faces that it dropped count as `duplicate_faces`.
struct RepairReport {
  std::uint64_t stitched_vertices = 0;  ///< Merged into another.
  std::uint64_t cut_edges = 0;
  double widest_gap = 0;  ///< Of those that were closed.
  std::uint64_t turned_faces = 0;
  std::uint64_t unorientable_parts = 0;  ///< One-sided, as a Moebius strip is, and left as they were.
  std::uint64_t split_vertices = 0;      ///< Added so that sheets part.
  std::uint64_t separated_vertices = 0;  ///< Moved by `separate_sheets`.
  std::uint64_t hidden_faces = 0;        ///< Dropped: walls inside a solid, and sheets that one hides.
  std::uint64_t added_faces = 0;         ///< Patches, and the backs of sheets that would otherwise be open.
  std::uint64_t filled_holes = 0;
  double widest_filled_hole = 0;  ///< The diagonal of its box.
};

struct MeshWeldReport {
  /// For each old vertex, the new one, or `no_index` if it was dropped as unused. One that was split has its first
  /// copy.
  Array<std::uint32_t> remap;
  /// For each face, the input face, or for a patch a face of its rim. Empty if no face was dropped, cut or added.
  Array<std::uint64_t> face_sources;
  std::uint64_t degenerate_faces = 0;
  std::uint64_t duplicate_faces = 0;
  std::uint64_t unused_vertices = 0;
  double largest_move = 0;
  std::uint64_t kept_apart = 0;            ///< How many more vertices would merge if attributes were ignored.
  std::vector<std::string> kept_apart_by;  ///< The attributes in which those differ.
  Device device = Device::cpu;
  double tolerance = 0;  ///< The distance that was used.
  RepairReport repair{};
  std::uint64_t crease_vertices = 0;  ///< Added, after all others, so that each has one normal.
  bool kept_solids = false;           ///< `keep_solids` has held the weld back.
};

/// Welds a mesh in place: vertices, attributes, faces, lines, points, and equal corner values.
/// Bad arguments, device failures and cancelling leave the mesh as it was; progress covers the search, not the rewrite.
/// But a scale or an up axis has been applied by the time of the search, and normals fail only after the rewrite.
MESHWELD_API MeshWeldReport weld_mesh(Mesh& mesh, const MeshWeldOptions& options = {});

struct NamedView {
  std::string name;
  View values;
};

/// For a weld of arrays: each attribute, in order, matched as the options would match a column of that name. It reads
/// no values, so they may be on any device. apply.hpp has the other calls.
MESHWELD_API std::vector<Attribute> match_attributes(const std::vector<NamedView>& attributes,
                                                     const MeshWeldOptions& options);

}  // namespace meshweld
