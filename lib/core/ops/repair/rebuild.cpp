// The surface knows places, and the mesh knows vertices, of which several may lie at one place. Each corner of the
// surface names the input corner that it comes from, and so its vertex. The `Changes` follow from that.
#include "ops/repair/rebuild.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/arguments.hpp"
#include "base/vec3.hpp"
#include "mesh/bulk.hpp"
#include "meshweld/remap.hpp"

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

PlacedFaces copy_faces(const Surface& surface, const Share& share, u64 first, u64 end) {
  const FaceView view = surface.view();
  const u64 first_corner = view.start(first);
  PlacedFaces placed;
  placed.places.assign(view.indices.data() + first_corner, view.indices.data() + view.start(end));
  NewFaces& faces = placed.faces;
  faces.sources.resize(end - first);
  parallel_for(end - first,
               [&](u64 face) { faces.sources[face] = surface.faces.face_sources[first + face] - share.start.face; });
  const OwnCorners corners(surface, share);
  faces.corners = {share.end.corner - share.start.corner, Array<u64>(placed.places.size()), corners.blends()};
  parallel_for(placed.places.size(),
               [&](u64 c) { faces.corners.of_new[c] = corners.own(surface.faces.corner_sources[first_corner + c]); });
  return placed;
}

PlacedFaces take_all_faces(Surface& surface) {
  CleanFaces all = std::exchange(surface.faces, {});
  return {.faces = {.sources = std::move(all.face_sources),
                    .corners = {surface.input_corners, std::move(all.corner_sources), surface.blends}},
          .places = std::move(all.indices)};
}

PlacedFaces faces_of_share(const Mesh& mesh, Surface& surface, const Share& share) {
  const Array<u64>& sources = surface.faces.face_sources;
  const i64 first = std::ranges::lower_bound(sources, share.start.face, {}, input_face_of) - sources.begin();
  const i64 end = std::ranges::lower_bound(sources, share.end.face, {}, input_face_of) - sources.begin();
  Array<u64> offsets;
  if (!mesh.faces.offsets.empty() || mesh.faces.arity != 3)
    offsets = offsets_from(end - first, [&, view = surface.view()](u64 face) { return view[first + face].size(); });

  PlacedFaces placed = share.is_whole ? take_all_faces(surface) : copy_faces(surface, share, first, end);
  placed.faces.offsets = std::move(offsets);
  const auto is_turned = [&](u64 face) { return surface.is_turned[face]; };
  if (parallel_find(surface.is_turned.size(), is_turned) != surface.is_turned.size()) {
    const auto marks = surface.is_turned.begin();
    placed.faces.is_turned = share.is_whole ? surface.is_turned : std::vector<bool>(marks + first, marks + end);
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
  Array<u8> is_accounted_for = filled<u8>(share.end.face - share.start.face, 0);
  parallel_for(faces.sources.size(), [flags = is_accounted_for.data(), sources = faces.sources.data()](u64 face) {
    raise_flag(flags[input_face_of(sources[face])]);
  });
  for (const u64 hidden : surface.hidden) {
    if (hidden >= share.start.face && hidden < share.end.face) is_accounted_for[hidden - share.start.face] = 1;
  }
  for (const u64 repeat : surface.repeats) {
    if (repeat < share.start.face || repeat >= share.end.face) continue;
    is_accounted_for[repeat - share.start.face] = 1;
    ++dropped.repeats;
  }
  dropped.collapsed = parallel_select(is_accounted_for.size(), [&](u32 face) { return is_accounted_for[face] == 0; });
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
  Array<u32> places = filled<u32>(count, 0);  // `offer_lowest` keeps complements, so that 0 is no offer.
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

/// The vertex that each corner needs: its old one if that is at the corner's place, and otherwise an added one.
class NeededVertices {
 public:
  NeededVertices(const Mesh& mesh, const PlacedFaces& placed, const Array<u32>& old_places, bool is_split)
      : mesh_(mesh), placed_(placed), old_places_(old_places) {
    for (const Blend& blend : placed.faces.corners.blends) {
      blends.push_back({vertex_source_at(mesh, blend.from), vertex_source_at(mesh, blend.to), blend.share,
                        vertex_source_at(mesh, blend.neighbour), blend.of});
      vertex_before_blend_.push_back(vertex_before(blends.back().from));
    }
    if (!is_split && blends.empty()) return;
    for (const u32 corner : parallel_select(placed.places.size(), [&](u32 c) { return !has_old_vertex(c); }))
      added.push_back(added_at(corner));
    std::sort(added.begin(), added.end());
    added.erase(std::unique(added.begin(), added.end()), added.end());
    check_vertex_count(old_places.size() + added.size());
  }

  [[nodiscard]] MW_INLINE u32 source_at(u64 corner) const {
    return vertex_source_at(mesh_, placed_.faces.corners.of_new[corner]);
  }
  [[nodiscard]] MW_INLINE bool has_old_vertex(u64 corner) const {
    return source_at(corner) < old_places_.size() && old_places_[source_at(corner)] == placed_.places[corner];
  }
  [[nodiscard]] AddedVertex added_at(u64 corner) const {
    return {vertex_before(source_at(corner)), source_at(corner), placed_.places[corner]};
  }

  std::vector<Blend> blends;       ///< Of vertices.
  std::vector<AddedVertex> added;  ///< In order.

 private:
  [[nodiscard]] u32 vertex_before(u32 source) const {
    return source < old_places_.size() ? source : vertex_before_blend_[source - old_places_.size()];
  }

  const Mesh& mesh_;
  const PlacedFaces& placed_;
  const Array<u32>& old_places_;
  std::vector<u32> vertex_before_blend_;
};

struct NewVertices {
  Array<u32> remap;
  Array<u32> sources;
  Array<u32> places;
};

// Each of these two turns the places of the corners into their new vertices.

NewVertices keep_all(const NeededVertices& needed, const Array<u32>& old_places, Array<u32>& corners) {
  const std::vector<AddedVertex>& added = needed.added;
  const auto number_of_added = [&](std::size_t k) { return static_cast<u32>(added[k].after + 1 + k); };
  const u64 count = old_places.size() + added.size();
  NewVertices made{Array<u32>(old_places.size()), Array<u32>(count), Array<u32>(count)};
  parallel_blocks(old_places.size(), [&](u64 begin, u64 end) {
    std::size_t added_before = std::ranges::lower_bound(added, begin, {}, &AddedVertex::after) - added.begin();
    for (u64 vertex = begin; vertex < end; ++vertex) {
      made.remap[vertex] = static_cast<u32>(vertex + added_before);
      made.sources[made.remap[vertex]] = static_cast<u32>(vertex);
      made.places[made.remap[vertex]] = old_places[vertex];
      for (; added_before < added.size() && added[added_before].after == vertex; ++added_before) {
        made.sources[number_of_added(added_before)] = added[added_before].source;
        made.places[number_of_added(added_before)] = added[added_before].place;
      }
    }
  });
  parallel_for(corners.size(), [&](u64 corner) {  // Each place is read just before it is overwritten.
    corners[corner] = needed.has_old_vertex(corner)
                          ? made.remap[needed.source_at(corner)]
                          : number_of_added(std::ranges::lower_bound(added, needed.added_at(corner)) - added.begin());
  });
  return made;
}

NewVertices keep_first_at_each_place(const NeededVertices& needed, Array<u32> old_places, u64 place_count,
                                     Array<u32>& corners) {
  Array<u32> first_at = filled<u32>(place_count, 0);  // Inverted.
  parallel_for(old_places.size(), [firsts = first_at.data(), places = old_places.data()](u64 vertex) {
    offer_lowest(firsts[places[vertex]], static_cast<u32>(vertex));
  });
  std::vector<AddedVertex> added;
  std::vector<bool> has_added(place_count, false);
  for (const AddedVertex& vertex : needed.added) {
    if (has_added[vertex.place] || ~first_at[vertex.place] <= vertex.after) continue;
    has_added[vertex.place] = true;
    first_at[vertex.place] = 0;
    added.push_back(vertex);
  }
  const auto is_kept = [firsts = first_at.data(), places = old_places.data()](u64 v) {
    return ~firsts[places[v]] == v;
  };
  const std::vector<u64> kept_before_block = block_offsets(old_places.size(), is_kept);

  const u64 count = kept_before_block.back() + added.size();
  NewVertices made{{}, Array<u32>(count), Array<u32>(count)};
  Array<u32> vertex_at = filled(place_count, no_index);
  parallel_blocks(old_places.size(), [&](u64 begin, u64 end) {
    auto next_added = std::ranges::lower_bound(added, begin, {}, &AddedVertex::after);
    auto number = static_cast<u32>(kept_before_block[begin / block_size()] + (next_added - added.begin()));
    const auto keep = [&](u32 source, u32 place) {
      made.sources[number] = source;
      made.places[number] = place;
      vertex_at[place] = number++;
    };
    for (auto vertex = static_cast<u32>(begin); vertex < end; ++vertex) {
      if (is_kept(vertex)) keep(vertex, old_places[vertex]);
      for (; next_added != added.end() && next_added->after == vertex; ++next_added)
        keep(next_added->source, next_added->place);
    }
  });

  reindex(old_places, vertex_at);
  reindex(corners, vertex_at);
  made.remap = std::move(old_places);
  return made;
}

Column positions_like(const Column& model, const Surface& surface, const Array<u32>& places) {
  Column positions = take_rows(surface.points, places);
  if (positions.type == model.type && positions.components == model.components) return positions;
  return reshape(positions, model.type, model.components);
}

}  // namespace

Rebuilt rebuild(Mesh& mesh, Surface& surface, const Share& share) {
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
    parallel_for(sources.size(),
                 [at = sources.data()](u64 face) { at[face] = at[face] >= added_face ? no_source : at[face]; });

  Array<u32> old_places = places_of_old_vertices(mesh, placed, surface, share);
  const double largest_move = largest_move_to(old_places, mesh, surface);
  NeededVertices needed(mesh, placed, old_places, surface.has_added_places());
  // Nothing but its place tells a bare vertex from another, so those of one place need not be written at all.
  NewVertices vertices = mesh.attributes.empty() ? keep_first_at_each_place(needed, std::move(old_places),
                                                                            surface.place_count(), placed.places)
                                                 : keep_all(needed, old_places, placed.places);
  Changes changes{.remap = std::move(vertices.remap),
                  .vertices = Sources<u32>{mesh.vertex_count(), std::move(vertices.sources), std::move(needed.blends)},
                  .positions = positions_like(mesh.positions, surface, vertices.places),
                  .faces = std::move(placed.faces),
                  .indices = std::move(placed.places)};
  changes.degenerate_faces = dropped.collapsed.size();
  changes.duplicate_faces = dropped.repeats;

  changes = apply_changes(mesh, std::move(changes));
  if (has_same_faces) changes.faces.reset();
  return {std::move(vertices.places), std::move(changes), largest_move};
}

}  // namespace meshweld::repair
