#include "jobs/weld_advice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/attributes.hpp"
#include "ops/normals.hpp"
#include "ops/plan.hpp"

namespace meshweld::io {
namespace {

/// A tolerance that takes more than this share of the faces was probably a mistake.
constexpr double worrying_collapse = 0.1;

bool has_faces(const Mesh& mesh) { return mesh.faces.size() != 0; }

/// Of a large mesh it tries only some stretches of faces, spread evenly.
bool shows_curves(const Mesh& mesh) {
  constexpr u64 stretches = 20;
  constexpr u64 faces_in_a_stretch = 1000;
  const FaceView faces = mesh.faces.view();
  if (faces.size() <= stretches * faces_in_a_stretch) return has_gentle_edges(mesh);
  Array<u32> corners;
  Mesh sample{.faces = {.offsets = {0}}};
  for (u64 stretch = 0; stretch < stretches; ++stretch) {
    const u64 first = faces.size() / stretches * stretch;
    for (u64 face = first; face < first + faces_in_a_stretch; ++face) {
      corners.insert(corners.end(), faces[face].begin(), faces[face].end());
      sample.faces.offsets.push_back(corners.size());
    }
  }
  sample.positions = take_rows(mesh.positions, corners);
  sample.faces.indices = counting(corners.size());
  return has_gentle_edges(sample);
}

bool is_default_gap(const Tolerance& gap) {
  return gap.kind() == default_max_gap.kind() && gap.value() == default_max_gap.value();
}

}  // namespace

u64 count_flat_faces(const Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  const auto count = [&](const auto points) {
    if (faces.offsets.empty() && faces.arity == 3) {
      return parallel_sum(faces.size(), [points, corners = faces.indices.data()](u64 f) {
        const auto a = points[corners[3 * f]];
        const auto b = points[corners[3 * f + 1]];
        const auto c = points[corners[3 * f + 2]];
        return a == b || b == c || c == a;
      });
    }
    return parallel_sum(faces.size(), [&](u64 f) {
      int sides = 0;
      for_each_side(faces[f], [&](u32 a, u32 b) { sides += points[a] == points[b] ? 0 : 1; });
      return sides < 3;
    });
  };
  const View positions = mesh.positions.view();
  return positions.type == Scalar::float32 ? count(points_of<float>(positions)) : count(points_of<double>(positions));
}

WeldAdvice::WeldAdvice(std::span<const Mesh> meshes, const MeshWeldOptions& options, Notes& notes,
                       const std::string& subject)
    : meshes_(meshes), options_(options), notes_(notes), subject_(subject) {
  for (const Mesh& mesh : meshes) {
    if (uses_tolerance(options)) flat_faces_ += count_flat_faces(mesh);
    for (const auto& entry : options.attribute_tolerances) warn_if_idle(mesh, "attribute_tolerances", entry.first);
  }
  if (options.normal_angle) warn_if_angle_is_idle();
  if (Plan(options).repairs() && std::ranges::none_of(meshes, has_faces))
    notes_.warn(subject_, "there are no faces to repair");
}

void WeldAdvice::warn_if_angle_is_idle() const {
  const auto has_vertex_normals = [](const Mesh& mesh) {
    return find_column(mesh.attributes, Usage::normal) != nullptr;
  };
  const auto has_corner_normals = [](const Mesh& mesh) {
    return find_column(mesh.faces.corner_attributes, Usage::normal) != nullptr;
  };
  if (options_.normals.kind != Normals::Kind::keep) {
    notes_.warn(subject_, "`normal_angle` changes nothing, since `normals` replaces the normals that it compares");
  } else if (std::ranges::none_of(meshes_, has_vertex_normals)) {
    const char* reason = std::ranges::any_of(meshes_, has_corner_normals)
                             ? "here normal belongs to corners, which never block a merge"
                             : "the vertices have no normals";
    notes_.warn(subject_, message("`normal_angle` changes nothing: {}; `normals` computes smooth ones", reason));
  }
}

void WeldAdvice::add_shading(const Codec& output, FileReport& report) const {
  const bool holds_normals = output.traits.normals_on != NormalsOn::nothing;
  if (options_.normals.kind == Normals::Kind::keep) {
    const auto looks_flat = [&](const Mesh& mesh) {
      if (!CornerValues(mesh, Usage::normal).empty()) return is_flat_shaded(mesh);
      const bool is_for_viewers = output.traits.normalises;
      return is_for_viewers && has_faces(mesh) && !has_smoothing_groups(mesh);
    };
    u64 flat_faces = 0;
    u64 all_faces = 0;
    for (const Mesh& mesh : meshes_) {
      all_faces += mesh.faces.size();
      if (looks_flat(mesh)) flat_faces += mesh.faces.size();
    }
    report.flat_shaded = holds_normals && 2 * flat_faces > all_faces && std::ranges::any_of(meshes_, shows_curves);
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

  if (!is_default_gap(options_.max_gap) && !Plan(options_).has(Step::close_gaps) && !report.diagnosis)
    notes_.warn(subject_, "`max_gap` changes nothing without `stitch`");

  if (report.weld.kept_solids && uses_tolerance(options_)) {
    notes_.warn(subject_,
                "the weld would make a solid non-manifold, so the file's solids are left as they are; "
                "`output` to another file welds them");
  }

  const RepairReport& repair = report.weld.repair;
  if (repair.unorientable_parts != 0) {
    notes_.warn(subject_, message("{} {} only one side, as a Moebius strip has, and cannot be oriented",
                                  with_commas(repair.unorientable_parts),
                                  repair.unorientable_parts == 1 ? "part has" : "parts have"));
  }

  const u64 collapsed = report.weld.degenerate_faces - std::min(report.weld.degenerate_faces, flat_faces_);
  const bool is_worrying =
      static_cast<double>(collapsed) > worrying_collapse * static_cast<double>(report.faces.before);
  if (uses_tolerance(options_) && report.weld.largest_move > 0 && is_worrying) {
    notes_.warn(subject_, message("the tolerance collapsed {} of {} faces; it may be too large", with_commas(collapsed),
                                  with_commas(report.faces.before)));
  }
}

}  // namespace meshweld::io
