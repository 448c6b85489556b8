#include "scene/textures.hpp"

#include <map>

#include "file/companions.hpp"
#include "mesh/attributes.hpp"
#include "mesh/parts.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

/// What follows a part from one of its faces on. Its vertices, lines and points stay where they are.
Part rest_of_part(const Mesh& mesh, std::size_t part, u64 first_face) {
  const Part& whole = mesh.parts[part];
  Part rest{.object = whole.object, .group = whole.group, .smoothing = whole.smoothing};
  rest.first_vertex = vertices_of_part(mesh, part).end;
  for (const ElementKind& kind : element_kinds) rest.*kind.first = elements_of_part(mesh, part, kind).end;
  rest.first_face = first_face;
  return rest;
}

}  // namespace

std::string_view texture_in_comment(std::string_view comment) {
  return same_word(take_word(comment), "TextureFile") ? unquoted(trim(comment)) : std::string_view();
}

std::string texture_comment(std::string_view name) { return message("TextureFile {}", name); }

bool lists_textures(const Mesh& mesh) {
  return origin_of(mesh).format.texture_comments && std::ranges::any_of(mesh.comments, names_texture);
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

}  // namespace meshweld::io
