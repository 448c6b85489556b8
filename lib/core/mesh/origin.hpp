// What a reader notes about a mesh, for writers and for comparing. It is plain data, and knows no file's syntax.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "mesh/material.hpp"
#include "meshweld/journal.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

enum class UpAxis { unknown, x, y, z };

/// What a mesh's coordinates mean, as far as that is declared.
struct Frame {
  double metres_per_unit = 0;  ///< 0 if unknown.
  UpAxis up = UpAxis::unknown;
};

enum class ColourSpace { unknown, srgb, linear };

enum class NormalsOn { vertices, corners, nothing };

/// What code outside a format has to know of it.
struct FormatTraits {
  std::string_view name{};  ///< Its usual extension.
  bool polygons = true;
  bool shared_vertices = true;  ///< Otherwise each face has corners of its own.
  bool material_names = true;
  bool numbered_names = false;  ///< Names become face attributes such as "material_index".
  bool face_normals = false;    ///< Each face has a normal, which mostly repeats its winding.
  bool normalises = false;      ///< It makes normals unit long, and holds 1 - v in a float.
  bool loosely_parsed = false;  ///< Its reader can miss the nearest float by a step or two.
  ColourSpace colours = ColourSpace::srgb;
  ColourSpace material_colours = ColourSpace::unknown;
  NormalsOn normals_on = NormalsOn::vertices;
  bool values_on_corners = false;  ///< It has indices, but no values on vertices, so those need not keep any apart.
  bool manifold = false;           ///< Surfaces that touch must not share vertices.
  bool only_finite = false;        ///< It cannot hold a position that is not finite.
  bool named_solids = false;       ///< As text it holds solids, each with a name.
  bool texture_comments = false;   ///< Its comments list textures, among which a face attribute chooses.
  bool any_properties = false;     ///< It holds any tables, and spells out each corner's values in lists.
  bool statements = false;         ///< Its comments and names stand among the geometry, and not in a header.
  /// What the files that we write declare. Without `declares_frame`, it is only what their readers assume.
  Frame frame{};
  bool declares_frame = false;
  /// Turns what only this format understands into the columns that others would hold. May be null.
  void (*make_portable)(Mesh& mesh) = nullptr;
  /// Whether two meshes of this format can be joined without that. If null, any can.
  bool (*join_as_they_are)(const Mesh& a, const Mesh& b) = nullptr;
};

/// Of a mesh that a program built, and of one that was joined from files of different kinds.
inline constexpr FormatTraits no_format{.colours = ColourSpace::unknown};
inline constexpr FormatTraits mixed_formats{.name = "mixed"};

struct detail::Origin {
  FormatTraits format = no_format;
  bool text = false;                 ///< Numbers were read from text, so they are doubles whatever the file meant.
  bool text_container = false;       ///< The file is text, though its numbers have types.
  Frame frame;                       ///< What the file declares.
  std::string header;                ///< The file's header, for its own format to restore.
  bool face_normals_oppose = false;  ///< Some face's normal says more than its winding does.
  bool face_words_are_data = false;  ///< Some face's spare bytes are no colour.
  bool has_blank_normals = false;  ///< It was put together from pieces, and zeros stand for the normals that one lacks.
  std::uint32_t colour_steps = 0;  ///< If its colours were stored as linear integers, the one that stood for 1.
  std::vector<Material> materials;  ///< From a format that holds them itself.
  Losses losses;                    ///< Of reading it, where the caller has no other report of them.

  std::filesystem::path folder;  ///< Absolute; what the file refers to is found from here.
  bool allow_outside_references = false;
  std::set<std::filesystem::path> further_folders;  ///< Those that the user has named, and those of other inputs.
  std::vector<std::filesystem::path> named_files;   ///< Those that neither its comments nor its libraries tell of.

  /// If set, the mesh does not show what its file means, and this is the error for any attempt to write it.
  std::string only_for_viewing;

  /// Of a mesh that was joined: a material library that has to be written anew.
  struct Library {
    std::string text;
    std::filesystem::path folder;
  };
  std::vector<Library> libraries;

  /// The keywords of kept statements that may hold vertex numbers, and a digest of the vertices that those meant.
  std::vector<std::string> numbered_statements;
  std::uint64_t numbering = 0;
};

using Origin = detail::Origin;

inline const Origin& origin_of(const Mesh& mesh) {
  static const Origin none;
  return mesh.origin ? *mesh.origin : none;
}

/// Origins are shared, so the mesh gets a changed copy.
template <class Change>
void edit_origin(Mesh& mesh, const Change& change) {
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  change(*origin);
  mesh.origin = std::move(origin);
}

/// For `Origin::numbering`. It changes when the vertices that an index would name change.
std::uint64_t numbering_of(const Mesh& mesh);

inline bool comes_from(const Mesh& mesh, const FormatTraits& format) {
  return origin_of(mesh).format.name == format.name;
}

inline void refuse_if_only_for_viewing(const Mesh& mesh) {
  const std::string& cause = origin_of(mesh).only_for_viewing;
  if (!cause.empty()) throw Error(ErrorCode::unsupported, cause);
}

/// For a mesh that is to meet another format.
inline void make_portable(Mesh& mesh) {
  if (const auto convert = origin_of(mesh).format.make_portable) convert(mesh);
}

}  // namespace meshweld
