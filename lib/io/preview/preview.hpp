#pragma once

#include <optional>
#include <string>

#include "meshweld/diagnosis.hpp"
#include "preview/canvas.hpp"
#include "preview/view.hpp"

namespace meshweld::io {

/// A picture of two meshes side by side, with their counts and a legend. It is drawn on the CPU, and is the same for
/// any number of threads.
class Preview {
 public:
  explicit Preview(const ViewDirection& view, const Tolerance& max_gap = default_max_gap)
      : view_(view), cache_(max_gap) {
    check_view_direction(view);
  }

  /// Draws the next panel. The first mesh sets the camera for both.
  void add(const std::string& title, const Mesh& mesh) { draw(title, mesh, mesh, {}); }
  /// The same with the defects of the surfaces that a file holds of it.
  void add(const std::string& title, const Mesh& mesh, std::vector<Mesh> surfaces);
  [[nodiscard]] std::string png();

 private:
  void draw(const std::string& title, const Mesh& mesh, const Mesh& marked,
            std::optional<std::vector<u32>> crossing_faces);

  ViewDirection view_;
  std::optional<Canvas> canvas_;
  Camera camera_{};
  ShapeCache cache_;
  int panels_ = 0;
};

}  // namespace meshweld::io
