#include "compare/levelling.hpp"

#include <map>

#include "base/text.hpp"
#include "mesh/attributes.hpp"
#include "mesh/colour_space.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "ops/normals.hpp"
#include "system/digest.hpp"

namespace meshweld::comparing {
namespace {

const FormatTraits& format_of(const Mesh& mesh) { return origin_of(mesh).format; }

void level_polygons(Mesh& mesh, const Mesh& other, std::vector<std::string>& notes) {
  const FaceView faces = mesh.faces.view();
  if (format_of(other).polygons ||
      parallel_find(faces.size(), [&](u64 f) { return faces[f].size() != 3; }) == faces.size())
    return;
  cut_polygons(mesh);
  notes.emplace_back("one format has only triangles, so the other's polygons were cut as meshweld cuts them");
}

/// A conversion spells out the normals that a viewer would give.
void level_normals(Mesh& mesh, const Mesh& other) {
  if (comes_from(other, format_of(mesh)) || CornerValues(other, Usage::normal).empty()) return;
  const bool zeros_are_missing = origin_of(mesh).has_blank_normals || format_of(other).normalises;
  add_missing_normals(mesh, zeros_are_missing ? ZeroNormals::are_missing : ZeroNormals::are_values);
}

/// A face's stored normal repeats its winding, in digits that differ from program to program.
void level_facets(Mesh& mesh, const Mesh& other) {
  if (!comes_from(other, format_of(mesh))) make_portable(mesh);
  if (!format_of(mesh).face_normals) return;
  if (format_of(other).face_normals || find_column(other.faces.attributes, Usage::normal) == nullptr)
    take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
}

/// Materials count as a face attribute, if both formats can name them. PLY numbers a mesh's names instead.
void level_names(Mesh& mesh, const Mesh& other) {
  if (format_of(mesh).numbered_names && !format_of(other).numbered_names) {
    std::erase_if(mesh.faces.attributes, [&](const Column& column) {
      return is_one_of(column.name, {"object_index", "group_index", "material_index", "texnumber"}) &&
             find_column(other.faces.attributes, column.name) == nullptr;
    });
  }
  const auto names_one = [](const Mesh& m) {
    return std::ranges::any_of(m.parts, [](const Part& p) { return !p.material.empty(); });
  };
  if (!format_of(mesh).material_names || !format_of(other).material_names || !(names_one(mesh) || names_one(other)))
    return;
  Column column = new_column("material", Scalar::uint64, 1, mesh.faces.size());
  const auto hashes = column.values<u64>();
  std::ranges::fill(hashes, digest_of("").low);
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range range = elements_of_part(mesh, p);
    std::ranges::fill(hashes.subspan(range.begin, range.end - range.begin), digest_of(mesh.parts[p].material).low);
  }
  mesh.faces.attributes.insert(mesh.faces.attributes.begin(), std::move(column));
}

/// PLY gives a column that it does not know a property for each component: NAME_0, NAME_1 and so on.
void regroup(std::vector<Column>& columns, const std::vector<Column>& models) {
  for (const Column& model : models) {
    if (model.components < 2 || find_column(columns, model.name) != nullptr) continue;
    std::vector<std::string> names;
    for (u32 c = 0; c < model.components; ++c)
      names.push_back(model.component_names.empty() ? message("{}_{}", model.name, c)
                                                    : plain_name(model.component_names[c]));
    const auto fits = [&](const std::string& name) {
      const Column* piece = find_column(columns, name);
      return piece != nullptr && !piece->is_list() && piece->components == 1 && std::ranges::count(names, name) == 1;
    };
    if (!std::ranges::all_of(names, fits)) continue;
    Column whole = new_column(model.name, Scalar::float64, model.components, find_column(columns, names[0])->rows());
    for (u32 c = 0; c < model.components; ++c) {
      const Column piece = reshape_items(*take_attribute(columns, names[c], 1, 1), Scalar::float64);
      for (u64 row = 0; row < piece.rows(); ++row)
        whole.values<double>()[row * model.components + c] = piece.values<double>()[row];
    }
    columns.push_back(std::move(whole));
  }
}

/// And it holds such a corner attribute as the face list corner_NAME.
void lists_to_corners(Elements& faces, const Elements& other) {
  for (const CornerColumn& model : other.corner_attributes) {
    Column* list = find_column(faces.attributes, "corner_" + model.values.name);
    const u32 width = model.values.components;
    const auto misfit = [&](u64 f) { return list->offsets[f] != width * faces.view().start(f); };
    if (list == nullptr || !list->is_list() || parallel_find(faces.size() + 1, misfit) != faces.size() + 1) continue;
    faces.corner_attributes.push_back({{model.values.name, list->type, width, std::move(list->data)}});
    faces.attributes.erase(faces.attributes.begin() + (list - faces.attributes.data()));
  }
}

/// glTF has no values on faces, and gives them to the corners.
void faces_to_corners(Mesh& mesh, const Mesh& other) {
  const auto at_corners = [](const Mesh& m, const std::string& name) {
    return find_column(m.attributes, name) != nullptr || find_column(m.faces.corner_attributes, name) != nullptr;
  };
  Elements& faces = mesh.faces;
  std::erase_if(faces.attributes, [&](const Column& column) {
    if (column.is_list() || at_corners(mesh, column.name) || !at_corners(other, column.name) ||
        find_column(other.faces.attributes, column.name) != nullptr)
      return false;
    Array<u32> rows(faces.indices.size());
    parallel_for(faces.size(), [&](u64 f) {
      std::fill_n(rows.data() + faces.view().start(f), faces.view()[f].size(), static_cast<u32>(f));
    });
    faces.corner_attributes.push_back({column, std::move(rows)});
    return true;
  });
}

/// Cuts polylines into segments, and gives a mesh without faces or lines a point for each vertex.
void spell_out_lines_and_points(Mesh& mesh) {
  split_lines(mesh);
  const bool cloud = mesh.faces.size() + mesh.lines.size() == 0;
  mesh.points = {cloud ? counting(mesh.vertex_count()) : std::move(mesh.points.indices), {}, 1};
}

/// Names that would become one stay as they are, and one that is repeated gets a number.
void use_plain_names(std::vector<Column>& columns) {
  for (Column& column : columns) {
    if (const std::string_view name = customary_name(column.usage); !name.empty()) column.name = name;
  }
  std::map<std::string, int> uses;
  std::map<std::string, int> repeats;
  for (const Column& column : columns) ++uses[plain_name(column.name)];
  for (Column& column : columns) {
    const int repeat = ++repeats[column.name];
    if (uses[plain_name(column.name)] == 1) column.name = plain_name(column.name);
    if (repeat > 1) column.name += message("#{}", repeat);
  }
}

void use_plain_names(Mesh& mesh) {
  use_plain_names(mesh.attributes);
  for (Elements* elements : {&mesh.faces, &mesh.lines}) {
    use_plain_names(elements->attributes);
    for (CornerColumn& column : elements->corner_attributes) column.values.name = plain_name(column.values.name);
  }
}

}  // namespace

std::string plain_name(std::string_view name) {
  if (is_one_of(name, {"colour", "color_0"})) return "color";
  if (same_word(name, "texcoord_0")) return "uv";
  return lower(name.substr(name.size() > 1 && name[0] == '_' ? 1 : 0));
}

Rounding level_formats(MeshPair& meshes, std::vector<std::string>& notes) {
  const auto on_both = [&](const auto& step) {
    step(meshes[0], meshes[1]);
    step(meshes[1], meshes[0]);
  };
  on_both([&](Mesh& mesh, const Mesh& other) {
    use_plain_names(mesh);
    level_normals(mesh, other);
    level_polygons(mesh, other, notes);
    if (format_of(other).colours == ColourSpace::srgb) convert_colours(mesh, ColourSpace::srgb);
  });
  on_both([&](Mesh& mesh, const Mesh& other) {
    level_facets(mesh, other);
    level_names(mesh, other);
    regroup(mesh.attributes, other.attributes);
    regroup(mesh.faces.attributes, other.faces.attributes);
    lists_to_corners(mesh.faces, other.faces);
    spell_out_lines_and_points(mesh);
  });
  on_both(faces_to_corners);
  return level_precision(meshes, notes);
}

}  // namespace meshweld::comparing
