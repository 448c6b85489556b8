#include "files/join.hpp"

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/obj/materials.hpp"
#include "formats/obj/read_mtl.hpp"
#include "formats/obj/statements.hpp"
#include "formats/ply/ply.hpp"
#include "formats/stl/stl.hpp"
#include "mesh/append.hpp"

namespace meshweld::io {
namespace {

/// Text and binary tiles meet only if the same digits become the same numbers.
void level_precision(std::vector<Mesh>& meshes) {
  if (std::ranges::none_of(meshes, [](const Mesh& mesh) { return mesh.positions.type == Scalar::float32; })) return;
  for (Mesh& mesh : meshes) {
    if (!origin_of(mesh).text) continue;
    narrow_if_lossless(mesh.positions);
    for (Column& column : mesh.attributes) narrow_if_lossless(column);
  }
}

/// Files may list the components of one attribute in different orders, and colours on different scales.
void level_attributes(std::vector<Mesh>& meshes, bool mixed) {
  for (const Usage usage : {Usage::normal, Usage::uv, Usage::color}) {
    std::set<std::vector<std::string>> spellings;
    for (const Mesh& mesh : meshes) {
      if (const Column* column = find_column(mesh.attributes, usage)) spellings.insert(column->component_names);
    }
    if (spellings.size() < 2 && !mixed) continue;
    for (Mesh& mesh : meshes) {
      auto column = mixed && usage == Usage::color ? take_colours(mesh.attributes)
                                                   : take_attribute(mesh.attributes, usage, 1, no_index);
      if (column) mesh.attributes.push_back(std::move(*column));
    }
  }
}

}  // namespace

void Joiner::unite_origins(std::vector<Mesh>& meshes) {
  origin_ = origin_of(meshes[0]);
  origin_.materials.clear();
  bool mixed = false;
  for (const Mesh& mesh : meshes) {
    const Origin& own = origin_of(mesh);
    mixed = mixed || !comes_from(mesh, origin_.format) || !same_colour_convention(own, origin_);
    origin_.text = origin_.text || own.text;
    origin_.face_normals_oppose = origin_.face_normals_oppose || own.face_normals_oppose;
    origin_.further_folders.insert(own.folder);
    for (const std::string& keyword : own.numbered_statements) add_once(origin_.numbered_statements, keyword);
  }
  level_precision(meshes);
  level_attributes(meshes, mixed);
  if (!mixed) return;
  for (Mesh& mesh : meshes) {
    make_portable(mesh);
    // The other meshes' facets would get no normal at all.
    if (comes_from(mesh, stl_codec.traits) && output_ == &stl_codec)
      take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
  }
  origin_.format = mixed_formats;
  origin_.header.clear();
}

std::string Joiner::free_name(const std::string& name) {
  std::string free = name;
  for (int copy = 2; !material_names_.insert(free).second; ++copy) free = name + "-" + std::to_string(copy);
  return free;
}

/// A library is named as before if that still works, and is otherwise held as text, to be written anew.
void Joiner::take_library(const std::string& name, const Mesh& mesh, bool first, Renames& renames,
                          std::vector<std::string>& kept) {
  const References references = references_of(mesh);
  const auto file = references.locate(name);
  const std::optional<std::string> text = mtl_text(references, file);
  const bool at_home = first || same_file(origin_of(mesh).folder, origin_.folder);
  if (!text)
    return kept.push_back(at_home || references.check(file) == Reference::missing ? name
                                                                                  : path_from(origin_.folder, file));

  const auto [entry, fresh] = libraries_.try_emplace({resolved(file.parent_path()), *text});
  Renames& own = entry->second;
  if (fresh) {
    const std::string renamed = rename_materials(*text, [&](const std::string& material) {
      if (!own.contains(material))
        own[material] = first ? *material_names_.insert(material).first : free_name(material);
      return own[material];
    });
    if (at_home && renamed == *text) {
      kept.push_back(name);
    } else {
      origin_.libraries.push_back({renamed, file.parent_path()});
    }
  }
  renames.insert(own.begin(), own.end());
}

void Joiner::take_materials(Mesh& mesh, bool first) {
  Renames renames;
  std::vector<std::string> libraries;
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references_of(mesh)))
      take_library(name, mesh, first, renames, libraries);
  }
  mesh.material_libraries = libraries;

  std::vector<Material> materials = origin_of(mesh).materials;
  if (const auto texture = output_ != &ply_codec ? ply_texture(mesh) : std::nullopt) {
    materials = {{.name = ply_material_name, .colour_map = {*texture, {}}}};
    std::erase_if(mesh.comments, names_texture);
    if (mesh.parts.empty()) mesh.parts.emplace_back();
    for (Part& part : mesh.parts) part.material = ply_material_name;
  }
  for (Material& material : materials) {
    const std::string before = material.name;
    material.name = renames[before] = free_name(before);
    origin_.materials.push_back(std::move(material));
  }
  for (Part& part : mesh.parts) {
    const auto found = renames.find(part.material);
    if (found == renames.end() || found->second == part.material) continue;
    part.material = found->second;
    std::erase_if(part.statements, [](const std::string& line) { return same_word(keyword_of(line), "usemtl"); });
  }
}

/// PLY lists its textures in comments, and with more than one, the face property `texnumber` chooses among them; -1 is
/// none.
void Joiner::number_textures(Mesh& mesh) {
  std::vector<int> numbers;
  for (const std::string& comment : mesh.comments) {
    if (!names_texture(comment)) continue;
    std::string name(texture_in_comment(comment));
    if (!same_file(origin_of(mesh).folder, origin_.folder) && name[0] != '/')
      name = path_from(origin_.folder, references_of(mesh).locate(name));
    add_once(textures_, name);
    numbers.push_back(static_cast<int>(std::ranges::find(textures_, name) - textures_.begin()));
  }
  std::erase_if(mesh.comments, names_texture);
  const Column* own = find_column(mesh.faces.attributes, "texnumber");
  if (own != nullptr ? own->is_list() : !numbers.empty() && numbers[0] == 0) return;
  Column column = new_column("texnumber", Scalar::int32, 1, mesh.faces.size());
  for (u64 f = 0; f < mesh.faces.size(); ++f) {
    const double before = own != nullptr ? stream_of(own->view()).number(f, 0) : 0;
    column.values<int>()[f] =
        before >= 0 && before < static_cast<double>(numbers.size()) ? numbers[static_cast<std::size_t>(before)] : -1;
  }
  take_attribute(mesh.faces.attributes, "texnumber", 1, 1);
  mesh.faces.attributes.push_back(std::move(column));
}

Mesh Joiner::join(std::vector<Mesh> meshes) {
  unite_origins(meshes);
  const auto has_ply_texture = [](const Mesh& mesh) {
    return comes_from(mesh, ply_codec.traits) && std::ranges::any_of(mesh.comments, names_texture);
  };
  const bool numbers_textures = output_ == &ply_codec && std::ranges::any_of(meshes, has_ply_texture);
  Mesh all;
  for (Mesh& mesh : meshes) {
    take_materials(mesh, &mesh == meshes.data());
    if (numbers_textures) number_textures(mesh);
    for (const Part& part : mesh.parts) material_names_.insert(part.material);  // Some may have no definition.
    append_mesh(all, std::exchange(mesh, {}));
  }
  for (const std::string& name : textures_) all.comments.push_back("TextureFile " + name);
  all.origin = std::make_shared<Origin>(std::move(origin_));
  return all;
}

}  // namespace meshweld::io
