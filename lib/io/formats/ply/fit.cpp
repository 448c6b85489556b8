#include <map>

#include "file/companions.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/ply/layout.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "scene/materials.hpp"
#include "scene/textures.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

// ---- Names and textures ----

/// Adds a face attribute.
void add_numbers_of_parts(MeshRows& rows, const std::string& name, const std::vector<int>& number_of_part) {
  rows.edit(Rows::faces, [&](Mesh& block) {
    Column column = new_column(name, Scalar::int32, 1, block.faces.size());
    for (std::size_t p = 0; p < block.parts.size(); ++p) {
      const Range faces = elements_of_part(block, p);
      std::ranges::fill(column.values<int>().subspan(faces.begin, faces.size()), number_of_part[p]);
    }
    block.faces.attributes.push_back(std::move(column));
  });
}

/// Names become comments such as "material 1 iron", and where there are several, a face property that numbers them.
void number_names(MeshRows& rows, const std::string& noun, std::string Part::*name) {
  Mesh& mesh = rows.outline();
  std::map<std::string, int> numbers;
  std::vector<std::string> legend;
  std::vector<int> number_of_part(mesh.parts.size(), 0);
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    if (rows.faces_of_part(p).size() == 0) continue;
    const auto [entry, is_new] = numbers.emplace(mesh.parts[p].*name, static_cast<int>(legend.size()));
    if (is_new) legend.push_back(entry->first);
    number_of_part[p] = entry->second;
  }
  if (legend.size() == 1 && !legend[0].empty()) mesh.comments.push_back(message("{} {}", noun, legend[0]));
  if (legend.size() < 2) return;
  for (std::size_t n = 0; n < legend.size(); ++n) mesh.comments.push_back(message("{} {} {}", noun, n, legend[n]));
  add_numbers_of_parts(rows, noun + "_index", number_of_part);
}

/// Keeps the comments true from the new folder.
void move_texture_comments(Mesh& mesh, TextureFiles& files, const Target& target) {
  if (target.folder.empty() || same_file(origin_of(mesh).folder, target.folder)) return;
  for (std::string& comment : mesh.comments) {
    const std::string_view name = texture_in_comment(comment);
    if (name.empty()) continue;
    const fs::path file = files.references().search(name);
    const bool holds_anywhere = file.is_absolute() && file == name;
    if (files.references().check(file) != Reference::missing &&
        (!holds_anywhere || copies(target, files.references(), file)))
      comment = texture_comment(files.place({file, {}}));
  }
}

/// Numbers the colour maps of the materials that are asked for.
class TextureList {
 public:
  TextureList(const Mesh& mesh, TextureFiles& files, Target& target)
      : files_(files), piped_(target.folder.empty()), home_(origin_of(mesh).folder) {
    Target quiet = target;  // The loss of the definitions covers whatever reading them would lose.
    materials_ = materials_of(mesh, quiet);
    for (const Material& material : materials_) map_of_material_.try_emplace(material.name, &material.colour_map);
  }

  int number_of(const std::string& material) {
    const auto [entry, is_new] = number_of_material_.try_emplace(material, no_texture);
    const auto map = map_of_material_.find(material);
    if (is_new && map != map_of_material_.end()) entry->second = add(*map->second);
    return entry->second;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  int add(const Texture& texture) {
    if (texture.empty() || (piped_ && !texture.bytes.empty())) return no_texture;
    const std::string name = piped_ ? path_from(home_, texture.path) : files_.place(texture);
    const auto [entry, is_new] = number_of_name_.try_emplace(name, static_cast<int>(names_.size()));
    if (is_new) names_.push_back(name);
    return entry->second;
  }

  TextureFiles& files_;
  bool piped_;  ///< A pipe has no folder, so files are named from the input's.
  fs::path home_;
  std::vector<Material> materials_;
  std::map<std::string_view, const Texture*> map_of_material_;
  std::map<std::string, int> number_of_material_;
  std::map<std::string, int> number_of_name_;
  std::vector<std::string> names_;
};

void list_colour_maps(MeshRows& rows, TextureFiles& files, Target& target) {
  target.lose("material definitions");
  Mesh& mesh = rows.outline();
  TextureList list(mesh, files, target);
  std::vector<int> number_of_part(mesh.parts.size(), 0);
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    if (rows.faces_of_part(p).size() != 0 || rows.face_count() == 0)
      number_of_part[p] = list.number_of(mesh.parts[p].material);
  }
  if (list.names().empty()) return;

  std::erase_if(mesh.comments, names_texture);  // An OBJ that was made from a PLY still has its comments.
  for (const std::string& name : list.names()) mesh.comments.push_back(texture_comment(name));
  if (find_column(mesh.faces.attributes, texture_number_name) != nullptr)
    rows.edit(Rows::faces, [](Mesh& block) { take_attribute(block.faces.attributes, texture_number_name, 1, 1); });
  if (rows.face_count() != 0 && std::ranges::any_of(number_of_part, [](int number) { return number != 0; }))
    add_numbers_of_parts(rows, texture_number_name, number_of_part);
}

/// Makes the comments name the mesh's textures from the target's folder, the colour maps of its materials among them.
void place_textures(MeshRows& rows, Target& target) {
  Mesh& mesh = rows.outline();
  const Origin& origin = origin_of(mesh);
  TextureFiles files(target, mesh);
  move_texture_comments(mesh, files, target);
  if (!mesh.material_libraries.empty() || !origin.materials.empty() || !origin.libraries.empty())
    list_colour_maps(rows, files, target);
}

// ---- Types ----

/// Turns doubles into floats in each column whose digits that keeps.
void narrow_where_lossless(MeshRows& rows, Rows which) {
  const auto is_double = [](const Column* column) { return column->type == Scalar::float64; };
  if (std::ranges::none_of(columns_of(rows.outline(), which), is_double)) return;
  const Facts narrows = rows.gather(which, [&](Mesh& block) {
    Facts facts;
    for (const Column* column : columns_of(block, which)) facts.push_back(narrows_without_loss(*column));
    return facts;
  });
  if (std::ranges::count(narrows, true) == 0) return;
  rows.edit(which, [&](Mesh& block) {
    const std::vector<Column*> columns = columns_of(block, which);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (narrows[k]) *columns[k] = as_floats(*columns[k]);
    }
  });
}

enum class ToBytes { if_exact, always };

/// Puts the colours last, from 0 to 1 or as bytes. Returns whether they are bytes in disguise, as none are.
bool fit_colours(MeshRows& rows, Rows which, ToBytes to_bytes) {
  if (find_column(attributes_of(rows.outline(), which), Usage::color) == nullptr) return true;
  const Facts of_colours = gather_colour_facts(rows, which);
  const bool are_bytes = rows.holds(which, [&](Mesh& block) {
    std::vector<Column> copy{*find_column(attributes_of(block, which), Usage::color)};
    const std::optional<Column> colours = take_colours(copy, of_colours);
    return !colours || are_bytes_in_disguise(*colours);
  });
  rows.edit(which, [&](Mesh& block) {
    std::vector<Column>& columns = attributes_of(block, which);
    std::optional<Column> colours = take_colours(columns, of_colours);
    if (colours)
      columns.push_back(are_bytes || to_bytes == ToBytes::always ? round_to_bytes(*colours) : std::move(*colours));
  });
  return are_bytes;
}

/// What `Precision::float32` asks of attributes: the types that every reader shows.
void narrow_colours_and_uvs(MeshRows& rows, Rows which, const Target& target) {
  const std::vector<Column>& columns = attributes_of(rows.outline(), which);
  const auto narrow_column = [&](const ColumnKey& key) {
    const Column* column = find_column(columns, key);
    if (column == nullptr || column->type != Scalar::float64) return;
    rows.edit(which, [&](Mesh& block) {
      Column& own = *find_column(attributes_of(block, which), key);
      own = as_floats(own);
    });
  };
  narrow_column(Usage::uv);
  if (which == Rows::faces) narrow_column("texcoord");
  const Column* colours = find_column(columns, Usage::color);
  if (colours != nullptr && colours->type >= Scalar::float32 && !fit_colours(rows, which, ToBytes::always))
    target.report_loss("the colours were rounded to bytes");
}

// ---- Corners ----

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

void drop_third_part_of_uvs(MeshRows& rows, Target& target) {
  const auto uvs_in = [](Mesh& block) -> Column& {
    return find_column(block.faces.corner_attributes, Usage::uv)->values;
  };
  const auto is_flat = [&](Mesh& block) {
    const Stream stream = stream_of(uvs_in(block).view());
    const u64 count = uvs_in(block).rows();
    return parallel_find(count, [&](u64 row) { return stream.number(row, 2) != 0; }) == count;
  };
  if (!rows.holds(Rows::corner_values, is_flat)) target.lose("the third part of corner uv");
  rows.edit(Rows::corner_values, [&](Mesh& block) { uvs_in(block) = reshape(uvs_in(block), uvs_in(block).type, 2); });
}

void move_uvs_to_corners(Mesh& mesh) {
  std::optional<Column> uvs = take_attribute(mesh.attributes, Usage::uv, 2, 3);
  if (!uvs) return;
  std::optional<CornerColumn> own = take_corner_attribute(mesh.faces, Usage::uv, 2, 3);
  mesh.faces.corner_attributes.push_back(overlay(std::move(own), std::move(*uvs), mesh.faces.indices));
}

void place_corner_values(MeshRows& rows, Target& target, bool foreign) {
  const Mesh& mesh = rows.outline();
  std::vector<Usage> for_vertices{Usage::normal};
  // MeshLab applies a face's texture number only to a `texcoord` list.
  const bool numbered = foreign && find_column(mesh.faces.attributes, texture_number_name) != nullptr;
  if (numbered && find_column(mesh.attributes, Usage::uv) != nullptr)
    move_uvs_to_corners(rows.whole("inputs with uv on vertices and others with it on corners"));
  if (const CornerColumn* uvs = find_column(mesh.faces.corner_attributes, Usage::uv); uvs != nullptr && foreign) {
    if (!numbered && rows.follows_vertices(Usage::uv)) {
      for_vertices.push_back(Usage::uv);
    } else if (uvs->values.components > 2) {
      drop_third_part_of_uvs(rows, target);
    }
  }
  rows.move_to_vertices(for_vertices, target);
  rows.move_to_faces(as_face_list);
  for (const CornerColumn& column : mesh.lines.corner_attributes) target.lose(message("line {}", column.values.name));
  for (const CornerColumn& column : mesh.points.corner_attributes) target.lose(message("point {}", column.values.name));
}

}  // namespace

void fit_to_ply(MeshRows& rows, const PlyHeader& earlier, Target& target, bool text) {
  Mesh& mesh = rows.outline();
  const bool foreign = !comes_from(mesh, ply_codec.traits);
  if (!mesh.tables.empty()) report_stale_numbers(mesh, target, "properties");
  if (origin_of(mesh).format.make_portable != nullptr) rows.edit(Rows::faces, make_portable);
  if (foreign && !comes_from(mesh, no_format)) fit_colours(rows, Rows::vertices, ToBytes::if_exact);
  if (foreign && origin_of(mesh).text) {
    for (const Rows which : {Rows::corner_values, Rows::vertices, Rows::faces}) narrow_where_lossless(rows, which);
  }
  // A PLY file that says "double" keeps it. Text keeps its header's types, whatever digits it holds.
  const auto is_double_x = [](const PlyProperty& p) {
    return same_word(p.name, "x") && p.type.scalar == Scalar::float64;
  };
  const bool said_double = std::ranges::any_of(
      earlier.elements, [&](const PlyElement& e) { return std::ranges::any_of(e.properties, is_double_x); });
  fit_precision(rows, target, said_double || text ? Storage::text : Storage::float_or_double);

  place_textures(rows, target);
  place_corner_values(rows, target, foreign);
  if (target.options.precision == Precision::float32) {
    for (const Rows which : {Rows::vertices, Rows::faces}) narrow_colours_and_uvs(rows, which, target);
  }
  split_lines(mesh);
  if (mesh.points.size() != 0 && rows.face_count() + mesh.lines.size() != 0)
    target.lose("points (their vertices stay)");
  number_names(rows, "object", &Part::object);
  number_names(rows, "group", &Part::group);
  number_names(rows, "material", &Part::material);
  if (rows.face_count() == 0) lose_names(mesh, target, {&Part::object, &Part::group, &Part::material});
  lose_names(mesh, target, {&Part::smoothing});
}

}  // namespace meshweld::io
