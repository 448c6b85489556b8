// An object is open at an edge that an odd number of its faces use. So solids that only touch stay apart.
#include "ops/solid_objects.hpp"

#include <algorithm>
#include <numeric>

#include "base/union_find.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/apply.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "meshweld/weld.hpp"
#include "ops/topology/facing.hpp"
#include "ops/topology/shells.hpp"
#include "platform/parallel.hpp"
#include "platform/progress.hpp"

namespace meshweld {
namespace {

struct ObjectUse {
  u32 object;
  u32 half_edge;
  auto operator<=>(const ObjectUse&) const = default;
};

/// Calls `use` with the half-edges of each edge, sorted by the joined objects that they belong to.
void for_each_edge_by_object(const Adjacency& adjacency, const Array<u32>& object_of_face, UnionFind objects,
                             Callback<std::span<const ObjectUse>> use) {
  constexpr u32 edges_between_polls = 1 << 16;
  std::vector<ObjectUse> uses;
  for (u32 half = 0; half < adjacency.size(); ++half) {
    if (half % edges_between_polls == 0) poll_progress();
    if (!adjacency.stands_for_edge(half)) continue;
    uses.clear();
    adjacency.for_each_on_edge(half, [&](u32 other) {
      uses.push_back({objects.find(object_of_face[adjacency.face_of(other)]), other});
    });
    std::sort(uses.begin(), uses.end());
    use(uses);
  }
}

/// The first of some sorted uses that belong to one object.
std::span<const ObjectUse> take_uses_of_one_object(std::span<const ObjectUse>& uses) {
  const auto is_of_first = [&](const ObjectUse& use) { return use.object == uses.front().object; };
  const std::span<const ObjectUse> taken = uses.first(std::ranges::partition_point(uses, is_of_first) - uses.begin());
  uses = uses.subspan(taken.size());
  return taken;
}

void join_across_open_edges(const Adjacency& adjacency, const Array<u32>& object_of_face, UnionFind objects) {
  for_each_edge_by_object(adjacency, object_of_face, objects, [&](std::span<const ObjectUse> uses) {
    u32 first_open = no_index;
    while (!uses.empty()) {
      const std::span<const ObjectUse> own = take_uses_of_one_object(uses);
      if (own.size() % 2 == 0) continue;
      if (first_open == no_index) first_open = own.front().object;
      objects.join(first_open, own.front().object);
    }
  });
}

/// A cavity is a closed shell that faces the other way than the one around it.
void join_cavities(const Adjacency& adjacency, const Positions& positions, const Array<u32>& object_of_face,
                   UnionFind objects) {
  Partners partners(adjacency.size(), no_index);
  for_each_edge_by_object(adjacency, object_of_face, objects, [&](std::span<const ObjectUse> uses) {
    while (!uses.empty()) {
      const std::span<const ObjectUse> own = take_uses_of_one_object(uses);
      if (own.size() != 2) continue;
      partners[own[0].half_edge] = own[1].half_edge;
      partners[own[1].half_edge] = own[0].half_edge;
    }
  });
  const Shells shells(adjacency, partners, positions);
  const auto faces_outward = [&](u32 shell) { return shells.all[shell].faces_mostly_outward(); };
  std::vector<u32> closed;
  for (u32 shell = 0; shell < shells.all.size(); ++shell) {
    if (shells.all[shell].encloses_space()) closed.push_back(shell);
  }
  if (std::ranges::all_of(closed, faces_outward)) return;

  const std::vector<u32> containers = find_containers(shells, closed, adjacency.faces(), positions);
  for (const u32 shell : closed) {
    const u32 around = containers[shell];
    if (around == no_index || faces_outward(shell) == faces_outward(around)) continue;
    objects.join(object_of_face[shells.all[shell].first_face], object_of_face[shells.all[around].first_face]);
  }
}

/// Puts the parts in a new order, with their faces. What else they hold stays where it is.
void reorder_parts(Mesh& mesh, const std::vector<std::size_t>& order) {
  const FaceView faces = mesh.faces.view();
  CleanFaces moved;
  if (!faces.offsets.empty()) moved.offsets.push_back(0);
  std::vector<Part> parts;
  for (const std::size_t old : order) {
    const Part& in_its_place = mesh.parts[parts.size()];
    Part& part = parts.emplace_back(mesh.parts[old]);
    part.first_vertex = in_its_place.first_vertex;
    part.first_line = in_its_place.first_line;
    part.first_point = in_its_place.first_point;
    part.first_face = moved.face_sources.size();
    const Range own = elements_of_part(mesh, old);
    for (u64 face = own.begin; face < own.end; ++face) {
      moved.face_sources.push_back(face);
      for (u64 corner = faces.start(face); corner < faces.start(face + 1); ++corner) {
        moved.indices.push_back(faces.indices[corner]);
        moved.corner_sources.push_back(corner);
      }
      if (!faces.offsets.empty()) moved.offsets.push_back(moved.indices.size());
    }
  }
  mesh.parts.clear();
  replace_elements(mesh, &Mesh::faces, moved, faces.arity);
  mesh.parts = std::move(parts);
}

}  // namespace

bool join_objects_of_one_solid(Mesh& mesh, Contact contact) {
  const std::vector<u32> object_of_part = number_objects(mesh);
  if (object_of_part.empty() || object_of_part.back() == 0) return false;
  Array<u32> object_of_face(mesh.faces.size());
  for (std::size_t part = 0; part < mesh.parts.size(); ++part) {
    const Range faces = elements_of_part(mesh, part);
    std::fill_n(object_of_face.data() + faces.begin, faces.size(), object_of_part[part]);
  }

  Array<u32> corners = mesh.faces.indices;
  if (contact == Contact::by_position) {
    const Weld places = weld({mesh.positions.view()}, {.execution = on_this_cpu()});
    for (u32& vertex : corners) vertex = places.anchors[places.remap[vertex]];
  }
  const Adjacency adjacency({corners, mesh.faces.offsets, mesh.faces.arity}, mesh.vertex_count());
  Array<u32> parents = counting(u64{object_of_part.back()} + 1);
  const UnionFind objects{parents.data()};
  join_across_open_edges(adjacency, object_of_face, objects);
  join_cavities(adjacency, Positions(mesh.positions.view()), object_of_face, objects);

  std::vector<std::size_t> order(mesh.parts.size());
  std::iota(order.begin(), order.end(), 0);
  const auto solid_of = [&](std::size_t part) { return objects.find(object_of_part[part]); };
  std::ranges::stable_sort(order, {}, solid_of);
  if (!std::ranges::is_sorted(order)) reorder_parts(mesh, order);

  bool loses_a_name = false;
  for (std::size_t k = 1; k < order.size(); ++k) {
    Part& part = mesh.parts[k];
    part.starts_object = solid_of(order[k]) != solid_of(order[k - 1]);
    if (part.starts_object) continue;
    loses_a_name = loses_a_name || (!part.object.empty() && part.object != mesh.parts[k - 1].object);
    part.object = mesh.parts[k - 1].object;
  }
  return loses_a_name;
}

}  // namespace meshweld
