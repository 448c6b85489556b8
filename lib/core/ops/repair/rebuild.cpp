// The surface knows places, and the mesh knows vertices, of which several may lie at one place. Each corner of the
// surface names the input corner that it comes from, and so its vertex. The `Changes` follow from that.
#include "ops/repair/rebuild.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/arguments.hpp"
#include "base/vec3.hpp"

namespace meshweld::repair {
namespace {

u32 place_after_stitching(const Surface& surface, const Share& share, u64 vertex) {
  return surface.stitched(share.place_of_vertex[vertex]);
}

/// Turns the surface's corner sources into those of one mesh.
class OwnCorners {
 public:
  OwnCorners(const Surface& surface, const Share& share)
      : first_(share.start.corner), end_(share.end.corner), first_blend_(surface.input_corners) {
    for (u64 number = 0; number < surface.blends.size(); ++number) {
      const Blend& blend = surface.blends[number];
      if (own(blend.from) == no_index) continue;
      blends_.push_back({own(blend.from), own(blend.to), blend.share, own(blend.neighbour), blend.of});
      blend_sources_.push_back(first_blend_ + number);
    }
  }

  /// `no_index` for a source in another mesh.
  [[nodiscard]] u32 own(u64 source) const {
    if (source < first_blend_) return source >= first_ && source < end_ ? static_cast<u32>(source - first_) : no_index;
    const auto found = std::ranges::lower_bound(blend_sources_, source);
    if (found == blend_sources_.end() || *found != source) return no_index;
    return static_cast<u32>(end_ - first_ + (found - blend_sources_.begin()));
  }
  [[nodiscard]] const std::vector<Blend>& blends() const { return blends_; }

 private:
  u64 first_;
  u64 end_;
  u64 first_blend_;
  std::vector<Blend> blends_;
  std::vector<u64> blend_sources_;  ///< As the surface numbers them.
};

/// New faces whose corners have no vertices yet.
struct PlacedFaces {
  NewFaces faces;
  Array<u32> places;  ///< For each corner.

  [[nodiscard]] FaceView view() const { return {places, faces.offsets}; }
};

/// Each face keeps its first corner.
void reverse_turned_faces(PlacedFaces& placed) {
  const FaceView view = placed.view();
  Array<u64>& sources = placed.faces.corners.of_new;
  parallel_for(placed.faces.is_turned.size(), [&](u64 face) {
    if (!placed.faces.is_turned[face]) return;
    const u64 second = view.start(face) + 1;
    const u64 end = view.start(face + 1);
    std::reverse(placed.places.data() + second, placed.places.data() + end);
    std::reverse(sources.data() + second, sources.data() + end);
  });
}

PlacedFaces faces_of_share(const Mesh& mesh, const Surface& surface, const Share& share) {
  const Array<u64>& sources = surface.faces.face_sources;
  const i64 first = std::ranges::lower_bound(sources, share.start.face, {}, input_face_of) - sources.begin();
  const i64 end = std::ranges::lower_bound(sources, share.end.face, {}, input_face_of) - sources.begin();
  const FaceView view = surface.view();
  const u64 first_corner = view.start(first);

  PlacedFaces placed;
  placed.places.assign(view.indices.data() + first_corner, view.indices.data() + view.start(end));
  NewFaces& faces = placed.faces;
  faces.sources.resize(end - first);
  parallel_for(end - first, [&](u64 face) { faces.sources[face] = sources[first + face] - share.start.face; });
  if (!mesh.faces.offsets.empty() || mesh.faces.arity != 3)
    faces.offsets = offsets_from(end - first, [&](u64 face) { return view[first + face].size(); });

  const OwnCorners corners(surface, share);
  faces.corners = {mesh.faces.indices.size(), Array<u64>(placed.places.size()), corners.blends()};
  parallel_for(placed.places.size(),
               [&](u64 c) { faces.corners.of_new[c] = corners.own(surface.faces.corner_sources[first_corner + c]); });

  if (std::ranges::count(surface.is_turned, true) != 0) {
    faces.is_turned.assign(surface.is_turned.begin() + first, surface.is_turned.begin() + end);
    reverse_turned_faces(placed);
  }
  return placed;
}

struct DroppedFaces {
  u64 repeats = 0;
  std::vector<u32> collapsed;
};

DroppedFaces find_dropped_faces(const NewFaces& faces, const Surface& surface, const Share& share) {
  DroppedFaces dropped;
  std::vector<bool> is_collapsed(share.end.face - share.start.face, true);
  for (const u64 source : faces.sources) is_collapsed[input_face_of(source)] = false;
  for (const u64 hidden : surface.hidden) {
    if (hidden >= share.start.face && hidden < share.end.face) is_collapsed[hidden - share.start.face] = false;
  }
  for (const u64 repeat : surface.repeats) {
    if (repeat < share.start.face || repeat >= share.end.face) continue;
    is_collapsed[repeat - share.start.face] = false;
    ++dropped.repeats;
  }
  dropped.collapsed = parallel_select(is_collapsed.size(), [&](u32 face) { return is_collapsed[face]; });
  return dropped;
}

/// Puts some old faces back among the new, in the order of the sources.
template <class PlaceOfVertex>
PlacedFaces with_old_faces(PlacedFaces placed, const FaceView& old_faces, std::span<const u32> wanted,
                           const PlaceOfVertex& place_of_vertex) {
  const NewFaces& faces = placed.faces;
  PlacedFaces all;
  all.faces.corners = {.old_count = faces.corners.old_count, .blends = std::move(placed.faces.corners.blends)};
  if (!faces.offsets.empty()) all.faces.offsets.push_back(0);
  const auto add_corner = [&](u32 place, u64 source) {
    all.places.push_back(place);
    all.faces.corners.of_new.push_back(source);
  };
  const auto end_face = [&](u64 source, bool is_turned) {
    all.faces.sources.push_back(source);
    if (!faces.offsets.empty()) all.faces.offsets.push_back(all.places.size());
    if (!faces.is_turned.empty()) all.faces.is_turned.push_back(is_turned);
  };
  const auto add_old_faces_below = [&](u64 end) {
    for (; !wanted.empty() && wanted.front() < end; wanted = wanted.subspan(1)) {
      const u64 face = wanted.front();
      for (u64 c = old_faces.start(face); c < old_faces.start(face + 1); ++c)
        add_corner(place_of_vertex(old_faces.indices[c]), c);
      end_face(face, false);
    }
  };

  const FaceView view = placed.view();
  for (u64 face = 0; face < view.size(); ++face) {
    add_old_faces_below(input_face_of(faces.sources[face]));
    for (u64 c = view.start(face); c < view.start(face + 1); ++c) add_corner(view.indices[c], faces.corners.of_new[c]);
    end_face(faces.sources[face], !faces.is_turned.empty() && faces.is_turned[face]);
  }
  add_old_faces_below(old_faces.size());
  return all;
}

/// The source of the vertex at a corner source: an old corner has its old vertex, and a blend has a blend of vertices.
u32 vertex_source_at(const Mesh& mesh, u64 corner_source) {
  const Array<u32>& indices = mesh.faces.indices;
  if (corner_source == no_index) return no_index;
  if (corner_source < indices.size()) return indices[corner_source];
  return static_cast<u32>(mesh.vertex_count() + corner_source - indices.size());
}

/// For each old vertex, the place that it goes to: the lowest of those that its corners have.
Array<u32> places_of_old_vertices(const Mesh& mesh, const PlacedFaces& placed, const Surface& surface,
                                  const Share& share) {
  const u64 count = mesh.vertex_count();
  Array<u32> places(count, 0);  // `offer_lowest` keeps complements, so that 0 is no offer.
  if (surface.has_added_places()) {
    parallel_for(placed.places.size(), [&](u64 c) {
      const u32 source = vertex_source_at(mesh, placed.faces.corners.of_new[c]);
      if (source < count) offer_lowest(places[source], placed.places[c]);
    });
  }
  parallel_for(count,
               [&](u64 v) { places[v] = places[v] != 0 ? ~places[v] : place_after_stitching(surface, share, v); });
  return places;
}

double largest_move_to(const Array<u32>& places, const Mesh& mesh, const Surface& surface) {
  const Positions before(mesh.positions.view());
  const Positions after = surface.positions();
  const auto longest_in = [&](u64 begin, u64 end) {
    double longest = 0;
    for (u64 v = begin; v < end; ++v) {
      const Point3 move = before[v] - after[places[v]];
      longest = std::max(longest, dot(move, move));
    }
    return longest;
  };
  double longest = 0;
  for (const double squared : map_blocks(places.size(), longest_in)) longest = std::max(longest, squared);
  return std::sqrt(longest);
}

/// A blend, or an old vertex at a further place.
struct AddedVertex {
  u32 after;  ///< The old vertex that it follows.
  u32 source;
  u32 place;
  auto operator<=>(const AddedVertex&) const = default;
};

/// Gives each corner a vertex: its old one if that is at the corner's place, and otherwise an added one.
Rebuilt assign_vertices(const Mesh& mesh, PlacedFaces placed, const Array<u32>& old_places, bool is_split) {
  const u64 old_count = mesh.vertex_count();
  Sources<u32> vertices{old_count};
  std::vector<u32> vertex_before_blend;
  const auto vertex_before = [&](u32 source) {
    return source < old_count ? source : vertex_before_blend[source - old_count];
  };
  for (const Blend& blend : placed.faces.corners.blends) {
    vertices.blends.push_back({vertex_source_at(mesh, blend.from), vertex_source_at(mesh, blend.to), blend.share,
                               vertex_source_at(mesh, blend.neighbour), blend.of});
    vertex_before_blend.push_back(vertex_before(vertices.blends.back().from));
  }

  const auto needed_at = [&](u64 corner) {
    const u32 source = vertex_source_at(mesh, placed.faces.corners.of_new[corner]);
    return AddedVertex{vertex_before(source), source, placed.places[corner]};
  };
  const auto is_old = [&](const AddedVertex& needed) {
    return needed.source < old_count && old_places[needed.source] == needed.place;
  };
  std::vector<AddedVertex> added;
  if (is_split || !vertices.blends.empty()) {
    added = collect_blocks<AddedVertex>(placed.places.size(), [&](u64 corner, std::vector<AddedVertex>& found) {
      if (const AddedVertex needed = needed_at(corner); !is_old(needed)) found.push_back(needed);
    });
    std::sort(added.begin(), added.end());
    added.erase(std::unique(added.begin(), added.end()), added.end());
    check_vertex_count(old_count + added.size());
  }
  const auto number_of_added = [&](std::size_t k) { return static_cast<u32>(added[k].after + 1 + k); };

  Array<u32> remap(old_count);
  Array<u32> places(old_count + added.size());
  vertices.of_new.resize(places.size());
  parallel_blocks(old_count, [&](u64 begin, u64 end) {
    std::size_t added_before = std::ranges::lower_bound(added, begin, {}, &AddedVertex::after) - added.begin();
    for (u64 vertex = begin; vertex < end; ++vertex) {
      remap[vertex] = static_cast<u32>(vertex + added_before);
      vertices.of_new[remap[vertex]] = static_cast<u32>(vertex);
      places[remap[vertex]] = old_places[vertex];
      for (; added_before < added.size() && added[added_before].after == vertex; ++added_before) {
        vertices.of_new[number_of_added(added_before)] = added[added_before].source;
        places[number_of_added(added_before)] = added[added_before].place;
      }
    }
  });

  Array<u32>& indices = placed.places;  // Each place is read just before it is overwritten.
  parallel_for(indices.size(), [&](u64 corner) {
    const AddedVertex needed = needed_at(corner);
    indices[corner] = is_old(needed) ? remap[needed.source]
                                     : number_of_added(std::ranges::lower_bound(added, needed) - added.begin());
  });
  return {.places = std::move(places),
          .changes = {.remap = std::move(remap),
                      .vertices = std::move(vertices),
                      .faces = std::move(placed.faces),
                      .indices = std::move(indices)}};
}

/// Keeps the first vertex at each place, and shortens `places` to match.
Changes merge_by_place(Array<u32>& places, u64 place_count) {
  Array<u32> vertex_at(place_count, no_index);
  Array<u32> remap(places.size());
  Sources<u32> kept{places.size()};
  kept.of_new.reserve(std::min<u64>(places.size(), place_count));
  for (u32 vertex = 0; vertex < places.size(); ++vertex) {
    u32& merged = vertex_at[places[vertex]];
    if (merged == no_index) {
      merged = static_cast<u32>(kept.of_new.size());
      kept.of_new.push_back(vertex);
      places[merged] = places[vertex];
    }
    remap[vertex] = merged;
  }
  places.resize(kept.of_new.size());
  return {.remap = std::move(remap), .vertices = std::move(kept)};
}

Column positions_like(const Column& model, const Surface& surface, const Array<u32>& places) {
  Column positions = take_rows(surface.points, places);
  if (positions.type == model.type && positions.components == model.components) return positions;
  return reshape(positions, model.type, model.components);
}

}  // namespace

Rebuilt rebuild(Mesh& mesh, const Surface& surface, const Share& share) {
  PlacedFaces placed = faces_of_share(mesh, surface, share);
  DroppedFaces dropped = find_dropped_faces(placed.faces, surface, share);
  if (share.keeps_collapsed_faces && !dropped.collapsed.empty()) {
    placed = with_old_faces(std::move(placed), mesh.faces.view(), dropped.collapsed,
                            [&](u32 vertex) { return place_after_stitching(surface, share, vertex); });
    dropped.collapsed.clear();
  }
  Array<u64>& sources = placed.faces.sources;
  const auto is_other_face = [&](u64 face) { return sources[face] != face; };
  const bool has_same_faces =
      sources.size() == mesh.faces.size() && parallel_find(sources.size(), is_other_face) == sources.size();
  if (surface.report.added_faces != 0)
    std::ranges::replace_if(
        sources, [](u64 source) { return source >= added_face; }, no_source);

  const Array<u32> old_places = places_of_old_vertices(mesh, placed, surface, share);
  Rebuilt rebuilt = assign_vertices(mesh, std::move(placed), old_places, surface.has_added_places());
  rebuilt.largest_move = largest_move_to(old_places, mesh, surface);
  Changes& changes = rebuilt.changes;
  // Nothing but its place tells a bare vertex from another, so those of one place need not be written at all.
  if (mesh.attributes.empty())
    changes = compose(std::move(changes), merge_by_place(rebuilt.places, surface.place_count()));
  changes.positions = positions_like(mesh.positions, surface, rebuilt.places);
  changes.degenerate_faces = dropped.collapsed.size();
  changes.duplicate_faces = dropped.repeats;

  changes = apply_changes(mesh, std::move(changes));
  if (has_same_faces) changes.faces.reset();
  return rebuilt;
}

}  // namespace meshweld::repair
