#include "files/preview/preview.hpp"

#include "base/text.hpp"
#include "mesh/validate.hpp"
#include "meshweld/preview.hpp"
#include "ops/inspect.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

constexpr int margin = 16;
constexpr int line_height = 24;
constexpr int view_top = margin + line_height;
constexpr int counts_top = view_top + view_size + 4;
constexpr int legend_top = counts_top + 3 * line_height + margin;
constexpr int panel_width = view_size + 2 * margin;
constexpr Colour ink{30, 30, 30};

}  // namespace

void Preview::add(const std::string& title, const Mesh& mesh) {
  if (!canvas_) {
    canvas_.emplace(2 * panel_width, legend_top + line_height + margin / 2);
    camera_ = camera_for(mesh);
  }
  const int left = margin + panel_width * panels_++;
  const Topology t = draw_view(mesh, camera_, *canvas_, left, view_top);
  canvas_->text(left, margin, title, ink);
  canvas_->text(left, counts_top,
                message("vertices: {}   faces: {}", with_commas(mesh.vertex_count()), with_commas(mesh.faces.size())),
                ink);
  canvas_->text(left, counts_top + line_height, "open edges: " + with_commas(t.open_edges),
                t.open_edges != 0 ? open_colour : ink);
  canvas_->text(left, counts_top + 2 * line_height, "non-manifold edges: " + with_commas(t.non_manifold_edges),
                t.non_manifold_edges != 0 ? non_manifold_colour : ink);
}

std::string Preview::png() {
  canvas_->fill(margin, legend_top - margin / 2 - 2, 2 * (panel_width - margin), 1, {200, 200, 200});
  int left = margin;
  for (const auto& [label, colour] : {std::pair{"open edge", open_colour},
                                      {"non-manifold edge", non_manifold_colour},
                                      {"paler: hidden", paler(open_colour, {255, 255, 255})},
                                      {"front", front_colour},
                                      {"back", back_colour}}) {
    canvas_->fill(left, legend_top + 1, 24, 14, colour);
    left = canvas_->text(left + 32, legend_top, label, ink) + 36;
  }
  return canvas_->png();
}

}  // namespace meshweld::io

namespace meshweld {

std::string preview(const Mesh& before, const Mesh& after, const Execution& execution) {
  io::Preview picture;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(before);
    check_mesh(after);
    picture.add("before", before);
    picture.add("after", after);
  });
  return picture.png();
}

std::string preview(const Mesh& mesh, const Execution& execution) {
  io::Preview picture;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    picture.add("as stored", mesh);
    picture.add("equal positions merged", merged_by_position(mesh, without_handler(execution)));
  });
  return picture.png();
}

}  // namespace meshweld
