// What a file's extensions mean for its geometry.
#pragma once

#include <set>

#include "formats/gltf/document.hpp"

namespace meshweld::io {

/// Extensions that only add properties and maps to a material.
bool extends_material(std::string_view extension);

/// Each reason ends a sentence that starts "the geometry", such as "is compressed".
class GeometryExtensions {
 public:
  explicit GeometryExtensions(const GltfDocument& document);

  /// Why the accessors do not hold what the primitive shows, or nothing if they do.
  [[nodiscard]] std::optional<std::string> why_unreadable(const Json& mesh, const Json& primitive) const;

  /// Why the primitive's vertices have to stay as they are, or nothing if they need not.
  [[nodiscard]] std::optional<std::string> why_fixed(const Json& mesh, const Json& primitive) const;

  /// The optional extensions on a primitive and its mesh of which it is unknown whether they hold vertex numbers.
  [[nodiscard]] static std::vector<std::string> unknown_on(const Json& mesh, const Json& primitive);

 private:
  [[nodiscard]] std::vector<std::string> extensions_of_data(const Json& accessor) const;
  [[nodiscard]] std::optional<std::string> why_unreadable(const Json& accessor,
                                                          const std::vector<std::string>& unknown) const;

  const GltfDocument& document_;
  std::set<std::string> required_;  ///< Those that a reader must understand, and that may concern geometry.
};

}  // namespace meshweld::io
