// glTF and GLB, without the JSON library in sight.
#pragma once

#include <memory>

#include "formats/formats.hpp"

namespace meshweld::io {

/// The default scene as one mesh, with its nodes' transforms applied.
Mesh read_gltf(Source& source, Origin& origin);
void write_gltf(Mesh& mesh, bool binary, Target& target);

/// A glTF file whose primitives can be changed one by one while all else stays as it is.
class GltfEditor {
 public:
  explicit GltfEditor(const Source& source);
  GltfEditor(const GltfEditor&) = delete;
  GltfEditor& operator=(const GltfEditor&) = delete;
  ~GltfEditor();

  /// Calls `change(mesh, deformable)` for each primitive that can be edited, and keeps the result. The mesh has to keep
  /// its attributes, and at least one face if it had any. Strips, fans, lines and points come as `points`.
  /// Returns whether anything changed.
  bool edit(Callback<Mesh&, bool> change);
  /// The scene as it is now, as `read_gltf` would give it. Not after `write`.
  [[nodiscard]] Mesh flattened() const;
  void write(bool binary, Target& target);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace meshweld::io
