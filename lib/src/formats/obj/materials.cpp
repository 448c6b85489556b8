#include "formats/obj/materials.hpp"

#include <cmath>

#include "base/print.hpp"
#include "formats/companions.hpp"
#include "formats/file/references.hpp"
#include "formats/obj/read_mtl.hpp"
#include "formats/ply/ply.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

/// Replaces each line, which comes with its ending, by `change(line, keyword, rest)`.
template <class Change>
std::string change_lines(std::string_view text, const Change& change) {
  std::string out;
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    std::string_view rest = trim(whole);
    const std::string_view keyword = take_word(rest);
    out += change(whole, keyword, trim(rest));
  }
  return out;
}

/// Rewrites each texture that exists, so that it is found from `folder`. Options come first on such a line, and a name
/// may hold spaces, so the longest ending that names a file is taken.
std::string move_textures(std::string_view text, const References& references, const fs::path& from, Target& target) {
  return change_lines(text, [&](std::string_view whole, std::string_view keyword, std::string_view rest) {
    std::string line(whole);
    const bool is_map = starts_like(keyword, "map_") || is_one_of(keyword, {"bump", "disp", "decal", "refl", "norm"});
    for (; is_map && !rest.empty(); take_word(rest), rest = trim(rest)) {
      const fs::path file = references.locate(std::string(rest), from);
      if (references.check(file) == Reference::missing) continue;
      if (fs::path(rest).is_relative() || target.options.copy_references)
        line.replace(rest.data() - whole.data(), rest.size(), refer_to(target, references, file));
      break;
    }
    return line;
  });
}

/// A library stays where it is and is named from the new folder. But some programs look for textures beside the OBJ and
/// some split a name at spaces, so in those cases a copy goes beside the output.
std::string move_library(const std::string& name, const References& references, Target& target) {
  const fs::path file = references.locate(name);
  if (references.check(file) == Reference::missing || (fs::path(name).is_absolute() && !target.options.copy_references))
    return name;
  std::string way = path_from(target.folder, file);
  const std::optional<std::string> text = mtl_text(references, file);
  if (!text || same_file(file.parent_path(), target.folder)) return way;
  const std::string moved = move_textures(*text, references, file.parent_path(), target);
  if (!target.options.copy_references && moved == *text && way.find(' ') == std::string::npos) return way;
  return add_companion(target, file.filename().string(), moved);
}

void write_library(Mesh& mesh, const std::vector<Material>& materials, Target& target) {
  if (target.folder.empty()) return target.lose("material definitions");
  std::string text;
  for (const Origin::Library& held : origin_of(mesh).libraries)
    text += move_textures(held.text, references_of(mesh), held.folder, target) + "\n";
  const auto numbers = [&](const char* keyword, std::span<const double> values) {
    text += keyword;
    for (const double value : values) text += " " + to_text(std::abs(value) < 1e30 ? static_cast<float>(value) : 0.0F);
    text += '\n';
  };
  TextureFiles textures(target, mesh);
  const auto map = [&](const char* keyword, const Texture& texture) {
    if (!texture.empty()) text += std::string(keyword) + " " + one_line(textures.place(texture)) + "\n";
  };
  for (const Material& material : materials) {
    text += "newmtl " + one_line(material.name) + "\n";
    numbers("Kd", std::span(material.colour).first(3));
    numbers("d", std::span(material.colour).last(1));
    numbers("Ke", material.emission);
    numbers("Pm", {&material.metallic, 1});
    numbers("Pr", {&material.roughness, 1});
    map("map_Kd", material.colour_map);
    map("map_Ke", material.emission_map);
    map("norm", material.normal_map);
    text += '\n';
  }
  mesh.material_libraries.push_back(add_companion(target, companion_stem(target) + ".mtl", text));
}

/// Gives a PLY mesh the material that its texture comment stands for.
std::vector<Material> own_materials(const Mesh& mesh) {
  if (const auto texture = ply_texture(mesh)) return {{.name = ply_material_name, .colour_map = {*texture, {}}}};
  return origin_of(mesh).materials;
}

}  // namespace

std::vector<std::string> library_names(const std::string& argument, const References& references) {
  if (references.check(references.locate(argument)) != Reference::missing) return {argument};
  const auto words = split_words(argument);
  return {words.begin(), words.end()};
}

std::string rename_materials(std::string_view text, const std::function<std::string(const std::string&)>& rename) {
  return change_lines(text, [&](std::string_view whole, std::string_view keyword, std::string_view name) {
    std::string line(whole);
    if (keyword == "newmtl" && !name.empty())
      line.replace(name.data() - whole.data(), name.size(), rename(std::string(name)));
    return line;
  });
}

std::string_view texture_in_comment(std::string_view comment) {
  return same_word(take_word(comment), "TextureFile") ? trim(comment) : std::string_view();
}

std::optional<fs::path> ply_texture(const Mesh& mesh) {
  if (!comes_from(mesh, ply_codec.traits) || std::ranges::count_if(mesh.comments, names_texture) != 1)
    return std::nullopt;
  const References references = references_of(mesh);
  fs::path file =
      references.locate(std::string(texture_in_comment(*std::ranges::find_if(mesh.comments, names_texture))));
  if (references.check(file) == Reference::missing) return std::nullopt;
  return file;
}

void assign_texture_materials(Mesh& mesh) {
  if (!ply_texture(mesh)) return;
  for (Part& part : mesh.parts) part.material = ply_material_name;
}

void place_materials(Mesh& mesh, Target& target) {
  const Origin& origin = origin_of(mesh);
  if (!target.folder.empty() && !origin.folder.empty() && !same_file(origin.folder, target.folder)) {
    const References references = references_of(mesh);
    for (std::string& argument : mesh.material_libraries) {
      std::vector<std::string> names = library_names(argument, references);
      for (std::string& name : names) name = move_library(name, references, target);
      argument = join(names, " ");
    }
  }
  const std::vector<Material> materials = own_materials(mesh);
  if (materials.empty() && origin.libraries.empty()) return;
  assign_texture_materials(mesh);
  write_library(mesh, materials, target);
}

std::vector<Material> materials_of(const Mesh& mesh, Target& target) {
  std::vector<Material> materials = own_materials(mesh);
  const References references = references_of(mesh);
  const auto add = [&](const std::string& text, const fs::path& folder) {
    for (Material& material : parse_mtl(text, references, folder, target)) materials.push_back(std::move(material));
  };
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references)) {
      const fs::path file = references.locate(name);
      const std::optional<std::string> text = mtl_text(references, file);
      text ? add(*text, file.parent_path()) : target.warn("the material library " + references.explain(file));
    }
  }
  for (const Origin::Library& held : origin_of(mesh).libraries) add(held.text, held.folder);
  return materials;
}

}  // namespace meshweld::io
