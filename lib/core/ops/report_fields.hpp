// The fields of the reports that add up over meshes. Sums, the JSON and Python's classes are made from these tables.
#pragma once

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {

// How the values of two reports make one.
inline constexpr auto by_sum = [](auto& total, const auto& more) { total += more; };
inline constexpr auto by_largest = [](auto& total, const auto& more) { total = std::max(total, more); };
inline constexpr auto by_union = [](std::vector<std::string>& total, const std::vector<std::string>& more) {
  for (const std::string& name : more) add_once(total, name);
};
inline constexpr std::nullptr_t derived = nullptr;  ///< For a function of the other fields.

template <class Member, class Combine>
struct ReportField {
  const char* key;  ///< In the JSON. "a/b" is b inside a.
  Member member;
  Combine combine;
};
template <class Member, class Combine>
ReportField(const char*, Member, Combine) -> ReportField<Member, Combine>;

inline constexpr std::tuple weld_fields{
    ReportField{"vertices/unused", &MeshWeldReport::unused_vertices, by_sum},
    ReportField{"vertices/at_creases", &MeshWeldReport::crease_vertices, by_sum},
    ReportField{"faces/degenerate", &MeshWeldReport::degenerate_faces, by_sum},
    ReportField{"faces/duplicate", &MeshWeldReport::duplicate_faces, by_sum},
    ReportField{"tolerance", &MeshWeldReport::tolerance, by_largest},
    ReportField{"largest_move", &MeshWeldReport::largest_move, by_largest},
    ReportField{"kept_apart/vertices", &MeshWeldReport::kept_apart, by_sum},
    ReportField{"kept_apart/attributes", &MeshWeldReport::kept_apart_by, by_union},
};

inline constexpr std::tuple repair_fields{
    ReportField{"stitched_vertices", &RepairReport::stitched_vertices, by_sum},
    ReportField{"cut_edges", &RepairReport::cut_edges, by_sum},
    ReportField{"widest_gap", &RepairReport::widest_gap, by_largest},
    ReportField{"turned_faces", &RepairReport::turned_faces, by_sum},
    ReportField{"unorientable_parts", &RepairReport::unorientable_parts, by_sum},
    ReportField{"split_vertices", &RepairReport::split_vertices, by_sum},
    ReportField{"separated_vertices", &RepairReport::separated_vertices, by_sum},
    ReportField{"hidden_faces", &RepairReport::hidden_faces, by_sum},
    ReportField{"added_faces", &RepairReport::added_faces, by_sum},
    ReportField{"filled_holes", &RepairReport::filled_holes, by_sum},
    ReportField{"widest_filled_hole", &RepairReport::widest_filled_hole, by_largest},
};

/// Of a `Topology`.
inline constexpr std::tuple edge_fields{
    ReportField{"edges", &Topology::edges, by_sum},
    ReportField{"open_edges", &Topology::open_edges, by_sum},
    ReportField{"non_manifold_edges", &Topology::non_manifold_edges, by_sum},
    ReportField{"parts", &Topology::parts, by_sum},
    ReportField{"watertight", &Topology::watertight, derived},
};

/// What a `MeshTopology` has besides.
inline constexpr std::tuple solid_fields{
    ReportField{"non_manifold_vertices", &MeshTopology::non_manifold_vertices, by_sum},
    ReportField{"flipped_edges", &MeshTopology::flipped_edges, by_sum},
    ReportField{"holes", &MeshTopology::holes, by_sum},
    ReportField{"inverted_parts", &MeshTopology::inverted_parts, by_sum},
    ReportField{"volume", &MeshTopology::volume, by_sum},
    ReportField{"manifold", &MeshTopology::manifold, derived},
    ReportField{"solid", &MeshTopology::solid, derived},
};

inline constexpr auto topology_fields = std::tuple_cat(edge_fields, solid_fields);

inline constexpr std::tuple diagnosis_fields{
    ReportField{"crack_vertices", &Diagnosis::crack_vertices, by_sum},
    ReportField{"t_junctions", &Diagnosis::t_junctions, by_sum},
    ReportField{"real_holes", &Diagnosis::real_holes, by_sum},
    ReportField{"estimated", &Diagnosis::is_estimate, by_largest},
};

/// The JSON lists the keys of those that are set.
inline constexpr std::tuple remedy_fields{
    ReportField{"repair", &Remedy::repair, by_largest},
    ReportField{"stitch", &Remedy::stitch, by_largest},
    ReportField{"orient", &Remedy::orient, by_largest},
    ReportField{"manifold", &Remedy::manifold, by_largest},
};

template <class Fields, class Use>
void for_each_field(const Fields& fields, const Use& use) {
  std::apply([&](const auto&... field) { (use(field), ...); }, fields);
}

/// Adds another mesh's report.
template <class Fields, class Report>
void add_fields(const Fields& fields, Report& total, const Report& more) {
  for_each_field(fields, [&]<class Member, class Combine>(const ReportField<Member, Combine>& field) {
    if constexpr (!std::is_null_pointer_v<Combine>) field.combine(total.*field.member, more.*field.member);
  });
}

}  // namespace meshweld
