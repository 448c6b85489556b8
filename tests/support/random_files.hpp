// Small STL, PLY and OBJ files that are drawn from a seed, with most of what those formats can hold.
#pragma once

#include <random>

#include "base/message.hpp"
#include "meshweld/document.hpp"
#include "support/files.hpp"

namespace meshweld::test {

class RandomFiles {
 public:
  RandomFiles(unsigned seed, const Folder& folder) : random_(seed), folder_(folder) {
    jitter_ = pick(2) == 0 ? 0.01 : 0;
    has_long_numbers_ = pick(4) == 0;
  }

  unsigned pick(unsigned choices) { return static_cast<unsigned>(random_() % choices); }

  /// `format` is "stl", "ply" or "obj". `offset` moves it along x.
  fs::path make(const std::string& stem, const std::string& format, unsigned offset) {
    draw_geometry(offset);
    if (format == "obj") return folder_.put(stem + ".obj", obj_text(stem));
    if (format == "ply") return folder_.put(stem + ".ply", ply_bytes());
    return folder_.put(stem + ".stl", pick(2) == 0 ? stl_text() : stl_bytes());
  }

 private:
  void draw_geometry(unsigned offset) {
    const unsigned side = 2 + pick(9);
    points_.assign(pick(12) == 0 ? 1 : 3 + pick(150), {});
    for (auto& point : points_) {
      point = {offset + pick(side) + jitter_ * pick(3), pick(side) + jitter_ * pick(3), pick(20) == 0 ? -0.0 : 0.0};
      if (has_long_numbers_ && pick(60) == 0) point[1] += 1.0 / 3e8;
    }
    if (pick(2) == 0) std::ranges::sort(points_);
    const bool has_polygons = pick(3) == 0;
    faces_.assign(pick(8) == 0 ? 0 : 1 + pick(120), {});
    for (std::size_t f = 0; f < faces_.size(); ++f) {
      faces_[f].resize(has_polygons && pick(9) == 0 ? 4 + pick(3) : 3);
      for (unsigned& corner : faces_[f]) corner = pick(static_cast<unsigned>(points_.size()));
      if (f == 0 || pick(10) != 0) continue;
      faces_[f] = faces_[pick(static_cast<unsigned>(f))];
      std::rotate(faces_[f].begin(), faces_[f].begin() + 1, faces_[f].end());
    }
  }

  [[nodiscard]] std::string text_of_point(unsigned point) const {
    return message("{} {} {}", points_[point][0], points_[point][1], points_[point][2]);
  }

  std::string stl_text() {
    std::string text = "solid first\n";
    for (const auto& face : faces_) {
      if (pick(25) == 0) text += message("endsolid\nsolid part{}\n", pick(3));
      text += "facet normal 0 0 0\nouter loop\n";
      for (const unsigned corner : face) text += message("vertex {}\n", text_of_point(corner));
      text += "endloop\nendfacet\n";
    }
    return text + "endsolid\n";
  }

  std::string stl_bytes() {
    std::string bytes = "a header";
    bytes.resize(80, ' ');
    const auto add = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
    add(static_cast<std::uint32_t>(faces_.size()));
    const bool has_normals = pick(2) == 0;
    const unsigned word_kinds = 1 + pick(3);  // None, colours, or colours and other data.
    for (const auto& face : faces_) {
      add(std::array<float, 3>{0, 0, has_normals && pick(40) == 0 ? 1.0F : 0.0F});
      for (unsigned k = 0; k < 3; ++k) {
        for (const double x : points_[face[k]]) add(static_cast<float>(x));
      }
      add(std::array<std::uint16_t, 3>{0, 0x83E0, 7}[pick(15) == 0 ? pick(word_kinds) : 0]);
    }
    return bytes;
  }

  std::string ply_bytes() {
    const bool has_normals = pick(3) == 0;
    const bool has_colours = pick(3) == 0;
    const bool has_quality = pick(3) == 0;
    const bool has_flags = pick(3) == 0;
    const unsigned uv_kind = pick(6);  // 0: on all faces. 1: on some.
    const bool has_camera = pick(5) == 0;
    const char* type = pick(3) == 0 ? "double" : "float";
    std::string text = message("ply\nformat ascii 1.0\ncomment made {}\nelement vertex {}\n", pick(2), points_.size());
    text += message("property {0} x\nproperty {0} y\nproperty {0} z\n", type);
    if (has_normals) text += "property float nx\nproperty float ny\nproperty float nz\n";
    if (has_colours) text += "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    if (has_quality) text += "property short quality\n";
    text += message("element face {}\nproperty list uchar {} vertex_indices\n", faces_.size(),
                    pick(2) == 0 ? "int" : "uchar");
    if (uv_kind < 2) text += "property list uchar float texcoord\n";
    if (has_flags) text += "property int flags\n";
    if (has_camera) text += "element camera 2\nproperty float focal\n";
    text += "end_header\n";
    for (unsigned point = 0; point < points_.size(); ++point) {
      text += text_of_point(point);
      if (has_normals) text += message(" {} 0 1", 0.1 * pick(3));
      if (has_colours) text += message(" {} 9 9", 200 * pick(2));
      text += has_quality ? message(" {}\n", pick(2)) : "\n";
    }
    for (const auto& face : faces_) {
      text += std::to_string(face.size());
      for (const unsigned corner : face) text += message(" {}", corner);
      const std::size_t uv_numbers = uv_kind == 1 && &face != faces_.data() && pick(2) == 0 ? 0 : 2 * face.size();
      if (uv_kind < 2) text += message(" {}", uv_numbers);
      for (std::size_t k = 0; uv_kind < 2 && k < uv_numbers; ++k) text += message(" {}", 0.5 * pick(3));
      text += has_flags ? message(" {}\n", pick(100)) : "\n";
    }
    if (has_camera) text += "35\n50\n";
    return pick(3) == 0 ? text : Document::from_bytes(text, "a.ply").to_bytes({.encoding = Encoding::binary});
  }

  std::string obj_text(const std::string& stem) {
    const unsigned colour_kind = pick(6);                   // 0: from 0 to 1. 1: from 0 to 255.
    const unsigned uv_kind = faces_.empty() ? 9 : pick(4);  // 0: one for each vertex. 1: any.
    const bool has_normals = !faces_.empty() && pick(3) == 0;
    const bool has_names = pick(2) == 0;
    const bool is_interleaved = pick(2) == 0;
    std::string text = "# a comment\n";
    if (has_names) {
      folder_.put(stem + ".mtl",
                  message("newmtl m0\nKd {} 0 0\nnewmtl m1\n{}", pick(2), pick(2) == 0 ? "map_Kd a.png\n" : ""));
      folder_.put("a.png", "a picture");
      text += message("mtllib {}.mtl\n", stem);
    }
    unsigned defined = 0;
    const auto define_up_to = [&](std::size_t end) {
      for (; defined < end; ++defined) {
        text += "v " + text_of_point(defined);
        if (colour_kind < 2) text += message(" {} 0 0", (colour_kind == 1 && pick(30) == 0 ? 255 : 1) * pick(2));
        text += "\n";
        if (uv_kind < 2)
          text += message("vt {} {}\n", 0.25 * pick(3), has_long_numbers_ && pick(50) == 0 ? 1.0 / 3 : 0);
        if (has_normals) text += message("vn {} 0 1\n", pick(3));
        if (has_names && pick(40) == 0) text += message("g group{}\n", pick(3));
      }
    };
    for (const auto& face : faces_) {
      define_up_to(is_interleaved ? 1 + std::ranges::max(face) : points_.size());
      if (has_names && pick(12) == 0)
        text += std::array{"o one\n", "o two\n", "usemtl m0\n", "usemtl m1\n", "s 1\n", "# remark\n"}[pick(6)];
      text += "f";
      for (const unsigned corner : face) {
        text += pick(4) == 0 ? message(" -{}", defined - corner) : message(" {}", corner + 1);
        if (uv_kind < 2) text += message("/{}", 1 + (uv_kind == 0 ? corner : pick(defined)));
        if (has_normals && pick(30) != 0) text += message("{}{}", uv_kind < 2 ? "/" : "//", 1 + pick(defined));
      }
      text += "\n";
    }
    define_up_to(points_.size());
    return text;
  }

  std::mt19937 random_;
  const Folder& folder_;
  double jitter_ = 0;
  bool has_long_numbers_ = false;  ///< Some that a float cannot hold.
  std::vector<std::array<double, 3>> points_;
  std::vector<std::vector<unsigned>> faces_;
};

}  // namespace meshweld::test
