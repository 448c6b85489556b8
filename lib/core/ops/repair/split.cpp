#include "ops/repair/split.hpp"

#include "base/arguments.hpp"
#include "ops/topology/fans.hpp"

namespace meshweld::repair {

void split_sheets(Surface& surface, const Adjacency& adjacency, const Partners& partners) {
  Array<u32> parents = find_fans(adjacency, [&](u32 half) { return partners[half]; });
  const std::vector<u32> further = further_fans(adjacency, parents);
  if (further.empty()) return;
  check_vertex_count(surface.place_count() + further.size());

  Array<u32>& indices = surface.faces.indices;
  Array<u32> originals = counting(surface.place_count());
  for (const u32 corner : further) {
    originals.push_back(indices[corner]);
    indices[corner] = static_cast<u32>(originals.size() - 1);
  }
  const UnionFind fans{parents.data()};
  parallel_for(indices.size(), [&](u64 corner) {
    const u32 first = fans.find(static_cast<u32>(corner));
    if (first != corner) indices[corner] = indices[first];
  });
  surface.points = take_rows(surface.points, originals);
  surface.report.split_vertices += further.size();
}

}  // namespace meshweld::repair
