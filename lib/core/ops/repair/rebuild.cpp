#include "ops/repair/rebuild.hpp"

#include <algorithm>

#include "base/arguments.hpp"
#include "base/vec3.hpp"
#include "mesh/apply.hpp"
#include "mesh/turn_normals.hpp"

namespace meshweld::repair {
namespace {

class Rebuilder {
 public:
  Rebuilder(Mesh& mesh, const Surface& surface, const Share& share)
      : mesh_(mesh),
        surface_(surface),
        share_(share),
        old_vertices_(mesh.vertex_count()),
        old_corners_(mesh.faces.indices.size()) {}

  Rebuilt run() {
    find_blends();
    list_faces();
    for (Column& column : mesh_.attributes) append_blends(column, vertex_blends_);
    for (CornerColumn& column : mesh_.faces.corner_attributes) append_blends(column, corner_blends_);
    find_copies();
    number_vertices();
    if (mesh_.attributes.empty()) {
      merge_by_place();
    } else {
      append_blends(mesh_.positions, vertex_blends_);
    }
    replace_vertices_and_faces();
    if (!is_turned_.empty()) turn_normals(mesh_, is_turned_);
    return std::move(rebuilt_);
  }

 private:
  /// A vertex beyond the old ones.
  struct Copy {
    u32 after;  ///< The old vertex that it follows.
    u32 row;
    u32 place;
    auto operator<=>(const Copy&) const = default;
  };

  /// The mesh's own number for a corner source: an old corner, or after those a blend. `no_index` if it is another's.
  [[nodiscard]] u32 own_corner(u64 source) const {
    if (source == no_index) return no_index;
    if (source >= surface_.input_corners) {
      const u64 blend = source - surface_.input_corners;
      const auto found = std::ranges::lower_bound(own_blends_, blend);
      if (found == own_blends_.end() || *found != blend) return no_index;
      return static_cast<u32>(old_corners_ + (found - own_blends_.begin()));
    }
    const bool is_own = source >= share_.start.corner && source < share_.end.corner;
    return is_own ? static_cast<u32>(source - share_.start.corner) : no_index;
  }

  /// The row of the vertex columns that holds a corner's values.
  [[nodiscard]] u32 row_of(u64 corner) const {
    if (corner == no_index) return no_index;
    return corner < old_corners_ ? mesh_.faces.indices[corner]
                                 : static_cast<u32>(old_vertices_ + corner - old_corners_);
  }
  [[nodiscard]] u32 old_vertex_before(u32 row) const {
    return row < old_vertices_ ? row : vertex_before_blend_[row - old_vertices_];
  }
  [[nodiscard]] u32 stitched_place(u64 vertex) const { return surface_.stitched(share_.place_of_vertex[vertex]); }

  void find_blends() {
    for (u32 number = 0; number < surface_.blends.size(); ++number) {
      const Blend& blend = surface_.blends[number];
      if (own_corner(blend.from) == no_index) continue;
      const Blend own{own_corner(blend.from), own_corner(blend.to), blend.share, own_corner(blend.neighbour)};
      own_blends_.push_back(number);
      corner_blends_.push_back(own);
      vertex_blends_.push_back({row_of(own.from), row_of(own.to), own.share, row_of(own.neighbour)});
      vertex_before_blend_.push_back(old_vertex_before(row_of(own.from)));
    }
  }

  /// Its indices are places for now.
  void list_faces() {
    const Array<u64>& sources = surface_.faces.face_sources;
    const u64 first = std::ranges::lower_bound(sources, share_.start.face) - sources.begin();
    const u64 end = std::ranges::lower_bound(sources, share_.end.face) - sources.begin();
    const FaceView view = surface_.view();
    const u64 first_corner = view.start(first);
    made_.indices.assign(view.indices.data() + first_corner, view.indices.data() + view.start(end));
    made_.corner_sources.resize(made_.indices.size());
    parallel_for(made_.indices.size(),
                 [&](u64 c) { made_.corner_sources[c] = own_corner(surface_.faces.corner_sources[first_corner + c]); });
    made_.face_sources.resize(end - first);
    parallel_for(end - first, [&](u64 face) { made_.face_sources[face] = sources[first + face] - share_.start.face; });
    if (!mesh_.faces.offsets.empty() || mesh_.faces.arity != 3)
      made_.offsets = offsets_from(end - first, [&](u64 face) { return view[first + face].size(); });
    if (!surface_.is_turned.empty())
      is_turned_.assign(surface_.is_turned.begin() + static_cast<i64>(first),
                        surface_.is_turned.begin() + static_cast<i64>(end));

    const std::vector<u32> collapsed = count_dropped_faces();
    if (share_.keeps_collapsed_faces && !collapsed.empty()) {
      restore_faces(collapsed);
    } else {
      rebuilt_.report.degenerate_faces = collapsed.size();
    }
  }

  /// Returns the old faces that are gone and were no repeats.
  std::vector<u32> count_dropped_faces() {
    std::vector<bool> is_accounted_for(mesh_.faces.size(), false);
    for (const u64 source : made_.face_sources) is_accounted_for[source] = true;
    for (const u64 repeat : surface_.repeats) {
      if (repeat < share_.start.face || repeat >= share_.end.face) continue;
      is_accounted_for[repeat - share_.start.face] = true;
      ++rebuilt_.report.duplicate_faces;
    }
    return parallel_select(is_accounted_for.size(), [&](u32 face) { return !is_accounted_for[face]; });
  }

  void restore_faces(const std::vector<u32>& collapsed) {
    const FaceView old_faces = mesh_.faces.view();
    const FaceView new_faces{made_.indices, made_.offsets};
    CleanFaces all;
    std::vector<bool> is_turned;
    if (!made_.offsets.empty()) all.offsets.push_back(0);
    auto next_collapsed = collapsed.begin();
    for (u64 face = 0; face < new_faces.size() || next_collapsed != collapsed.end();) {
      const bool takes_old =
          next_collapsed != collapsed.end() && (face == new_faces.size() || *next_collapsed < made_.face_sources[face]);
      const u64 taken = takes_old ? *next_collapsed++ : face++;
      const FaceView& from = takes_old ? old_faces : new_faces;
      for (u64 c = from.start(taken); c < from.start(taken + 1); ++c) {
        all.indices.push_back(takes_old ? stitched_place(from.indices[c]) : from.indices[c]);
        all.corner_sources.push_back(takes_old ? c : made_.corner_sources[c]);
      }
      all.face_sources.push_back(takes_old ? taken : made_.face_sources[taken]);
      if (!all.offsets.empty()) all.offsets.push_back(all.indices.size());
      if (!is_turned_.empty()) is_turned.push_back(!takes_old && is_turned_[taken]);
    }
    made_ = std::move(all);
    is_turned_ = std::move(is_turned);
  }

  /// An old vertex goes to the lowest of the places that its corners have, and is copied for the others.
  void find_copies() {
    home_.assign(old_vertices_, 0);
    parallel_for(surface_.report.split_vertices == 0 ? 0 : made_.indices.size(), [&](u64 c) {
      const u32 row = row_of(made_.corner_sources[c]);
      if (row < old_vertices_) offer_lowest(home_[row], made_.indices[c]);
    });
    parallel_for(old_vertices_, [&](u64 v) { home_[v] = home_[v] != 0 ? ~home_[v] : stitched_place(v); });
    if (surface_.report.split_vertices == 0 && vertex_blends_.empty()) return;
    copies_ = collect_blocks<Copy>(made_.indices.size(), [&](u64 c, std::vector<Copy>& found) {
      if (!is_at_home(c)) found.push_back(copy_for(c));
    });
    std::sort(copies_.begin(), copies_.end());
    copies_.erase(std::unique(copies_.begin(), copies_.end()), copies_.end());
    check_vertex_count(old_vertices_ + copies_.size());
  }

  [[nodiscard]] bool is_at_home(u64 corner) const {
    const u32 row = row_of(made_.corner_sources[corner]);
    return row < old_vertices_ && home_[row] == made_.indices[corner];
  }
  [[nodiscard]] Copy copy_for(u64 corner) const {
    const u32 row = row_of(made_.corner_sources[corner]);
    return {old_vertex_before(row), row, made_.indices[corner]};
  }
  [[nodiscard]] u32 number_of_copy(std::size_t copy) const { return static_cast<u32>(copies_[copy].after + 1 + copy); }

  void number_vertices() {
    Array<u32>& remap = rebuilt_.report.remap;
    remap.resize(old_vertices_);
    rows_.resize(old_vertices_ + copies_.size());
    rebuilt_.places.resize(rows_.size());
    parallel_blocks(old_vertices_, [&](u64 begin, u64 end) {
      std::size_t copies_before = std::ranges::lower_bound(copies_, begin, {}, &Copy::after) - copies_.begin();
      for (u64 vertex = begin; vertex < end; ++vertex) {
        remap[vertex] = static_cast<u32>(vertex + copies_before);
        rows_[remap[vertex]] = static_cast<u32>(vertex);
        rebuilt_.places[remap[vertex]] = home_[vertex];
        for (; copies_before < copies_.size() && copies_[copies_before].after == vertex; ++copies_before) {
          rows_[number_of_copy(copies_before)] = copies_[copies_before].row;
          rebuilt_.places[number_of_copy(copies_before)] = copies_[copies_before].place;
        }
      }
    });
    for (const Part& part : mesh_.parts)
      part_starts_.push_back(part.first_vertex < old_vertices_ ? remap[part.first_vertex] : rows_.size());
    parallel_for(made_.indices.size(), [&](u64 c) {
      if (is_at_home(c)) {
        made_.indices[c] = remap[row_of(made_.corner_sources[c])];
      } else {
        made_.indices[c] = number_of_copy(std::ranges::lower_bound(copies_, copy_for(c)) - copies_.begin());
      }
    });
  }

  /// Nothing but its place tells a bare vertex from another, so those of one place need not be written at all.
  void merge_by_place() {
    Array<u32> number_of_place(surface_.place_count(), no_index);
    Array<u32>& places = rebuilt_.places;
    Array<u32> numbers(places.size());
    auto next_start = part_starts_.begin();
    u32 kept = 0;
    for (u64 vertex = 0; vertex < places.size(); ++vertex) {
      for (; next_start != part_starts_.end() && *next_start <= vertex; ++next_start) *next_start = kept;
      u32& number = number_of_place[places[vertex]];
      if (number == no_index) {
        places[kept] = places[vertex];
        rows_[kept] = old_vertex_before(rows_[vertex]);
        number = kept++;
      }
      numbers[vertex] = number;
    }
    std::fill(next_start, part_starts_.end(), kept);
    places.resize(kept);
    rows_.resize(kept);
    for (Array<u32>* indices : {&rebuilt_.report.remap, &made_.indices})
      parallel_for(indices->size(), [&](u64 k) { (*indices)[k] = numbers[(*indices)[k]]; });
  }

  [[nodiscard]] double largest_move() const {
    const Positions before(mesh_.positions.view());
    const Positions after = surface_.positions();
    const auto longest_in = [&](u64 begin, u64 end) {
      double longest = 0;
      for (u64 v = begin; v < end; ++v) {
        const Point3 move = before[v] - after[home_[v]];
        longest = std::max(longest, dot(move, move));
      }
      return longest;
    };
    double longest = 0;
    for (const double squared : map_blocks(old_vertices_, longest_in)) longest = std::max(longest, squared);
    return std::sqrt(longest);
  }

  void replace_vertices_and_faces() {
    MeshWeldReport& report = rebuilt_.report;
    report.largest_move = largest_move();
    const u64 old_faces = mesh_.faces.size();
    mesh_.faces.indices.clear();  // They are about to be replaced.
    renumber_vertices(mesh_, report.remap, rows_, rows_);
    for (std::size_t p = 0; p < part_starts_.size(); ++p) mesh_.parts[p].first_vertex = part_starts_[p];
    Column moved = take_rows(surface_.points, rebuilt_.places);
    if (moved.type != mesh_.positions.type || moved.components != mesh_.positions.components)
      moved = reshape(moved, mesh_.positions.type, mesh_.positions.components);
    mesh_.positions.data = std::move(moved.data);

    replace_elements(mesh_, &Mesh::faces, made_);
    const bool has_same_faces =
        made_.face_sources.size() == old_faces && report.degenerate_faces + report.duplicate_faces == 0;
    if (!has_same_faces) report.face_sources = std::move(made_.face_sources);
  }

  Mesh& mesh_;
  const Surface& surface_;
  const Share& share_;
  const u64 old_vertices_;
  const u64 old_corners_;

  std::vector<u32> own_blends_;  ///< Their numbers in the surface.
  std::vector<Blend> corner_blends_;
  std::vector<Blend> vertex_blends_;
  std::vector<u32> vertex_before_blend_;

  CleanFaces made_;
  std::vector<bool> is_turned_;
  Array<u32> home_;  ///< For each old vertex, its place.
  std::vector<Copy> copies_;
  Array<u32> rows_;               ///< For each new vertex, the row that holds its values.
  std::vector<u64> part_starts_;  ///< The first new vertex of each part.
  Rebuilt rebuilt_;
};

}  // namespace

Rebuilt rebuild(Mesh& mesh, const Surface& surface, const Share& share) {
  return Rebuilder(mesh, surface, share).run();
}

}  // namespace meshweld::repair
