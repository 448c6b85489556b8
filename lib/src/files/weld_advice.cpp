#include "files/weld_advice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

/// A tolerance that takes more than this share of the faces was probably a mistake.
constexpr double worrying_collapse = 0.1;

/// Faces in which fewer than three sides have a length.
u64 count_flat_faces(const Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  const Positions positions(mesh.positions.view());
  return parallel_sum(faces.size(), [&](u64 f) {
    int sides = 0;
    for_each_side(faces[f], [&](u32 a, u32 b) { sides += positions[a] == positions[b] ? 0 : 1; });
    return sides < 3;
  });
}

}  // namespace

WeldAdvice::WeldAdvice(std::span<const Mesh> meshes, const MeshWeldOptions& options, Notes& notes,
                       const std::string& subject)
    : options_(options), notes_(notes), subject_(subject) {
  for (const Mesh& mesh : meshes) {
    if (uses_tolerance(options)) flat_faces_ += count_flat_faces(mesh);
    if (options.normal_angle) warn_if_idle(mesh, "normal_angle", "normal");
    for (const auto& entry : options.attribute_tolerances) warn_if_idle(mesh, "attribute_tolerances", entry.first);
  }
}

void WeldAdvice::warn_if_idle(const Mesh& mesh, const char* option, const std::string& attribute) const {
  const auto is_meant = [&](const CornerColumn& column) { return is_called(column.values, attribute); };
  if (!mesh.attributes.empty() || !std::ranges::any_of(mesh.faces.corner_attributes, is_meant)) return;
  notes_.warn(subject_, message("`{}` changes nothing: here {} belongs to corners, which never block a merge", option,
                                attribute));
}

void WeldAdvice::warn_of_outcome(const FileReport& report) const {
  const bool asked_for_gpu = options_.weld.execution.device == Device::cuda;
  if (asked_for_gpu && report.weld.device != Device::cuda && report.vertices.before != 0)
    notes_.warn(subject_, "the mesh does not fit the GPU's free memory, and was welded on the CPU");

  const RepairReport& repair = report.weld.repair;
  if (repair.split_vertices != 0 && !report.output_has_indices) {
    notes_.warn(subject_,
                "sheets that touch were split, but STL has no indices, so a reader joins them again; 3MF, OBJ and PLY "
                "keep them apart");
  }
  if (repair.unorientable_parts != 0) {
    notes_.warn(subject_, message("{} {} only one side, as a Moebius strip has, and cannot be oriented",
                                  with_commas(repair.unorientable_parts),
                                  repair.unorientable_parts == 1 ? "part has" : "parts have"));
  }

  const u64 collapsed = report.weld.degenerate_faces - std::min(report.weld.degenerate_faces, flat_faces_);
  const bool is_worrying =
      static_cast<double>(collapsed) > worrying_collapse * static_cast<double>(report.faces.before);
  if (report.weld.largest_move > 0 && is_worrying) {
    notes_.warn(subject_, message("the tolerance collapsed {} of {} faces; it may be too large", with_commas(collapsed),
                                  with_commas(report.faces.before)));
  }
}

}  // namespace meshweld::io
