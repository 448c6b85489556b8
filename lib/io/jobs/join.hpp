#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>

#include "formats/codec.hpp"

namespace meshweld::io {

/// Makes one mesh of several that were read from files, whatever their formats and folders. Each keeps its materials
/// and textures; a material whose name is taken gets a number. All the materials end up in one library.
class Joiner {
 public:
  /// `output` is the format that the result is meant for.
  explicit Joiner(const Codec& output) : output_(&output) {}

  /// If the result is to be a text STL, makes each mesh a solid, named after its file unless it has a name that no
  /// other input has.
  void name_solids(std::span<Mesh> meshes, std::span<const std::string> files, Encoding encoding) const;

  Mesh join(std::vector<Mesh> meshes);

  // The steps of a join, for meshes in blocks. Only `facts_of` and `level` look at rows, and only if it `levels`.
  void survey(std::span<const Mesh> meshes);
  [[nodiscard]] bool levels() const {
    return narrows_text_ || levels_colours_ || harmonics_ != 0 || !respelled_.empty();
  }
  /// The `colour_facts`, and then whether each column of the vertices may become floats.
  [[nodiscard]] Facts facts_of(const Mesh& mesh) const;
  /// `facts` are those of all blocks of the same input.
  void level(Mesh& mesh, const Facts& facts) const;
  Mesh assemble(std::vector<Mesh> meshes);

 private:
  using Renames = std::map<std::string, std::string>;

  void take_materials(Mesh& mesh, bool first);
  void take_library(const std::string& name, const Mesh& mesh, bool first, Renames& renames,
                    std::vector<std::string>& unread);
  void number_textures(Mesh& mesh);
  std::string free_name(const std::string& name);

  const Codec* output_;
  Origin origin_;
  bool mixed_ = false;  ///< The formats differ.
  bool narrows_text_ = false;
  bool levels_colours_ = false;
  u32 harmonics_ = 0;             ///< For each channel of all splats, unless they have as many already.
  std::vector<Usage> respelled_;  ///< The attributes that are brought into their usual shape.
  std::set<std::string> material_names_;
  std::map<std::string, int> copies_of_name_;
  std::map<std::pair<std::filesystem::path, std::string>, Renames> libraries_;  ///< By folder and text.
  std::optional<std::string> unchanged_library_;  ///< The name of a library that would still do as it is.
  std::map<std::string, int> number_of_texture_;  ///< Of a PLY output.
};

}  // namespace meshweld::io
