#include "preview/preview.hpp"

#include "base/text.hpp"
#include "mesh/append.hpp"
#include "mesh/face_tree.hpp"
#include "mesh/joined.hpp"
#include "mesh/validate.hpp"
#include "meshweld/preview.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

constexpr int margin = 16;
constexpr int line_height = 24;
constexpr int view_top = margin + line_height;
constexpr int counts_top = view_top + view_size + 4;
constexpr int legend_top = counts_top + 4 * line_height + margin;
constexpr int panel_width = view_size + 2 * margin;
constexpr Colour ink{30, 30, 30};

/// By `Mark`: the words and the place of each count.
struct CountLabel {
  const char* text;
  int indent;
  int line;
};
constexpr int second_column = 290;
constexpr std::array<CountLabel, mark_colours.size()> count_labels{{{"crossing faces", second_column, 3},
                                                                    {"open edges", 0, 1},
                                                                    {"non-manifold edges", 0, 2},
                                                                    {"flipped edges", second_column, 2},
                                                                    {"T-junctions", second_column, 1},
                                                                    {"non-manifold vertices", 0, 3}}};

}  // namespace

void Preview::add(const std::string& title, const Mesh& mesh, std::vector<Mesh> surfaces) {
  std::vector<u32> crossing;
  u64 first_face = 0;
  for (const Mesh& surface : surfaces) {
    for (const u32 face : crossing_faces_of(surface)) crossing.push_back(static_cast<u32>(first_face + face));
    first_face += surface.faces.size();
  }
  draw(title, mesh, append_meshes(std::move(surfaces)), std::move(crossing));
}

void Preview::draw(const std::string& title, const Mesh& mesh, const Mesh& marked,
                   std::optional<std::vector<u32>> crossing_faces) {
  if (!canvas_) {
    canvas_.emplace(2 * panel_width, legend_top + line_height + margin / 2);
    camera_ = camera_for(mesh, view_);
  }
  const int left = margin + panel_width * panels_++;
  const MarkCounts counts = draw_view(mesh, {marked, crossing_faces ? *crossing_faces : crossing_faces_of(marked)},
                                      camera_, cache_, *canvas_, left, view_top);
  canvas_->text(left, margin, title, ink);
  canvas_->text(left, counts_top,
                message("vertices: {}   faces: {}", with_commas(mesh.vertex_count()), with_commas(mesh.faces.size())),
                ink);
  for (std::size_t mark = 0; mark < counts.size(); ++mark) {
    const CountLabel& label = count_labels[mark];
    canvas_->text(left + label.indent, counts_top + label.line * line_height,
                  message("{}: {}", label.text, with_commas(counts[mark])),
                  counts[mark] != 0 ? mark_colours[mark] : ink);
  }
}

std::string Preview::png() {
  canvas_->fill(margin, legend_top - margin / 2 - 2, 2 * (panel_width - margin), 1, {200, 200, 200});
  int left = margin;
  for (const auto& [label, colour] :
       {std::pair{"front", front_colour},
        {"back", back_colour},
        {"marks have the colours of their counts; paler: hidden",
         paler(mark_colours[static_cast<std::size_t>(Mark::open_edge)], {255, 255, 255})}}) {
    canvas_->fill(left, legend_top + 1, 24, 14, colour);
    left = canvas_->text(left + 32, legend_top, label, ink) + 36;
  }
  return canvas_->png();
}

}  // namespace meshweld::io

namespace meshweld {

std::string preview(const Mesh& before, const Mesh& after, const Execution& execution, const ViewDirection& view) {
  io::Preview picture(view);
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(before);
    check_mesh(after);
    picture.add("before", before);
    picture.add("after", after);
  });
  return picture.png();
}

std::string preview(const Mesh& mesh, const Execution& execution, const ViewDirection& view) {
  io::Preview picture(view);
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    picture.add("as stored", mesh);
    picture.add("equal positions merged", merged_by_position(mesh, without_handler(execution)));
  });
  return picture.png();
}

}  // namespace meshweld
