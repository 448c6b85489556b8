#include "formats/ply/textures.hpp"

#include <map>

#include "formats/companions.hpp"
#include "formats/obj/materials.hpp"
#include "formats/obj/statements.hpp"
#include "formats/ply/ply.hpp"
#include "mesh/attributes.hpp"
#include "mesh/parts.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

constexpr int no_texture = -1;

/// What follows a part from one of its faces on. Its vertices, lines and points stay where they are.
Part rest_of_part(const Mesh& mesh, std::size_t part, u64 first_face) {
  const Part& whole = mesh.parts[part];
  Part rest{.object = whole.object, .group = whole.group, .smoothing = whole.smoothing};
  rest.first_vertex = vertices_of_part(mesh, part).end;
  for (const ElementKind& kind : element_kinds) rest.*kind.first = elements_of_part(mesh, part, kind).end;
  rest.first_face = first_face;
  return rest;
}

/// Keeps the comments true from the new folder.
void move_texture_comments(Mesh& mesh, TextureFiles& files, const Target& target) {
  if (target.folder.empty()) return;
  const bool copies = target.options.copy_references;
  if (!copies && same_file(origin_of(mesh).folder, target.folder)) return;
  for (std::string& comment : mesh.comments) {
    const std::string_view name = texture_in_comment(comment);
    if (name.empty()) continue;
    const fs::path file = files.references().search(name);
    const bool holds_anywhere = file.is_absolute() && file == name;
    if (files.references().check(file) != Reference::missing && (copies || !holds_anywhere))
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

void list_colour_maps(Mesh& mesh, TextureFiles& files, Target& target) {
  target.lose("material definitions");
  TextureList list(mesh, files, target);
  Column column = new_column(texture_number_name, Scalar::int32, 1, mesh.faces.size());
  const std::span<int> numbers = column.values<int>();
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range faces = elements_of_part(mesh, p);
    if (faces.begin == faces.end && !numbers.empty()) continue;
    std::ranges::fill(numbers.subspan(faces.begin, faces.end - faces.begin), list.number_of(mesh.parts[p].material));
  }
  if (list.names().empty()) return;

  std::erase_if(mesh.comments, names_texture);  // An OBJ that was made from a PLY still has its comments.
  for (const std::string& name : list.names()) mesh.comments.push_back(texture_comment(name));
  take_attribute(mesh.faces.attributes, texture_number_name, 1, 1);
  if (std::ranges::any_of(numbers, [](int number) { return number != 0; }))
    mesh.faces.attributes.push_back(std::move(column));
}

}  // namespace

std::string_view texture_in_comment(std::string_view comment) {
  return same_word(take_word(comment), "TextureFile") ? unquoted(trim(comment)) : std::string_view();
}

std::string texture_comment(std::string_view name) { return message("TextureFile {}", name); }

bool lists_textures(const Mesh& mesh) {
  return comes_from(mesh, ply_codec.traits) && std::ranges::any_of(mesh.comments, names_texture);
}

bool shows_textures(const Mesh& mesh) {
  if (!lists_textures(mesh)) return false;
  const References references = references_of(mesh);
  return std::ranges::any_of(mesh.comments, [&](const std::string& comment) {
    return names_texture(comment) &&
           references.check(references.search(texture_in_comment(comment))) != Reference::missing;
  });
}

std::vector<Material> texture_materials(const Mesh& mesh) {
  const References references = references_of(mesh);
  std::vector<Material> materials;
  for (const std::string& comment : mesh.comments) {
    if (!names_texture(comment)) continue;
    const fs::path file = references.search(texture_in_comment(comment));
    materials.push_back({.name = message("texture{}", materials.size()), .colour_map = {file, {}}});
  }
  if (materials.size() == 1) materials[0].name = "texture";
  return materials;
}

Array<int> take_texture_numbers(Mesh& mesh, std::size_t count) {
  Array<int> numbers(mesh.faces.size(), count != 0 ? 0 : no_texture);
  const std::optional<Column> column = take_attribute(mesh.faces.attributes, texture_number_name, 1, 1);
  if (!column) return numbers;
  const Stream stream = stream_of(column->view());
  for (u64 f = 0; f < numbers.size(); ++f) {
    const double number = stream.number(f, 0);
    numbers[f] = number >= 0 && number < static_cast<double>(count) ? static_cast<int>(number) : no_texture;
  }
  return numbers;
}

void assign_materials_by_number(Mesh& mesh, const std::vector<Material>& materials) {
  const Array<int> numbers = take_texture_numbers(mesh, materials.size());
  const auto name_of = [&](int number) { return number == no_texture ? std::string() : materials[number].name; };
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  std::vector<Part> parts;
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range faces = elements_of_part(mesh, p);
    parts.push_back(mesh.parts[p]);
    parts.back().material = name_of(faces.begin != faces.end ? numbers[faces.begin] : 0);
    for (u64 f = faces.begin + 1; f < faces.end; ++f) {
      if (numbers[f] == numbers[f - 1]) continue;
      parts.push_back(rest_of_part(mesh, p, f));
      parts.back().material = name_of(numbers[f]);
    }
  }
  mesh.parts = std::move(parts);
}

void assign_texture_materials(Mesh& mesh) {
  if (shows_textures(mesh)) assign_materials_by_number(mesh, texture_materials(mesh));
}

void place_textures(Mesh& mesh, Target& target) {
  const Origin& origin = origin_of(mesh);
  TextureFiles files(target, mesh);
  move_texture_comments(mesh, files, target);
  if (!mesh.material_libraries.empty() || !origin.materials.empty() || !origin.libraries.empty())
    list_colour_maps(mesh, files, target);
}

}  // namespace meshweld::io
