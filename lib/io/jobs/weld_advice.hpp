#pragma once

#include <span>

#include "file/notes.hpp"
#include "formats/codec.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// Faces in which fewer than three sides have a length.
u64 count_flat_faces(const Mesh& mesh);

/// Warns of options that do not do what the user will have meant.
class WeldAdvice {
 public:
  /// Looks at the meshes before their weld. Warnings name `subject`.
  WeldAdvice(std::span<const Mesh> meshes, const MeshWeldOptions& options, Notes& notes, const std::string& subject);

  /// For a mesh in blocks, of which it has seen only the outline.
  void note_flat_faces(u64 count) { flat_faces_ = count; }

  /// Sets `flat_shaded`. It too comes before the weld.
  void add_shading(const Codec& output, FileReport& report) const;

  void warn_of_outcome(const FileReport& report) const;

 private:
  void warn_if_idle(const Mesh& mesh, const char* option, const std::string& attribute) const;
  void warn_if_angle_is_idle() const;

  std::span<const Mesh> meshes_;
  const MeshWeldOptions& options_;
  Notes& notes_;
  const std::string& subject_;
  u64 flat_faces_ = 0;  ///< Those that were degenerate before a tolerance touched them.
};

}  // namespace meshweld::io
