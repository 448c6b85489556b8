#include "formats/ply/fit.hpp"

#include <map>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/ply/textures.hpp"
#include "mesh/consensus.hpp"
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
  if (legend.size() == 1 && !legend[0].empty()) mesh.comments.push_back(message("{} {}", noun, legend[0]));
  if (legend.size() < 2) return;
  for (std::size_t n = 0; n < legend.size(); ++n) mesh.comments.push_back(message("{} {} {}", noun, n, legend[n]));
  Column column = new_column(noun + "_index", Scalar::int32, 1, mesh.faces.size());
  int* out = column.values<int>().data();
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range range = elements_of_part(mesh, p);
    std::fill(out + range.begin, out + range.end, numbers[mesh.parts[p].*name]);
  }
  mesh.faces.attributes.push_back(std::move(column));
}

/// What `Precision::float32` asks of attributes: the types that every reader shows.
void narrow_colours_and_uvs(std::vector<Column>& columns, const Target& target) {
  if (Column* uvs = find_column(columns, Usage::uv); uvs != nullptr && uvs->type == Scalar::float64)
    *uvs = as_floats(*uvs);
  const Column* own = find_column(columns, Usage::color);
  if (own == nullptr || own->type < Scalar::float32) return;
  const std::optional<Column> colours = take_colours(columns);
  if (!colours) return;
  if (colours_as_bytes(*colours).type != Scalar::uint8) target.report_loss("the colours were rounded to bytes");
  columns.push_back(round_to_bytes(*colours));
}

void narrow_attributes(Mesh& mesh, const Target& target) {
  narrow_colours_and_uvs(mesh.attributes, target);
  narrow_colours_and_uvs(mesh.faces.attributes, target);
  if (Column* uvs = find_column(mesh.faces.attributes, "texcoord"); uvs != nullptr && uvs->type == Scalar::float64)
    *uvs = as_floats(*uvs);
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
  // MeshLab applies a face's texture number only to a `texcoord` list.
  const bool numbered = foreign && find_column(mesh.faces.attributes, texture_number_name) != nullptr;
  if (auto uvs = numbered ? take_attribute(mesh.attributes, Usage::uv, 2, 3) : std::nullopt) {
    std::optional<CornerColumn> own = take_corner_attribute(mesh.faces, Usage::uv, 2, 3);
    mesh.faces.corner_attributes.push_back(overlay(std::move(own), std::move(*uvs), mesh.faces.indices));
  }
  if (CornerColumn* uvs = find_column(mesh.faces.corner_attributes, Usage::uv); uvs != nullptr && foreign) {
    if (!numbered && target.window == nullptr && follows_vertices(mesh, *uvs)) {
      for_vertices.push_back(Usage::uv);
    } else if (uvs->values.components > 2) {
      const Stream stream = stream_of(uvs->values.view());
      const auto has_third = [&](u64 r) { return stream.number(r, 2) != 0; };
      if (!holds_throughout(parallel_find(uvs->values.rows(), has_third) == uvs->values.rows()))
        target.lose("the third part of corner uv");
      uvs->values = reshape(uvs->values, uvs->values.type, 2);
    }
  }
  if (target.window == nullptr) {
    move_to_vertices(mesh, for_vertices, target);
  } else {
    for (Column& column : target.window->split_values) mesh.attributes.push_back(std::move(column));
  }
  for (CornerColumn& column : mesh.faces.corner_attributes)
    mesh.faces.attributes.push_back(as_face_list(mesh.faces, std::move(column)));
  mesh.faces.corner_attributes.clear();
  for (const CornerColumn& column : mesh.lines.corner_attributes) target.lose(message("line {}", column.values.name));
  for (const CornerColumn& column : mesh.points.corner_attributes) target.lose(message("point {}", column.values.name));
}

}  // namespace

void fit_to_ply(Mesh& mesh, const PlyHeader& earlier, Target& target, bool text) {
  const Origin& origin = origin_of(mesh);
  const bool foreign = !comes_from(mesh, ply_codec.traits);
  if (!mesh.tables.empty()) report_stale_numbers(mesh, target, "properties");
  make_portable(mesh);
  if (foreign && !comes_from(mesh, no_format)) {
    if (const auto colours = take_colours(mesh.attributes)) mesh.attributes.push_back(colours_as_bytes(*colours));
  }
  if (foreign && origin.text) {
    for (CornerColumn& column : mesh.faces.corner_attributes) {
      if (target.window == nullptr) narrow_if_lossless(column.values);  // A window lacks the values that none uses.
    }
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

  place_textures(mesh, target);
  place_corner_values(mesh, target, foreign);
  if (target.options.precision == Precision::float32) narrow_attributes(mesh, target);
  split_lines(mesh);
  if (mesh.points.size() != 0 && mesh.faces.size() + mesh.lines.size() != 0)
    target.lose("points (their vertices stay)");
  number_names(mesh, "object", &Part::object);
  number_names(mesh, "group", &Part::group);
  number_names(mesh, "material", &Part::material);
  if (mesh.faces.size() == 0) lose_names(mesh, target, {&Part::object, &Part::group, &Part::material});
  lose_names(mesh, target, {&Part::smoothing});
}

}  // namespace meshweld::io
