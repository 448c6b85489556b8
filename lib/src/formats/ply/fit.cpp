#include "formats/ply/fit.hpp"

#include <map>

#include "formats/companions.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/file/references.hpp"
#include "formats/obj/materials.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

/// Names become comments such as "material 1 iron", and where there are several, a face property that numbers them.
void number_names(Mesh& mesh, const std::string& noun, std::string Part::*name) {
  std::map<std::string, int> numbers;
  std::vector<std::string> legend;
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range range = elements_of_part(mesh, p);
    const std::string& text = mesh.parts[p].*name;
    if (range.begin != range.end && numbers.emplace(text, static_cast<int>(legend.size())).second)
      legend.push_back(text);
  }
  if (legend.size() == 1 && !legend[0].empty()) mesh.comments.push_back(noun + " " + legend[0]);
  if (legend.size() < 2) return;
  for (std::size_t n = 0; n < legend.size(); ++n)
    mesh.comments.push_back(noun + " " + std::to_string(n) + " " + legend[n]);
  Column column = new_column(noun + "_index", Scalar::int32, 1, mesh.faces.size());
  int* out = column.values<int>().data();
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range range = elements_of_part(mesh, p);
    std::fill(out + range.begin, out + range.end, numbers[mesh.parts[p].*name]);
  }
  mesh.faces.attributes.push_back(std::move(column));
}

/// Keeps `TextureFile` comments true from the new folder.
void move_texture_comments(Mesh& mesh, Target& target) {
  const Origin& origin = origin_of(mesh);
  const References references = references_of(mesh);
  for (std::string& comment : mesh.comments) {
    const std::string name(texture_in_comment(comment));
    if (name.empty() || target.folder.empty() ||
        (!target.options.copy_references && (same_file(origin.folder, target.folder) || name[0] == '/')))
      continue;
    const auto file = references.locate(name);
    if (references.check(file) != Reference::missing) comment = "TextureFile " + refer_to(target, references, file);
  }
}

/// PLY has no materials, but MeshLab and others read one texture from a comment.
void carry_texture(Mesh& mesh, Target& target) {
  if (mesh.material_libraries.empty() && origin_of(mesh).materials.empty() && origin_of(mesh).libraries.empty()) return;
  target.lose("material definitions");
  Target quiet = target;  // That covers whatever reading the materials would lose.
  std::vector<Material> materials = materials_of(mesh, quiet);
  std::erase_if(materials, [&](const Material& m) {
    return m.colour_map.empty() || std::ranges::find(mesh.parts, m.name, &Part::material) == mesh.parts.end();
  });
  if (materials.size() == 1 && !target.folder.empty()) {
    mesh.comments.push_back("TextureFile " + TextureFiles(target, mesh).place(materials[0].colour_map));
  }
}

/// A list for each face of its corners' values. A face none of whose corners has one gets an empty list.
Column as_face_list(const Elements& faces, CornerColumn column) {
  const FaceView view = faces.view();
  const u64 width = column.values.components;
  const auto corners = [&](u64 f) {
    for (u64 c = view.start(f); c < view.start(f + 1); ++c) {
      if (column.indices.empty() || column.indices[c] != no_index) return view[f].size();
    }
    return u64{0};
  };
  Column list{usage_of(column.values) == Usage::uv ? "texcoord" : "corner_" + column.values.name, column.values.type};
  list.offsets = offsets_from(view.size(), [&](u64 f) { return width * corners(f); });
  const u64 size = column.values.view().row_size();
  list.data.resize(list.offsets.back() / width * size, std::byte{0});
  parallel_for(view.size(), [&](u64 f) {
    for (u64 k = 0; k < corners(f); ++k) {
      const u64 row = column.row(view.start(f) + k);
      if (row < column.values.rows())
        std::memcpy(&list.data[(list.offsets[f] / width + k) * size], &column.values.data[row * size], size);
    }
  });
  return list;
}

void place_corner_values(Mesh& mesh, Target& target, bool foreign) {
  std::vector<Usage> for_vertices{Usage::normal};
  if (CornerColumn* uvs = find_column(mesh.faces.corner_attributes, Usage::uv); uvs != nullptr && foreign) {
    if (follows_vertices(mesh, *uvs)) {
      for_vertices.push_back(Usage::uv);
    } else if (uvs->values.components > 2) {
      const Stream stream = stream_of(uvs->values.view());
      if (parallel_find(uvs->values.rows(), [&](u64 r) { return stream.number(r, 2) != 0; }) != uvs->values.rows())
        target.lose("the third part of corner uv");
      uvs->values = reshape(uvs->values, uvs->values.type, 2);
    }
  }
  move_to_vertices(mesh, for_vertices, target);
  for (CornerColumn& column : mesh.faces.corner_attributes)
    mesh.faces.attributes.push_back(as_face_list(mesh.faces, std::move(column)));
  mesh.faces.corner_attributes.clear();
  for (const CornerColumn& column : mesh.lines.corner_attributes) target.lose("line " + column.values.name);
}

}  // namespace

void fit_to_ply(Mesh& mesh, const PlyHeader& earlier, Target& target, bool text) {
  const Origin& origin = origin_of(mesh);
  const bool foreign = !comes_from(mesh, ply_codec.traits);
  make_portable(mesh);
  if (foreign && !comes_from(mesh, no_format)) {
    if (const auto colours = take_colours(mesh.attributes)) mesh.attributes.push_back(colours_as_bytes(*colours));
  }
  if (foreign && origin.text) {
    for (CornerColumn& column : mesh.faces.corner_attributes) narrow_if_lossless(column.values);
    for (Column& column : mesh.attributes) narrow_if_lossless(column);
    for (Column& column : mesh.faces.attributes) narrow_if_lossless(column);
  }
  // A PLY file that says "double" keeps it. Text keeps its header's types, whatever digits it holds.
  const auto is_double_x = [](const PlyProperty& p) {
    return same_word(p.name, "x") && p.type.scalar == Scalar::float64;
  };
  const bool said_double = std::ranges::any_of(
      earlier.elements, [&](const PlyElement& e) { return std::ranges::any_of(e.properties, is_double_x); });
  fit_precision(mesh, target, said_double || text ? Storage::text : Storage::float_or_double);

  place_corner_values(mesh, target, foreign);
  split_lines(mesh);
  if (mesh.points.size() != 0 && mesh.faces.size() + mesh.lines.size() != 0)
    target.lose("points (their vertices stay)");
  move_texture_comments(mesh, target);
  carry_texture(mesh, target);
  number_names(mesh, "object", &Part::object);
  number_names(mesh, "group", &Part::group);
  number_names(mesh, "material", &Part::material);
  if (mesh.faces.size() == 0) lose_names(mesh, target, {&Part::object, &Part::group, &Part::material});
  lose_names(mesh, target, {&Part::smoothing});
}

}  // namespace meshweld::io
