#include "ops/diagnosis.hpp"

#include <algorithm>

#include "base/point_tree.hpp"
#include "base/union_find.hpp"
#include "mesh/joined.hpp"
#include "mesh/validate.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/topology.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/repair/stitch.hpp"
#include "ops/report_fields.hpp"
#include "ops/topology/chains.hpp"
#include "ops/topology/survey.hpp"
#include "platform/call.hpp"
#include "platform/memory.hpp"

namespace meshweld {
namespace {

using DefectKind = Defect::Kind;

Weld weld_positions(const Mesh& mesh) { return weld({mesh.positions.view()}, {.execution = on_this_cpu()}); }

/// What that gives where all positions differ, but for the sources.
Weld keep_positions(const Mesh& mesh) {
  return {.remap = counting(mesh.vertex_count()), .sources = {}, .anchors = counting(mesh.vertex_count())};
}

using FindPlaces = Weld (*)(const Mesh&);

class DefectList {
 public:
  DefectList(std::vector<Defect>& defects, const Adjacency& adjacency, const View& positions)
      : defects_(defects), adjacency_(adjacency), positions_(positions) {}

  void add_vertices(DefectKind kind, const std::vector<u32>& vertices) const {
    for (const u32 vertex : first_few(vertices)) add(kind, positions_[vertex]);
  }
  void add_edges(DefectKind kind, const std::vector<u32>& edges) const {
    for (const u32 edge : first_few(edges))
      add(kind, positions_[adjacency_.from(edge)] / 2 + positions_[adjacency_.to(edge)] / 2);
  }
  void add_faces(DefectKind kind, const std::vector<u32>& faces) const {
    for (const u32 face : first_few(faces)) add(kind, positions_[adjacency_.faces()[face][0]]);
  }
  /// One edge for each chain.
  void add_holes(const std::vector<u32>& open_edges) const {
    const Chains chains(adjacency_, open_edges);
    std::vector<u32> firsts;
    for (std::size_t k = 0; k < open_edges.size(); ++k) {
      if (chains.chain_of_edge[k] == firsts.size()) firsts.push_back(open_edges[k]);
    }
    add_edges(DefectKind::hole, firsts);
  }

 private:
  static std::span<const u32> first_few(const std::vector<u32>& all) {
    return std::span(all).first(std::min(all.size(), Diagnosis::most_defects_of_a_kind));
  }
  void add(DefectKind kind, const Point3& at) const { defects_.push_back({kind, {at.x, at.y, at.z}}); }

  std::vector<Defect>& defects_;
  const Adjacency& adjacency_;
  Positions positions_;
};

void choose_later_steps(const Survey& survey, Remedy& remedy) {
  remedy.orient = !survey.inverted_parts.empty() || survey.flipped_edges.size() > survey.unorientable_flips;
  remedy.manifold = !survey.non_manifold_edges.empty() || !survey.non_manifold_vertices.empty();
}

/// Goes on stitching with a wider gap. Returns the widest that it closed if that leaves no edge open, and otherwise 0.
double gap_that_closes_all(const repair::Surface& stitched, const Tolerance& max_gap, u64 open_edges) {
  constexpr u64 most_open_edges = 1000;  // More than that are no last slivers, and would take long to try.
  constexpr double widening = 4;
  constexpr double margin = 1.1;  // It may be rounded, and another run goes through other gaps on its way.
  if (open_edges == 0 || open_edges > most_open_edges) return 0;
  repair::Surface surface = stitched;
  const Tolerance wider(widening * gaps_for(surface, max_gap).widest);
  close_gaps(surface, wider, repair::Repeats::keep);
  return surface.adjacency().open_edges().empty() ? margin * surface.report.widest_gap : 0;
}

Adjacency stitch_all(repair::Surface& surface, const Tolerance& max_gap) {
  close_gaps(surface, max_gap, repair::Repeats::drop);
  return surface.take_adjacency();
}

/// Returns false, and lists nothing, if a stitch would leave the mesh as it is.
bool add_what_stitching_finds(repair::Surface surface, const Tolerance& max_gap, Diagnosis& diagnosis) {
  Adjacency stitched = stitch_all(surface, max_gap);
  if (surface.is_as_welded()) {
    diagnosis.remedy.max_gap = gap_that_closes_all(surface, max_gap, diagnosis.topology.open_edges);
    return false;
  }
  const Survey rest(std::move(stitched), surface.points.view());
  diagnosis.crack_vertices = surface.report.stitched_vertices;
  diagnosis.t_junctions = surface.report.cut_edges;
  diagnosis.remedy.max_gap = gap_that_closes_all(surface, max_gap, rest.open_edges.size());
  diagnosis.real_holes = rest.topology.holes;
  diagnosis.remedy.repair = !surface.repeats.empty();
  diagnosis.remedy.stitch = diagnosis.crack_vertices + diagnosis.t_junctions != 0;
  choose_later_steps(rest, diagnosis.remedy);

  const DefectList list(diagnosis.defects, rest.adjacency, rest.positions);
  list.add_holes(rest.open_edges);
  list.add_vertices(DefectKind::crack,
                    parallel_select(surface.place_count(), [&](u32 p) { return surface.stitched(p) != p; }));
  list.add_vertices(DefectKind::t_junction, surface.cut_at);
  return true;
}

Diagnosis diagnose_faces(const Mesh& mesh, FindPlaces find_places, const Tolerance& max_gap) {
  const FaceView faces = mesh.faces.view();
  const Survey survey(faces, mesh.positions.view());
  Diagnosis diagnosis{.topology = survey.topology};
  const DefectList list(diagnosis.defects, survey.adjacency, survey.positions);
  const auto stitching_helps = [&] {
    repair::Surface surface(mesh, find_places(mesh));
    return add_what_stitching_finds(std::move(surface), max_gap, diagnosis);
  };
  if (survey.topology.open_edges + survey.topology.non_manifold_edges == 0 || !stitching_helps()) {
    diagnosis.real_holes = survey.topology.holes;
    choose_later_steps(survey, diagnosis.remedy);
    if (survey.soup) {
      const Adjacency whole(faces, mesh.vertex_count());
      DefectList(diagnosis.defects, whole, mesh.positions.view()).add_holes(whole.open_edges());
    } else {
      list.add_holes(survey.open_edges);
    }
  }
  list.add_edges(DefectKind::non_manifold_edge, survey.non_manifold_edges);
  list.add_vertices(DefectKind::non_manifold_vertex, survey.non_manifold_vertices);
  list.add_edges(DefectKind::flipped_edge, survey.flipped_edges);
  list.add_faces(DefectKind::inverted_part, survey.inverted_parts);
  return diagnosis;
}

/// The faces' indices with the ends of coinciding open edges merged. Vertices that only touch stay apart.
Array<u32> with_seams_closed(const Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  const Weld places = weld_positions(mesh);
  Array<u32> indices = mesh.faces.indices;
  if (places.sources.size() == mesh.vertex_count()) return indices;
  reindex(indices, places.remap);
  const Adjacency by_vertex(faces, mesh.vertex_count());
  const Adjacency by_place({indices, faces.offsets, faces.arity}, places.sources.size());

  Array<u32> parents = counting(mesh.vertex_count());
  const UnionFind vertices{parents.data()};
  parallel_for(by_place.size(), [&](u64 corner) {
    if (!by_place.stands_for_edge(static_cast<u32>(corner))) return;
    u32 first = no_index;
    by_place.for_each_on_edge(static_cast<u32>(corner), [&](u32 half) {
      if (!by_vertex.is_open(half)) return;
      if (first == no_index) first = half;
      for (const u32 end : {by_place.from(half), by_place.to(half)})
        vertices.join(faces.indices[by_place.corner_at(first, end)], faces.indices[by_place.corner_at(half, end)]);
    });
  });
  parallel_for(indices.size(), [&](u64 corner) { indices[corner] = vertices.find(faces.indices[corner]); });
  return indices;
}

bool has_non_manifold_edges(const Mesh& mesh) {
  return topology(mesh.faces.view(), mesh.vertex_count()).non_manifold_edges != 0;
}

}  // namespace

Mesh bare_surface_of(const std::vector<const Mesh*>& meshes, Sameness sameness) {
  const JoinedMeshes joined(meshes);
  Mesh bare = bare_faces(joined.whole());
  if (sameness == Sameness::by_index) return bare;
  if (sameness == Sameness::split_seams_closed) {
    weld_mesh(bare, {.weld = {.execution = on_this_cpu()}, .keep_degenerate = true, .manifold = true});
    return bare;
  }
  bare.faces.indices = with_seams_closed(bare);
  const bool may_have_been_split = sameness == Sameness::stored_seams_closed && has_non_manifold_edges(bare) &&
                                   !has_non_manifold_edges(joined.whole());
  return may_have_been_split ? bare_surface_of({&joined.whole()}, Sameness::split_seams_closed) : std::move(bare);
}

std::vector<Point3> find_t_junctions(const Mesh& merged, const Tolerance& max_gap) {
  repair::Surface surface(merged, keep_positions(merged));
  stitch_all(surface, max_gap);
  std::vector<Point3> positions;
  positions.reserve(surface.cut_at.size());
  for (const u32 place : surface.cut_at) positions.push_back(surface.positions()[place]);
  return positions;
}

Diagnosis diagnose_by_index(const Mesh& mesh, const Tolerance& max_gap) {
  const PageReuse reuse;
  return diagnose_faces(mesh, weld_positions, max_gap);
}

Diagnosis diagnose_merged(const Mesh& merged, const Tolerance& max_gap) {
  const PageReuse reuse;
  return diagnose_faces(merged, keep_positions, max_gap);
}

Diagnosis diagnose(const Mesh& mesh, const Tolerance& max_gap, const Execution& execution) {
  Diagnosis diagnosis;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    repair::check_max_gap(max_gap);
    diagnosis = mesh.attributes.empty() ? diagnose_by_index(mesh, max_gap)
                                        : diagnose_by_index(bare_surface_of({&mesh}, Sameness::seams_closed), max_gap);
  });
  return diagnosis;
}

void add_diagnosis(Diagnosis& total, const Diagnosis& more) {
  add_fields(topology_fields, total.topology, more.topology);
  add_fields(diagnosis_fields, total, more);
  for (const Defect& defect : more.defects) {
    const auto listed = static_cast<std::size_t>(std::ranges::count(total.defects, defect.kind, &Defect::kind));
    if (listed < Diagnosis::most_defects_of_a_kind)
      total.defects.insert(std::ranges::upper_bound(total.defects, defect.kind, {}, &Defect::kind), defect);
  }
  add_fields(remedy_fields, total.remedy, more.remedy);
  total.remedy.max_gap = std::max(total.remedy.max_gap, more.remedy.max_gap);
}

const char* name_of(Defect::Kind kind) noexcept {
  switch (kind) {
    case DefectKind::hole: return "hole";
    case DefectKind::crack: return "crack";
    case DefectKind::t_junction: return "t_junction";
    case DefectKind::non_manifold_edge: return "non_manifold_edge";
    case DefectKind::non_manifold_vertex: return "non_manifold_vertex";
    case DefectKind::flipped_edge: return "flipped_edge";
    case DefectKind::inverted_part: return "inverted_part";
  }
  return "";
}

}  // namespace meshweld
