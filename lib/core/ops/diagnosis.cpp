#include "ops/diagnosis.hpp"

#include <algorithm>

#include "base/point_tree.hpp"
#include "base/union_find.hpp"
#include "mesh/face_tree.hpp"
#include "mesh/joined.hpp"
#include "mesh/validate.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/topology.hpp"
#include "ops/repair/close_gaps.hpp"
#include "ops/repair/foresee.hpp"
#include "ops/repair/repeats.hpp"
#include "ops/report_fields.hpp"
#include "ops/topology/chains.hpp"
#include "ops/topology/openings.hpp"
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
  DefectList(std::vector<Defect>& defects, const FaceView& faces, const View& positions)
      : defects_(defects), faces_(faces), positions_(positions) {}

  void add_vertices(DefectKind kind, const std::vector<u32>& vertices) const {
    for (const u32 vertex : first_few(vertices)) add(kind, positions_[vertex]);
  }
  void add_edges(DefectKind kind, const Adjacency& adjacency, const std::vector<u32>& edges) const {
    for (const u32 edge : first_few(edges))
      add(kind, positions_[adjacency.from(edge)] / 2 + positions_[adjacency.to(edge)] / 2);
  }
  void add_faces(DefectKind kind, const std::vector<u32>& faces) const {
    for (const u32 face : first_few(faces)) add(kind, positions_[faces_[face][0]]);
  }
  void add_centres(DefectKind kind, const std::vector<u32>& faces) const {
    for (const u32 face : first_few(faces)) {
      Point3 centre{};
      for (const u32 vertex : faces_[face]) centre += positions_[vertex] / static_cast<double>(faces_[face].size());
      add(kind, centre);
    }
  }

 private:
  static std::span<const u32> first_few(const std::vector<u32>& all) {
    return std::span(all).first(std::min(all.size(), Diagnosis::most_defects_of_a_kind));
  }
  void add(DefectKind kind, const Point3& at) const { defects_.push_back({kind, {at.x, at.y, at.z}}); }

  std::vector<Defect>& defects_;
  FaceView faces_;
  Positions positions_;
};

/// Lists the widest, and says what would fill them.
void add_holes(const Adjacency& adjacency, const Components& parts, const std::vector<u32>& open_edges,
               const View& positions, Diagnosis& diagnosis) {
  if (open_edges.empty()) return;
  const Openings openings(adjacency, parts, open_edges, Positions(positions));
  std::vector<Openings::Opening> widest = openings.all();
  for (const Openings::Opening& opening : widest)
    diagnosis.remedy.fill_holes =
        std::max(diagnosis.remedy.fill_holes, openings.filling_at(adjacency.from(opening.edge)));
  std::ranges::stable_sort(widest, std::greater(), &Openings::Opening::size);
  widest.resize(std::min(widest.size(), Diagnosis::most_defects_of_a_kind));
  for (const Openings::Opening& opening : widest) {
    DefectList(diagnosis.defects, adjacency.faces(), positions).add_edges(DefectKind::hole, adjacency, {opening.edge});
    diagnosis.defects.back().size = opening.size;
  }
}

void choose_later_steps(const Survey& survey, Remedy& remedy) {
  remedy.orient = !survey.inverted_parts.empty() || survey.flipped_edges.size() > survey.unorientable_flips;
  remedy.manifold = !survey.non_manifold_edges.empty() || !survey.non_manifold_vertices.empty();
}

// A wider gap is tried for the last slivers only.
constexpr u64 most_open_edges_for_wider_gap = 1000;
constexpr double widening = 4;

/// Goes on stitching with a wider gap. Returns the widest that it closed if that leaves no edge open, and otherwise 0.
double gap_that_closes_all(const repair::Surface& stitched, const Tolerance& max_gap, u64 open_edges) {
  constexpr double margin = 1.1;  // It may be rounded, and another run goes through other gaps on its way.
  if (open_edges == 0 || open_edges > most_open_edges_for_wider_gap) return 0;
  repair::Surface surface = stitched;
  const Tolerance wider(widening * widest_gap_at_open_edges(surface, max_gap));
  close_gaps(surface, {.max_gap = wider});
  return surface.adjacency().open_edges().empty() ? margin * surface.report.widest_gap : 0;
}

Adjacency stitch_all(repair::Surface& surface, const Tolerance& max_gap) {
  close_gaps(surface, {.max_gap = max_gap, .drops_repeats = true});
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
  diagnosis.remedy.repair = !surface.repeats.empty() || surface.report.hidden_faces + surface.report.added_faces != 0;
  diagnosis.remedy.stitch = diagnosis.crack_vertices + diagnosis.t_junctions != 0;
  choose_later_steps(rest, diagnosis.remedy);

  add_holes(rest.adjacency, rest.parts, rest.open_edges, rest.positions, diagnosis);
  const DefectList list(diagnosis.defects, rest.adjacency.faces(), rest.positions);
  list.add_vertices(DefectKind::crack,
                    parallel_select(surface.place_count(), [&](u32 p) { return surface.stitched(p) != p; }));
  list.add_vertices(DefectKind::t_junction, surface.cut_at);
  return true;
}

/// The same by an estimate.
bool add_what_is_foreseen(const Survey& survey, const Tolerance& max_gap, Diagnosis& diagnosis) {
  const Adjacency& adjacency = survey.adjacency;
  diagnosis.remedy.repair = !repair::find_repeats(adjacency, Positions(survey.positions)).empty();
  const repair::ForeseenStitches foreseen =
      repair::foresee_stitches(adjacency, survey.parts, survey.positions, max_gap);
  if (foreseen.merged.empty() && foreseen.cut_at.empty()) return false;
  diagnosis.is_estimate = true;
  diagnosis.crack_vertices = foreseen.merged.size();
  diagnosis.t_junctions = foreseen.cut_at.size();
  const std::vector<u32>& open = foreseen.left_open;
  diagnosis.real_holes = std::max(count_loops(adjacency, open), Chains(adjacency, open).count);
  diagnosis.remedy.stitch = true;
  choose_later_steps(survey, diagnosis.remedy);

  add_holes(adjacency, survey.parts, open, survey.positions, diagnosis);
  const DefectList list(diagnosis.defects, adjacency.faces(), survey.positions);
  list.add_vertices(DefectKind::crack, foreseen.merged);
  list.add_vertices(DefectKind::t_junction, foreseen.cut_at);
  return true;
}

/// Whether a copy is stitched: if that is quick, or if it may leave nothing open. A soup takes little more than a weld.
bool is_worth_stitching(const Survey& survey, const Tolerance& max_gap) {
  constexpr u64 most_faces = 250'000;
  constexpr u64 most_open_edges = 20'000;
  const u64 open_edges = survey.open_edges.size();
  if (survey.soup || (survey.adjacency.faces().size() <= most_faces && open_edges <= most_open_edges)) return true;
  return open_edges != 0 && open_edges <= most_open_edges_for_wider_gap &&
         repair::foresee_stitches(survey.adjacency, survey.parts, survey.positions, max_gap, 2 * widening)
             .left_open.empty();
}

Diagnosis diagnose_faces(const Mesh& mesh, FindPlaces find_places, const Tolerance& max_gap, Stitching stitching) {
  const FaceView faces = mesh.faces.view();
  const Survey survey(faces, mesh.positions.view());
  Diagnosis diagnosis{.topology = survey.topology};
  const DefectList list(diagnosis.defects, survey.adjacency.faces(), survey.positions);
  const auto stitching_helps = [&] {
    if (is_worth_stitching(survey, max_gap))
      return add_what_stitching_finds(repair::Surface(mesh, find_places(mesh)), max_gap, diagnosis);
    return stitching == Stitching::untried && add_what_is_foreseen(survey, max_gap, diagnosis);
  };
  if (survey.topology.open_edges + survey.topology.non_manifold_edges == 0 || !stitching_helps()) {
    diagnosis.real_holes = survey.topology.holes;
    choose_later_steps(survey, diagnosis.remedy);
    if (survey.soup) {
      const Adjacency whole(faces, mesh.vertex_count());
      add_holes(whole, Components(whole), whole.open_edges(), mesh.positions.view(), diagnosis);
    } else {
      add_holes(survey.adjacency, survey.parts, survey.open_edges, survey.positions, diagnosis);
    }
  }
  list.add_edges(DefectKind::non_manifold_edge, survey.adjacency, survey.non_manifold_edges);
  list.add_vertices(DefectKind::non_manifold_vertex, survey.non_manifold_vertices);
  list.add_edges(DefectKind::flipped_edge, survey.adjacency, survey.flipped_edges);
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
  std::vector<Point3> positions;
  const Survey survey(merged.faces.view(), merged.positions.view());
  if (is_worth_stitching(survey, max_gap)) {
    repair::Surface surface(merged, keep_positions(merged));
    stitch_all(surface, max_gap);
    for (const u32 place : surface.cut_at) positions.push_back(surface.positions()[place]);
  } else {
    for (const u32 vertex : repair::foresee_stitches(survey.adjacency, survey.parts, survey.positions, max_gap).cut_at)
      positions.push_back(Positions(survey.positions)[vertex]);
  }
  return positions;
}

Diagnosis diagnose_by_index(const Mesh& mesh, const Tolerance& max_gap, Stitching stitching) {
  const PageReuse reuse;
  return diagnose_faces(mesh, weld_positions, max_gap, stitching);
}

Diagnosis diagnose_merged(const Mesh& merged, const Tolerance& max_gap, Stitching stitching) {
  const PageReuse reuse;
  return diagnose_faces(merged, keep_positions, max_gap, stitching);
}

void add_self_intersections(const Mesh& mesh, Diagnosis& diagnosis) {
  const std::vector<u32> crossing = crossing_faces_of(mesh);
  diagnosis.self_intersections = crossing.size();
  DefectList(diagnosis.defects, mesh.faces.view(), mesh.positions.view())
      .add_centres(DefectKind::self_intersection, crossing);
}

Diagnosis diagnose(const Mesh& mesh, const Tolerance& max_gap, const Execution& execution) {
  Diagnosis diagnosis;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    repair::check_max_gap(max_gap);
    diagnosis = mesh.attributes.empty() ? diagnose_by_index(mesh, max_gap)
                                        : diagnose_by_index(bare_surface_of({&mesh}, Sameness::seams_closed), max_gap);
    add_self_intersections(mesh, diagnosis);
  });
  return diagnosis;
}

void add_diagnosis(Diagnosis& total, const Diagnosis& more) {
  add_fields(topology_fields, total.topology, more.topology);
  add_fields(diagnosis_fields, total, more);
  const auto rank = [](const Defect& defect) { return std::pair(defect.kind, -defect.size); };
  for (const Defect& defect : more.defects) {
    total.defects.insert(std::ranges::upper_bound(total.defects, rank(defect), {}, rank), defect);
    const auto listed = static_cast<std::size_t>(std::ranges::count(total.defects, defect.kind, &Defect::kind));
    if (listed > Diagnosis::most_defects_of_a_kind)
      total.defects.erase(std::ranges::upper_bound(total.defects, defect.kind, {}, &Defect::kind) - 1);
  }
  if (more.self_intersections)
    total.self_intersections = total.self_intersections.value_or(0) + *more.self_intersections;
  add_fields(remedy_fields, total.remedy, more.remedy);
  total.remedy.max_gap = std::max(total.remedy.max_gap, more.remedy.max_gap);
  total.remedy.fill_holes = std::max(total.remedy.fill_holes, more.remedy.fill_holes);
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
    case DefectKind::self_intersection: return "self_intersection";
  }
  return "";
}

}  // namespace meshweld
