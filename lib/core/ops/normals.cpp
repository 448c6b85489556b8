#include "ops/normals.hpp"

#include <map>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "mesh/append.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/attributes.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/floats.hpp"
#include "mesh/joined.hpp"
#include "mesh/parts.hpp"
#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/weld.hpp"
#include "platform/call.hpp"

namespace meshweld {
namespace {

// ---- Tangents and morph targets, which follow the normals ----

/// A smaller change to a unit vector is not made. So sparse targets stay sparse, and right tangents keep their bits.
constexpr double least_change = 1e-5;

Column* find_vectors(Mesh& mesh, const ColumnKey& key) {
  Column* column = find_column(mesh.attributes, key);
  return column != nullptr && !column->is_list() && column->components >= 3 ? column : nullptr;
}

void set_vector(Column& floats, u64 row, const Point3& vector) {
  store(floats.data.data() + row * floats.components * sizeof(float), vec3_cast<float>(vector));
}

/// The nearest unit vector at right angles to a unit normal.
Point3 upright(const Point3& tangent, const Point3& normal) {
  const auto without_normal = [&](const Point3& v) { return unit_or_zero(v - normal * dot(v, normal)); };
  const Point3 unit = unit_or_zero(tangent);
  if (length(cross(unit, normal)) > least_change) return without_normal(unit);
  return without_normal(std::abs(normal.x) < 0.5 ? Point3{1, 0, 0} : Point3{0, 1, 0});
}

/// Adds to a row what it lacks of its aim.
void correct(Column& floats, u64 row, const Point3& lack) {
  if (length(lack) > least_change) set_vector(floats, row, vector_in(floats, row) + lack);
}

constexpr const char* tangents_before_merge = "tangents before the merge";

/// A vertex that has taken the place of others gets the mean of the tangents that its corners had.
void average_tangents(Mesh& mesh, Column& tangents) {
  const std::optional<CornerColumn> old = take_corner_attribute(mesh.faces, tangents_before_merge, 3, 3);
  if (!old) return;
  std::vector<Point3> sums(mesh.vertex_count(), Point3{});
  for (u64 corner = 0; corner < mesh.faces.indices.size(); ++corner)
    sums[mesh.faces.indices[corner]] += unit_or_zero(vector_in(old->values, old->row(corner)));
  parallel_for(sums.size(), [&](u64 v) {
    const Point3 own = unit_or_zero(vector_in(tangents, v));
    if (sums[v] != Point3{} && length(unit_or_zero(sums[v]) - own) > least_change)
      set_vector(tangents, v, unit_or_zero(sums[v]));
  });
}

void straighten_tangents(Mesh& mesh) {
  Column* tangents = find_vectors(mesh, Usage::tangent);
  if (tangents == nullptr) return;
  *tangents = as_floats(*tangents);
  average_tangents(mesh, *tangents);
  const Column& normals = *find_vectors(mesh, Usage::normal);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    const Point3 tangent = vector_in(*tangents, v);
    correct(*tangents, v, upright(tangent, vector_in(normals, v)) - tangent);
  });
}

/// What stands before the attribute in the names of each target's columns.
std::set<std::string> morph_targets(const std::vector<Mesh*>& meshes) {
  std::set<std::string> prefixes;
  for (const Mesh* mesh : meshes) {
    for (const Column& column : mesh->attributes) {
      if (morphs(column, "position") || morphs(column, "normal") || morphs(column, "tangent"))
        prefixes.insert(morph_target_of(column));
    }
  }
  return prefixes;
}

/// All the meshes as one, with the vertices of each fan in one cluster.
class RestShape {
 public:
  RestShape(const std::vector<Mesh*>& meshes, Execution execution) : meshes_(meshes), execution_(std::move(execution)) {
    std::vector<Mesh> copies;
    for (Mesh* mesh : meshes) {
      copies.push_back(bare_faces(*mesh));
      copies.back().attributes.push_back(make_column("normal", find_vectors(*mesh, Usage::normal)->view()));
    }
    whole_ = append_meshes(std::move(copies));
    fans_ = weld({whole_.positions.view(), {{whole_.attributes.front().view()}}}, {.execution = execution_}).remap;
  }

  /// For the vertices of all the meshes.
  [[nodiscard]] Column normals_of_target(const std::string& prefix) const {
    Column moved = reshape(whole_.positions, Scalar::float64, 3);
    auto* points = reinterpret_cast<Point3*>(moved.data.data());
    for (Mesh* mesh : meshes_) {
      if (const Column* offsets = find_vectors(*mesh, prefix + "position"))
        parallel_for(mesh->vertex_count(), [&](u64 v) { points[v] += vector_in(*offsets, v); });
      points += mesh->vertex_count();
    }
    const VertexNormals found =
        find_normals(moved.view(), whole_.faces.view(), {.angle = 180, .clusters = fans_, .execution = execution_});
    return make_column("normal", view_of(found.normals.data(), whole_.vertex_count(), 3));
  }

 private:
  const std::vector<Mesh*>& meshes_;
  Execution execution_;
  Mesh whole_;
  Array<u32> fans_;
};

/// The mesh's vertices start at row `first` of the target's normals.
void store_target_normals(Mesh& mesh, const std::string& prefix, const Column& normals, u64 first) {
  const std::string name = prefix + "normal";
  if (find_column(mesh.attributes, name) == nullptr) {
    if (find_vectors(mesh, prefix + "position") == nullptr) return;
    mesh.attributes.push_back({.name = name, .components = 3, .usage = Usage::morph_offset});
  }
  Column& offsets = *find_column(mesh.attributes, name);
  offsets = column_like(offsets, Scalar::float32, 3, mesh.vertex_count());
  const Column& at_rest = *find_vectors(mesh, Usage::normal);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    set_vector(offsets, v, {});
    correct(offsets, v, vector_in(normals, first + v) - vector_in(at_rest, v));
  });
}

void straighten_target_tangents(Mesh& mesh, const std::string& prefix, const Column& normals, u64 first) {
  const Column* at_rest = find_vectors(mesh, Usage::tangent);
  Column* offsets = find_vectors(mesh, prefix + "tangent");
  if (at_rest == nullptr || offsets == nullptr) return;
  *offsets = as_floats(*offsets);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    const Point3 tangent = vector_in(*at_rest, v) + vector_in(*offsets, v);
    correct(*offsets, v, upright(tangent, vector_in(normals, first + v)) - tangent);
  });
}

/// For meshes of one surface that have just got new normals on their vertices. Each tangent is set at right angles to
/// its normal, by Gram-Schmidt. Each morph target gets the normals of its own shape, with the creases of the shape at
/// rest.
void follow_normals(const std::vector<Mesh*>& meshes, const Execution& execution) {
  for (Mesh* mesh : meshes) straighten_tangents(*mesh);
  const std::set<std::string> targets = morph_targets(meshes);
  if (targets.empty()) return;
  const RestShape rest(meshes, execution);
  for (const std::string& prefix : targets) {
    const Column normals = rest.normals_of_target(prefix);
    u64 first = 0;
    for (Mesh* mesh : meshes) {
      store_target_normals(*mesh, prefix, normals, first);
      straighten_target_tangents(*mesh, prefix, normals, first);
      first += mesh->vertex_count();
    }
  }
}

// ---- Normals ----

bool has_group(const Part& part) { return !is_one_of(part.smoothing, {"", "0", "off"}); }

/// For each face, its smoothing group, with 0 for none. Empty if no face has one: exporters write "s off" unasked.
Array<u32> smoothing_groups(const Mesh& mesh) {
  if (!has_smoothing_groups(mesh)) return {};
  Array<u32> groups(mesh.faces.size(), 0);
  std::map<std::string_view, u32> numbers;
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    if (!has_group(mesh.parts[p])) continue;
    const u32 number = numbers.try_emplace(mesh.parts[p].smoothing, static_cast<u32>(numbers.size() + 1)).first->second;
    const Range faces = elements_of_part(mesh, p);
    std::fill(groups.data() + faces.begin, groups.data() + faces.end, number);
  }
  return groups;
}

void drop_from(Elements& elements) {
  const ColumnKey normal(Usage::normal);
  std::erase_if(elements.attributes, [&](const Column& column) { return normal.matches(column); });
  std::erase_if(elements.corner_attributes, [&](const CornerColumn& column) { return normal.matches(column); });
}

/// A morph target cannot be empty, so one that does not move the positions gets offsets of zero for them.
void give_targets_positions(Mesh& mesh) {
  for (std::size_t a = 0; a < mesh.attributes.size(); ++a) {
    const Column& column = mesh.attributes[a];
    if (!morphs(column, "normal") && !morphs(column, "tangent")) continue;
    const std::string name = morph_target_of(column) + "position";
    if (find_column(mesh.attributes, name) != nullptr) continue;
    Array<std::byte> zeros(3 * sizeof(float) * mesh.vertex_count(), std::byte{0});
    mesh.attributes.push_back({.name = name, .components = 3, .data = std::move(zeros), .usage = Usage::morph_offset});
  }
}

/// A column that was there keeps its place and its names.
void store_on_vertices(Mesh& mesh, Column normals) {
  Column* old = find_column(mesh.attributes, Usage::normal);
  if (old == nullptr) return mesh.attributes.push_back(std::move(normals));
  normals.name = old->name;
  normals.usage = old->usage;
  if (old->component_names.size() == 3) normals.component_names = old->component_names;
  std::ranges::stable_sort(normals.component_names, {}, [](const std::string& name) { return meaning_of(name).place; });
  *old = std::move(normals);
}

void copy_vertices(Mesh& mesh, const Array<u32>& sources) {
  mesh.positions = take_rows(mesh.positions, sources);
  for (Column& column : mesh.attributes) column = take_rows(column, sources);
}

/// New normals for several meshes, and each one's share of them.
class JointNormals {
 public:
  JointNormals(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options)
      : meshes_(meshes), joined_({meshes.begin(), meshes.end()}), execution_(without_handler(options.weld.execution)) {
    const Mesh& whole = joined_.whole();
    const auto can_make_seams = [&](const Column& column) { return !is_replaced(column, whole, options.normals); };
    const bool has_seams = meshes.size() > 1 || std::ranges::any_of(whole.attributes, can_make_seams);
    const Array<u32> clusters =
        has_seams ? weld({whole.positions.view()}, {.execution = execution_}).remap : Array<u32>();
    const Array<u32> groups = smoothing_groups(whole);
    found_ =
        find_normals(whole.positions.view(), whole.faces.view(), {options.normals.angle, clusters, groups, execution_});
  }

  [[nodiscard]] u64 copies() const { return found_.sources.size() - joined_.start(meshes_.size()).vertex; }

  /// For a single mesh.
  void store_on_corners() && {
    Mesh& mesh = *meshes_.front();
    take_attribute(mesh.attributes, Usage::normal, 1, no_index);
    mesh.faces.corner_attributes.push_back({make_column("normal", normals()), std::move(found_.indices)});
    merge_corner_values(mesh);
  }

  void split_and_store() && {
    Column all = make_column("normal", normals());
    u64 next_copy = joined_.start(meshes_.size()).vertex;
    if (meshes_.size() == 1) {
      Mesh& mesh = *meshes_.front();
      if (copies() != 0) copy_vertices(mesh, found_.sources);
      mesh.faces.indices = std::move(found_.indices);
      store_on_vertices(mesh, std::move(all));
    } else {
      for (std::size_t m = 0; m < meshes_.size(); ++m)
        store_on_vertices(*meshes_[m], take_rows(all, split(m, next_copy)));
    }
    follow_normals(meshes_, execution_);
  }

 private:
  [[nodiscard]] View normals() const { return view_of(found_.normals.data(), found_.sources.size(), 3); }

  /// Gives a mesh its copies, which follow those of the mesh before. Returns the joint numbers of its vertices.
  Array<u32> split(std::size_t number, u64& next_copy) {
    Mesh& mesh = *meshes_[number];
    const JoinedMeshes::Start start = joined_.start(number);
    const u64 own = mesh.vertex_count();
    const u64 first_copy = next_copy;
    while (next_copy < found_.sources.size() && found_.sources[next_copy] < start.vertex + own) ++next_copy;
    Array<u32> joint(own + next_copy - first_copy);
    parallel_for(joint.size(),
                 [&](u64 v) { joint[v] = static_cast<u32>(v < own ? start.vertex + v : first_copy + v - own); });
    if (next_copy == first_copy) return joint;

    Array<u32> sources(joint.size());
    parallel_for(joint.size(), [&](u64 v) { sources[v] = static_cast<u32>(found_.sources[joint[v]] - start.vertex); });
    copy_vertices(mesh, sources);
    parallel_for(mesh.faces.indices.size(), [&](u64 corner) {
      const u64 vertex = found_.indices[start.corner + corner];
      if (vertex >= first_copy) mesh.faces.indices[corner] = static_cast<u32>(own + vertex - first_copy);
    });
    return joint;
  }

  const std::vector<Mesh*>& meshes_;
  JoinedMeshes joined_;
  Execution execution_;
  VertexNormals found_;
};

}  // namespace

void drop_normals(Mesh& mesh) {
  give_targets_positions(mesh);
  std::erase_if(mesh.attributes, [&](const Column& column) { return is_replaced(column, mesh, Normals::drop()); });
  for (const ElementKind& kind : element_kinds) drop_from(mesh.*kind.elements);
}

u64 set_normals(std::vector<Mesh*> meshes, const MeshWeldOptions& options) {
  if (options.normals.kind == Normals::Kind::drop) {
    for (Mesh* mesh : meshes) drop_normals(*mesh);
  }
  for (Mesh* mesh : meshes) {
    const bool keeps_tangents = mesh->faces.size() != 0 && !(options.normals.on_corners && meshes.size() == 1);
    if (!keeps_tangents) take_corner_attribute(mesh->faces, tangents_before_merge, 3, 3);
  }
  std::erase_if(meshes, [](const Mesh* mesh) { return mesh->faces.size() == 0; });
  if (options.normals.kind != Normals::Kind::compute || meshes.empty()) return 0;

  JointNormals normals(meshes, options);
  for (Mesh* mesh : meshes) drop_from(mesh->faces);
  if (options.normals.on_corners && meshes.size() == 1) {
    std::move(normals).store_on_corners();
    return 0;
  }
  const u64 copies = normals.copies();
  std::move(normals).split_and_store();
  return copies;
}

void copy_tangents_to_corners(Mesh& mesh) {
  const Column* tangents = find_vectors(mesh, Usage::tangent);
  if (tangents == nullptr || mesh.faces.size() == 0) return;
  Column directions{tangents_before_merge, Scalar::float32, 3, reshape(*tangents, Scalar::float32, 3).data};
  mesh.faces.corner_attributes.push_back({std::move(directions), mesh.faces.indices});
}

bool has_smoothing_groups(const Mesh& mesh) { return std::ranges::any_of(mesh.parts, has_group); }

void add_missing_normals(Mesh& mesh, ZeroNormals zeros) {
  const CornerValues stored(mesh, Usage::normal);
  constexpr Point3 absent{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  const std::vector<u32> missing = parallel_select(mesh.faces.indices.size(), [&](u32 corner) {
    const Point3 normal = stored.at(corner, absent);
    return normal == absent || (zeros == ZeroNormals::are_missing && normal == Point3{});
  });
  if (missing.empty() || (missing.size() == mesh.faces.indices.size() && !has_smoothing_groups(mesh))) return;

  const Array<u32> groups = smoothing_groups(mesh);
  const Array<u32> clusters =
      groups.empty() ? Array<u32>() : weld({mesh.positions.view()}, {.execution = on_this_cpu()}).remap;
  const VertexNormals found = find_normals(mesh.positions.view(), mesh.faces.view(),
                                           {groups.empty() ? 0.0 : 180.0, clusters, groups, on_this_cpu()});

  const u64 corners = mesh.faces.indices.size();
  CornerColumn all = take_corner_attribute(mesh.faces, Usage::normal, 3, 3)
                         .value_or(CornerColumn{{.name = "normal", .components = 3}, Array<u32>(corners, no_index)});
  if (all.indices.empty()) all.indices = counting(corners);
  if (all.values.type < Scalar::float32) all.values = as_floats(all.values);
  Array<u32> rows;
  const u64 first_row = all.values.rows();
  for (const u32 corner : missing) {
    all.indices[corner] = static_cast<u32>(first_row + rows.size());
    rows.push_back(found.indices[corner]);
  }
  const Column computed = make_column("normal", view_of(found.normals.data(), found.sources.size(), 3));
  const Column added = reshape_items(take_rows(computed, rows), all.values.type);
  all.values.data.insert(all.values.data.end(), added.data.begin(), added.data.end());
  mesh.faces.corner_attributes.push_back(std::move(all));
  merge_corner_values(mesh);
}

bool has_gentle_edges(const Mesh& mesh) {
  constexpr double visible_turn = 0.01;
  const Array<u32> clusters = weld({mesh.positions.view()}, {.execution = on_this_cpu()}).remap;
  const FaceView faces = mesh.faces.view();
  const Positions positions(mesh.positions.view());
  const VertexNormals smooth =
      find_normals(mesh.positions.view(), faces, {.clusters = clusters, .execution = on_this_cpu()});
  const auto looks_curved = [&](u64 face) {
    const Point3 flat = unit_or_zero(face_normal(positions, faces[face]));
    for (u64 corner = faces.start(face); corner < faces.start(face + 1) && flat != Point3{}; ++corner) {
      const auto normal = load<Vec3<float>>(&smooth.normals[3 * u64{smooth.indices[corner]}]);
      if (length(vec3_cast<double>(normal) - flat) > visible_turn) return true;
    }
    return false;
  };
  return parallel_find(faces.size(), looks_curved) != faces.size();
}

bool is_flat_shaded(const Mesh& mesh) {
  constexpr u64 sampled_faces = 1000;
  constexpr double least_flat_share = 0.95;
  constexpr double same_direction = 1e-3;
  const CornerValues normals(mesh, Usage::normal);
  if (normals.empty()) return false;
  const FaceView faces = mesh.faces.view();
  const auto differ = [&](u64 a, u64 b) {
    return length(unit_or_zero(normals.at(a)) - unit_or_zero(normals.at(b))) > same_direction;
  };
  u64 sampled = 0;
  u64 flat = 0;
  bool is_one_plane = true;
  for (u64 face = 0; face < faces.size(); face += 1 + faces.size() / sampled_faces) {
    bool is_flat = true;
    for (u64 corner = faces.start(face); corner < faces.start(face + 1); ++corner) {
      is_flat = is_flat && !differ(corner, faces.start(face));
      is_one_plane = is_one_plane && !differ(corner, 0);
    }
    ++sampled;
    flat += is_flat ? 1 : 0;
  }
  return !is_one_plane && static_cast<double>(flat) >= least_flat_share * static_cast<double>(sampled);
}

}  // namespace meshweld
