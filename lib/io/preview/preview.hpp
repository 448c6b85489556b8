#pragma once

#include <optional>
#include <string>

#include "preview/canvas.hpp"
#include "preview/view.hpp"

namespace meshweld::io {

/// A picture of two meshes side by side, with their counts and a legend. It is drawn on the CPU, and is the same for
/// any number of threads.
class Preview {
 public:
  explicit Preview(const ViewDirection& view) : view_(view) { check_view_direction(view); }

  /// Draws the next panel. The first mesh sets the camera for both.
  void add(const std::string& title, const Mesh& mesh) { add(title, mesh, mesh); }
  /// The same with the defects of another mesh of the same shape.
  void add(const std::string& title, const Mesh& mesh, const Mesh& marked);
  [[nodiscard]] std::string png();

 private:
  ViewDirection view_;
  std::optional<Canvas> canvas_;
  Camera camera_{};
  ShapeCache cache_;
  int panels_ = 0;
};

}  // namespace meshweld::io
