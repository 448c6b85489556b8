#include "ops/repair/patch_sources.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace meshweld::repair {
namespace {

/// Some sides of a rim that follow each other, perhaps past its end.
struct Stretch {
  std::size_t first = 0;
  std::size_t size = 0;
  double length = -1;
};

class RimLooks {
 public:
  RimLooks(Surface& surface, const Rim& rim) : surface_(surface), adjacency_(surface.adjacency()), rim_(rim) {}

  /// Of those in the mesh of an input corner, if one is given.
  [[nodiscard]] Stretch longest_stretch(std::optional<u64> in_mesh_of) const {
    std::size_t seam = 0;
    while (seam < rim_.size() && !starts_at_seam(seam)) ++seam;
    Stretch longest;
    for (std::size_t side = seam; side < seam + rim_.size();) {
      Stretch stretch{side, 0, 0};
      do {
        stretch.length += length_of(side++);
        ++stretch.size;
      } while (side < seam + rim_.size() && !starts_at_seam(side));
      const bool may_serve =
          !in_mesh_of || surface_.looks.in_one_mesh(*in_mesh_of, surface_.input_corner(start_of(stretch.first)));
      if (may_serve && stretch.length > longest.length) longest = stretch;
    }
    return longest;
  }

  /// The longest side of the material that has the most length.
  [[nodiscard]] u32 leading_side(const Stretch& stretch) const {
    std::map<Looks::Material, double> length_of_material;
    const auto material_at = [&](std::size_t side) {
      return surface_.looks.material_of(surface_.input_face(adjacency_.face_of(half(side))));
    };
    const std::size_t end = stretch.first + stretch.size;
    for (std::size_t side = stretch.first; side < end; ++side) length_of_material[material_at(side)] += length_of(side);
    const auto rank = [&](std::size_t side) {
      return std::pair(length_of_material[material_at(side)], length_of(side));
    };
    std::size_t best = stretch.first;
    for (std::size_t side = best + 1; side < end; ++side) {
      if (rank(side) > rank(best)) best = side;
    }
    return half(best);
  }

  /// With an empty stretch, all corners take the UV of the leading one.
  void add_sources(const Stretch& stretch, u32 leading_corner, std::vector<u64>& sources) const {
    const std::size_t end = stretch.first + stretch.size;
    const u32 from = source_at(stretch.size != 0 ? end_of(end - 1) : leading_corner);
    const u32 to = source_at(stretch.size != 0 ? start_of(stretch.first) : leading_corner);
    const std::size_t first_source = sources.size();
    sources.resize(first_source + rim_.size());
    for (std::size_t side = stretch.first; side < stretch.first + rim_.size(); ++side) {
      u64& source = sources[first_source + side % rim_.size()];
      if (side <= end && stretch.size != 0) {
        source = side < end ? source_at(start_of(side)) : from;
        continue;
      }
      const double share = static_cast<double>(side - end) / static_cast<double>(rim_.size() - stretch.size);
      const bool is_in_same_mesh =
          surface_.looks.in_one_mesh(surface_.input_corner(leading_corner), surface_.input_corner(start_of(side)));
      source =
          surface_.add_blend({from, to, share, is_in_same_mesh ? source_at(start_of(side)) : no_index, Blend::Of::uvs});
    }
  }

 private:
  [[nodiscard]] u32 half(std::size_t side) const { return rim_[side % rim_.size()]; }
  [[nodiscard]] u32 start_of(std::size_t side) const { return start_of_side(surface_, adjacency_, half(side)); }
  [[nodiscard]] u32 end_of(std::size_t side) const { return end_of_side(surface_, adjacency_, half(side)); }
  [[nodiscard]] u32 source_at(u32 corner) const { return static_cast<u32>(surface_.faces.corner_sources[corner]); }
  [[nodiscard]] double length_of(std::size_t side) const {
    return length(surface_.positions()[adjacency_.to(half(side))] - surface_.positions()[adjacency_.from(half(side))]);
  }

  /// The UV of a blend is not known yet, and counts as no seam.
  [[nodiscard]] bool starts_at_seam(std::size_t side) const {
    const u32 before = end_of(side + rim_.size() - 1);
    const u64 one = surface_.input_corner(before);
    const u64 other = surface_.input_corner(start_of(side));
    const bool is_blend = one != source_at(before) || other != source_at(start_of(side));
    return !(is_blend ? surface_.looks.in_one_mesh(one, other) : surface_.looks.have_same(Usage::uv, one, other));
  }

  Surface& surface_;
  const Adjacency& adjacency_;
  const Rim& rim_;
};

}  // namespace

PatchSources sources_for_patch(Surface& surface, std::span<const Rim* const> rims) {
  const RimLooks outer(surface, *rims.front());
  const Stretch leading = outer.longest_stretch(std::nullopt);
  const u32 leading_corner = outer.leading_side(leading);
  PatchSources sources{surface.adjacency().face_of(leading_corner), {}};
  outer.add_sources(leading, leading_corner, sources.corners);
  for (const Rim* rim : rims.subspan(1)) {
    const RimLooks island(surface, *rim);
    island.add_sources(island.longest_stretch(surface.input_corner(leading_corner)), leading_corner, sources.corners);
  }
  return sources;
}

}  // namespace meshweld::repair
