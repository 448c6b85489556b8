#include "scene/materials.hpp"

#include "file/companions.hpp"
#include "file/references.hpp"
#include "scene/mtl.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

/// The line with `part`, which points into it, replaced.
std::string replace_in(const MtlLine& line, std::string_view part, const std::string& replacement) {
  return std::string(line.whole).replace(part.data() - line.whole.data(), part.size(), replacement);
}

/// Whether a name leads to its file from any folder.
bool holds_anywhere(std::string_view name, const fs::path& file) { return file.is_absolute() && file == name; }

std::string_view map_named_by(const MtlLine& line) {
  return is_map_keyword(line.keyword) ? parse_map_statement(line.rest).file : "";
}

/// Rewrites each texture that exists, so that it is found from the target's folder.
std::string move_textures(std::string_view text, const fs::path& from, TextureFiles& textures, const Target& target) {
  std::string moved;
  for (const MtlLine& line : mtl_lines(text)) {
    const std::string_view name = map_named_by(line);
    const fs::path file = name.empty() ? fs::path() : textures.references().search(name, from);
    const bool stays = name.empty() || textures.references().check(file) == Reference::missing ||
                       (holds_anywhere(name, file) && !copies(target, textures.references(), file));
    moved += stays ? std::string(line.whole) : replace_in(line, name, one_line(textures.place({file, {}})));
  }
  return moved;
}

/// Some programs look for textures beside the OBJ and some split a name at spaces. In those cases a copy of the library
/// goes beside the output even if the options ask for none.
std::string move_library(const std::string& name, TextureFiles& textures, Target& target) {
  const References& references = textures.references();
  const fs::path file = references.search(name);
  const bool is_copied = copies(target, references, file);
  if (references.check(file) == Reference::missing || (holds_anywhere(name, file) && !is_copied)) return name;
  std::string way = path_from(target.folder, file);
  const std::optional<std::string> text = mtl_text(references, file);
  if (!text || same_file(file.parent_path(), target.folder)) return way;
  const std::string moved = move_textures(*text, file.parent_path(), textures, target);
  if (!is_copied && moved == *text && way.find(' ') == std::string::npos) return way;
  return add_companion(target, file.filename().string(), moved);
}

/// The same for all that an `mtllib` line names.
std::string move_libraries(const std::string& argument, TextureFiles& textures, Target& target) {
  const std::vector<std::string> before = library_names(argument, textures.references());
  std::vector<std::string> names = before;
  for (std::string& name : names) name = move_library(name, textures, target);
  if (names == before) return argument;
  for (std::string& name : names) {
    if (names.size() > 1 && name.find(' ') != std::string::npos) name = message("\"{}\"", name);
  }
  return join(names, " ");
}

std::vector<Material> own_materials(const Mesh& mesh) {
  return shows_textures(mesh) ? texture_materials(mesh) : origin_of(mesh).materials;
}

}  // namespace

std::vector<std::string> library_names(const std::string& argument, const References& references) {
  if (references.check(references.locate(argument)) != Reference::missing) return {argument};
  std::vector<std::string> names;
  for (std::string_view rest = argument; !trim(rest).empty();) names.emplace_back(take_name(rest));
  const auto exists = [&](const std::string& name) {
    return references.check(references.locate(name)) != Reference::missing;
  };
  // A path from another machine may hold spaces too.
  if (names.size() > 1 && std::ranges::none_of(names, exists) &&
      references.check(references.search(argument)) == Reference::found)
    return {argument};
  return names;
}

std::vector<fs::path> files_named_by(const Mesh& mesh) {
  // A library outside the folder is read here too, since its textures need the same guard. Nothing of it is written.
  const References references(origin_of(mesh).folder, true);
  std::vector<fs::path> files = origin_of(mesh).named_files;
  for (const std::string& comment : mesh.comments) {
    if (names_texture(comment)) files.push_back(references.search(texture_in_comment(comment)));
  }
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references)) {
      const fs::path library = references.search(name);
      files.push_back(library);
      const std::string text = mtl_text(references, library).value_or("");
      for (const MtlLine& line : mtl_lines(text)) {
        const std::string_view map = map_named_by(line);
        if (!map.empty()) files.push_back(references.search(map, library.parent_path()));
      }
    }
  }
  return files;
}

bool has_normal_maps(const Mesh& mesh) {
  const Origin& origin = origin_of(mesh);
  if (std::ranges::any_of(origin.materials, [](const Material& material) { return !material.normal_map.empty(); }))
    return true;
  const References references = references_of(mesh);
  std::string text;
  for (const Origin::Library& held : origin.libraries) text += held.text + "\n";
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references))
      text += mtl_text(references, references.search(name)).value_or("") + "\n";
  }
  // Most programs write a normal map as a bump map.
  const auto names_one = [](const MtlLine& line) { return is_one_of(line.keyword, {"norm", "bump", "map_bump"}); };
  return std::ranges::any_of(mtl_lines(text), names_one);
}

std::string rename_materials(std::string_view text, const std::function<std::string(const std::string&)>& rename) {
  std::string renamed;
  for (const MtlLine& line : mtl_lines(text)) {
    const std::string_view name = material_defined_by(line);
    renamed += name.empty() ? std::string(line.whole) : replace_in(line, name, rename(std::string(name)));
  }
  return renamed;
}

void place_materials(Mesh& mesh, Target& target) {
  const Origin& origin = origin_of(mesh);
  const std::vector<Material> materials = own_materials(mesh);
  TextureFiles textures(target, mesh);
  if (!target.folder.empty() && !origin.folder.empty() && !same_file(origin.folder, target.folder)) {
    for (std::string& argument : mesh.material_libraries) argument = move_libraries(argument, textures, target);
  }
  if (materials.empty() && origin.libraries.empty()) return;
  assign_texture_materials(mesh);
  if (target.folder.empty()) {
    target.lose("material definitions");
    return;
  }
  std::string text;
  for (const Origin::Library& held : origin.libraries)
    text += move_textures(held.text, held.folder, textures, target) + "\n";
  for (const Material& material : materials) text += mtl_definition(material, textures, target);
  mesh.material_libraries.push_back(add_companion(target, companion_stem(target) + ".mtl", text));
}

std::vector<Material> materials_of(const Mesh& mesh, Target& target) {
  std::vector<Material> materials = own_materials(mesh);
  const References references = references_of(mesh);
  const auto add = [&](const std::string& text, const fs::path& folder) {
    for (Material& material : parse_mtl(text, references, folder, target)) materials.push_back(std::move(material));
  };
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references)) {
      const fs::path file = references.search(name);
      if (const std::optional<std::string> text = mtl_text(references, file)) {
        add(*text, file.parent_path());
      } else {
        target.report_loss(message("the material library {}", references.explain(file)));
      }
    }
  }
  for (const Origin::Library& held : origin_of(mesh).libraries) add(held.text, held.folder);
  return materials;
}

}  // namespace meshweld::io
