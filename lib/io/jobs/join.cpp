#include "jobs/join.hpp"

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "mesh/append.hpp"
#include "mesh/colour_space.hpp"
#include "mesh/splats.hpp"
#include "scene/materials.hpp"
#include "scene/mtl.hpp"
#include "scene/statements.hpp"
#include "scene/textures.hpp"

namespace meshweld::io {
namespace {

/// Files may list the components of one attribute in different orders.
bool differ_in_spelling(std::span<const Mesh> meshes, Usage usage) {
  std::set<std::vector<std::string>> spellings;
  for (const Mesh& mesh : meshes) {
    if (const Column* column = find_column(mesh.attributes, usage)) spellings.insert(column->component_names);
  }
  return spellings.size() > 1;
}

/// OpenFOAM knows a solid by this.
std::string first_word_of(std::string_view name) { return std::string(take_word(name)); }

/// One word that is not among `taken`, to which it is added. `solid` may be empty.
std::string name_after_file(std::filesystem::path file, const std::string& solid, std::set<std::string>& taken) {
  if (same_word(file.extension().string(), ".gz")) file = file.stem();
  std::string stem = file.stem().string() + (solid.empty() ? "" : "_") + solid;
  std::ranges::replace_if(stem, is_space, '_');
  std::string name = stem;
  for (std::size_t number = taken.size() + 1; !taken.insert(name).second; ++number)
    name = message("{}_{}", stem, number);
  return name;
}

bool has_normals(const Mesh& mesh) { return !CornerValues(mesh, Usage::normal).empty(); }

bool may_have_wide_bytes(const Mesh& mesh) {
  const Column* colours = find_column(mesh.attributes, Usage::color);
  return colours != nullptr && may_hold_bytes(colours->type);
}

/// The most that any has for a channel.
u32 harmonics_of_all(std::span<const Mesh> meshes) {
  if (std::ranges::none_of(meshes, has_splats)) return 0;
  if (!std::ranges::all_of(meshes, has_splats))
    fail(ErrorCode::unsupported, "Gaussian splats can be joined only with splats, and some of these inputs have none");
  u32 most = 0;
  for (const Mesh& mesh : meshes) most = std::max(most, count_harmonics(mesh));
  return most;
}

bool has_material_definitions(const Mesh& mesh) {
  return !mesh.material_libraries.empty() || !origin_of(mesh).materials.empty();
}

/// Turns the textures that a PLY file lists into materials.
void make_texture_materials(Mesh& mesh) {
  if (!lists_textures(mesh)) return;
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  origin->materials = texture_materials(mesh);
  assign_materials_by_number(mesh, origin->materials);
  std::erase_if(mesh.comments, names_texture);
  mesh.origin = std::move(origin);
}

}  // namespace

void Joiner::name_solids(std::span<Mesh> meshes, std::span<const std::string> files, Encoding encoding) const {
  const auto has_solids = [](const Mesh& mesh) { return origin_of(mesh).format.named_solids; };
  const auto is_text = [](const Mesh& mesh) { return origin_of(mesh).text; };
  const bool stays_text = std::ranges::all_of(meshes, has_solids) && std::ranges::any_of(meshes, is_text);
  if (!output_->traits.named_solids || !(encoding == Encoding::ascii || (encoding == Encoding::keep && stays_text)))
    return;
  std::map<std::string, std::set<std::size_t>> inputs_of_name;
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    std::vector<Part>& parts = meshes[m].parts;
    if (parts.empty()) parts.emplace_back();
    parts[0].starts_object = true;
    for (const Part& part : parts) inputs_of_name[first_word_of(part.object)].insert(m);
  }

  const auto is_own_name = [&](const std::string& name) {
    return !name.empty() && inputs_of_name[first_word_of(name)].size() == 1;
  };
  std::set<std::string> taken;
  for (const auto& [name, inputs] : inputs_of_name) {
    if (inputs.size() == 1) taken.insert(name);
  }
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    const bool has_one_solid = number_objects(meshes[m]).back() == 0;
    std::map<std::string, std::string> new_of_old;
    for (Part& part : meshes[m].parts) {
      if (is_own_name(part.object)) continue;
      std::string& name = new_of_old[part.object];
      if (name.empty()) name = name_after_file(files[m], has_one_solid ? "" : part.object, taken);
      part.object = name;
    }
  }
}

void Joiner::survey(std::span<const Mesh> meshes) {
  origin_ = origin_of(meshes[0]);
  origin_.materials.clear();
  for (const Mesh& mesh : meshes) {
    const Origin& own = origin_of(mesh);
    const auto can_join = own.format.join_as_they_are;
    mixed_ = mixed_ || !comes_from(mesh, origin_.format) || (can_join != nullptr && !can_join(mesh, meshes[0]));
    origin_.face_words_are_data = origin_.face_words_are_data || own.face_words_are_data;
    origin_.text = origin_.text || own.text;
    origin_.face_normals_oppose = origin_.face_normals_oppose || own.face_normals_oppose;
    origin_.has_blank_normals =
        origin_.has_blank_normals || own.has_blank_normals || has_normals(mesh) != has_normals(meshes[0]);
    if (!own.folder.empty()) origin_.further_folders.insert(resolved(own.folder));
    for (const std::string& keyword : own.numbered_statements) add_once(origin_.numbered_statements, keyword);
  }
  const auto has_floats = [](const Mesh& mesh) { return mesh.positions.type == Scalar::float32; };
  narrows_text_ = origin_.text && std::ranges::any_of(meshes, has_floats);
  for (const Usage usage : {Usage::normal, Usage::uv, Usage::color}) {
    if (mixed_ || differ_in_spelling(meshes, usage)) respelled_.push_back(usage);
  }
  levels_colours_ = std::ranges::any_of(meshes, may_have_wide_bytes);
  const u32 most_harmonics = harmonics_of_all(meshes);
  const auto has_fewer = [&](const Mesh& mesh) {
    return most_harmonics != 0 && count_harmonics(mesh) != most_harmonics;
  };
  if (std::ranges::any_of(meshes, has_fewer)) harmonics_ = most_harmonics;
  origin_.colour_steps = 0;
  if (!mixed_) return;
  origin_.format = mixed_formats;
  origin_.format.colours = output_->traits.colours;
  origin_.header.clear();
}

Facts Joiner::facts_of(const Mesh& mesh) const {
  Facts facts = colour_facts(mesh.attributes);
  if (!narrows_text_ || !origin_of(mesh).text) return facts;
  facts.push_back(narrows_without_loss(mesh.positions));
  for (const Column& column : mesh.attributes) facts.push_back(narrows_without_loss(column));
  return facts;
}

void Joiner::level(Mesh& mesh, const Facts& facts) const {
  // Text and binary tiles meet only if the same digits become the same numbers.
  if (narrows_text_ && origin_of(mesh).text) {
    const std::size_t of_positions = facts.size() - mesh.attributes.size() - 1;
    if (facts[of_positions]) mesh.positions = as_floats(mesh.positions);
    for (std::size_t k = 0; k < mesh.attributes.size(); ++k) {
      if (facts[of_positions + 1 + k]) mesh.attributes[k] = as_floats(mesh.attributes[k]);
    }
  }
  if (harmonics_ != 0) pad_harmonics(mesh, harmonics_);
  Column* colours = find_column(mesh.attributes, Usage::color);
  if (colours != nullptr && holds_wide_bytes(*colours, facts)) *colours = reshape_items(*colours, Scalar::uint8);

  // Formats also have colours on different scales.
  for (const Usage usage : respelled_) {
    auto column = mixed_ && usage == Usage::color ? take_colours(mesh.attributes, facts)
                                                  : take_attribute(mesh.attributes, usage, 1, no_index);
    if (column) mesh.attributes.push_back(std::move(*column));
  }
  if (!mixed_) return;
  make_portable(mesh);
  // The other meshes' facets would get no normal at all.
  if (origin_of(mesh).format.face_normals && output_->traits.face_normals)
    take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
}

std::string Joiner::free_name(const std::string& name) {
  int& copies = copies_of_name_.try_emplace(name, 1).first->second;
  std::string free = name;
  while (!material_names_.insert(free).second) {
    ++copies;
    free = message("{}-{}", name, copies);
  }
  return free;
}

/// A library is held as text, to be written anew with the others. One that cannot be read is only named.
void Joiner::take_library(const std::string& name, const Mesh& mesh, bool first, Renames& renames,
                          std::vector<std::string>& unread) {
  const References references = references_of(mesh);
  const auto file = references.search(name);
  const std::optional<std::string> text = mtl_text(references, file);
  const bool at_home = first || same_file(origin_of(mesh).folder, origin_.folder);
  if (!text) {
    unread.push_back(at_home || references.check(file) == Reference::missing ? name : path_from(origin_.folder, file));
    return;
  }

  const auto [entry, fresh] = libraries_.try_emplace({resolved(file.parent_path()), *text});
  Renames& own = entry->second;
  if (fresh) {
    const std::string renamed = rename_materials(*text, [&](const std::string& material) {
      if (first) material_names_.insert(material);
      if (!own.contains(material)) own[material] = first ? material : free_name(material);
      return own[material];
    });
    if (at_home && renamed == *text) unchanged_library_ = name;
    origin_.libraries.push_back({renamed, file.parent_path()});
  }
  renames.insert(own.begin(), own.end());
}

void Joiner::take_materials(Mesh& mesh, bool first) {
  Renames renames;
  std::vector<std::string> unread;
  for (const std::string& argument : mesh.material_libraries) {
    for (const std::string& name : library_names(argument, references_of(mesh)))
      take_library(name, mesh, first, renames, unread);
  }
  mesh.material_libraries = unread;

  for (const Material& material : origin_of(mesh).materials) {
    origin_.materials.push_back(material);
    origin_.materials.back().name = free_name(material.name);
    renames[material.name] = origin_.materials.back().name;
  }
  for (Part& part : mesh.parts) {
    const auto found = renames.find(part.material);
    if (found == renames.end() || found->second == part.material) continue;
    part.material = found->second;
    std::erase_if(part.statements, [](const std::string& line) { return same_word(keyword_of(line), "usemtl"); });
  }
}

/// Moves a PLY file's textures to the common list, and makes its faces choose from that.
void Joiner::number_textures(Mesh& mesh) {
  const References references = references_of(mesh);
  const bool at_home = same_file(origin_of(mesh).folder, origin_.folder);
  std::vector<int> new_of_old;
  for (const std::string& comment : mesh.comments) {
    if (!names_texture(comment)) continue;
    std::string name(texture_in_comment(comment));
    const std::filesystem::path file = references.search(name);
    if (!at_home && file != name) name = path_from(origin_.folder, file);
    new_of_old.push_back(
        number_of_texture_.try_emplace(name, static_cast<int>(number_of_texture_.size())).first->second);
  }
  std::erase_if(mesh.comments, names_texture);

  // Faces without the property get 0 when they are joined.
  const bool had_numbers = find_column(mesh.faces.attributes, texture_number_name) != nullptr;
  if (!had_numbers && !new_of_old.empty() && new_of_old[0] == 0) return;
  Array<int> numbers = take_texture_numbers(mesh, new_of_old.size());
  for (int& number : numbers) {
    if (number >= 0) number = new_of_old[number];
  }
  mesh.faces.attributes.push_back(make_column(texture_number_name, view_of(numbers.data(), numbers.size(), 1)));
}

Mesh Joiner::join(std::vector<Mesh> meshes) {
  for (Mesh& mesh : meshes) {
    convert_colours(mesh, output_->traits.colours);
    convert_material_colours(mesh, output_->traits.material_colours);
  }
  survey(meshes);
  for (Mesh& mesh : meshes) level(mesh, facts_of(mesh));
  return assemble(std::move(meshes));
}

Mesh Joiner::assemble(std::vector<Mesh> meshes) {
  const bool numbers_textures = output_->traits.texture_comments && std::ranges::any_of(meshes, lists_textures) &&
                                std::ranges::none_of(meshes, has_material_definitions);
  for (Mesh& mesh : meshes) {
    if (numbers_textures) {
      number_textures(mesh);
    } else {
      make_texture_materials(mesh);
    }
    take_materials(mesh, &mesh == meshes.data());
    for (const Part& part : mesh.parts) material_names_.insert(part.material);  // Some may have no definition.
  }

  Mesh all = append_meshes(std::move(meshes));
  if (unchanged_library_ && origin_.libraries.size() == 1 && origin_.materials.empty()) {
    all.material_libraries.insert(all.material_libraries.begin(), *unchanged_library_);
    origin_.libraries.clear();
  }
  const std::size_t first_texture = all.comments.size();
  all.comments.resize(first_texture + number_of_texture_.size());
  for (const auto& [name, number] : number_of_texture_) all.comments[first_texture + number] = texture_comment(name);
  all.origin = std::make_shared<Origin>(std::move(origin_));
  return all;
}

}  // namespace meshweld::io
