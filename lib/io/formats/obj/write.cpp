#include <limits>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/obj/chunk.hpp"
#include "formats/obj/fit.hpp"
#include "formats/obj/materials.hpp"
#include "formats/obj/polypaint.hpp"
#include "formats/obj/statements.hpp"
#include "formats/ply/ply.hpp"
#include "formats/text/print_row.hpp"

namespace meshweld::io {
namespace {

/// A line of the user's text. One that ended in a backslash would swallow the next.
void append_line(Bytes& out, const std::string& text) {
  out.append(one_line(text));
  out.append(trim(text).ends_with('\\') ? " #\n" : "\n");
}

/// Where among a part's statements polypaint stood, or their end.
auto polypaint_place(const Part& part) { return std::ranges::find(part.statements, polypaint_keyword); }
bool has_polypaint_place(const Part& part) { return polypaint_place(part) != part.statements.end(); }

class Writer {
 public:
  Writer(const Mesh& mesh, const ObjData& data, const Target& target) : mesh_(mesh), data_(data), target_(target) {
    const bool vertices_first = target.window != nullptr ? target.window->refers_forward : refers_forward();
    auto places_left = std::ranges::count_if(mesh.parts, has_polypaint_place);
    u64 vertices_added = 0;
    for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
      if (has_polypaint_place(mesh.parts[p])) {
        add(Kind::before_polypaint, {p, p + 1});
        add_polypaint_up_to(vertices_added);
        --places_left;
      }
      add(Kind::statements, {p, target.writes_frame() ? p + 1 : p});
      const u64 vertices_end = vertices_first ? mesh.vertex_count() : vertices_of_part(mesh, p).end;
      add(Kind::vertices, overlap_of({vertices_added, vertices_end}, target.own_vertices(mesh)));
      vertices_added = vertices_end;
      if (places_left == 0) add_polypaint_up_to(vertices_added);
      const auto has_elements = [&](const ElementKind& kind) { return elements_of_part(mesh, p, kind).end != 0; };
      if (!pools_added_ && (p + 1 == mesh.parts.size() || std::ranges::any_of(element_kinds, has_elements))) {
        add(Kind::uvs, {0, data.pools[uv_pool].rows()});
        add(Kind::normals, {0, data.pools[normal_pool].rows()});
        pools_added_ = true;
      }
      add(Kind::faces, overlap_of(elements_of_part(mesh, p), target.own_faces(mesh)));
      add(Kind::lines, elements_of_part(mesh, p, element_kinds[line_kind]));
      add(Kind::points, elements_of_part(mesh, p, element_kinds[point_kind]));
    }
  }

  void write() const {
    if (target_.window == nullptr) {
      target_.sink.write_pieces(pieces_.size(), [&](u64 k, Bytes& out) {
        for (const Run& run : pieces_[k]) print_run(run, out);
      });
      return;
    }
    for (const std::vector<Run>& piece : pieces_) {
      for (const Run& run : piece) {
        target_.start_section(run.section);
        target_.sink.write_pieces(1, [&](u64 /*k*/, Bytes& out) { print_run(run, out); });
      }
    }
  }

 private:
  enum class Kind { faces, lines, points, before_polypaint, polypaint, statements, vertices, uvs, normals };

  struct Run {
    Kind kind;
    Range range;
    u64 section = 0;
  };

  void print_run(const Run& run, Bytes& out) const {
    const Range range = run.range;
    switch (run.kind) {
      case Kind::before_polypaint: return statements_before_polypaint(mesh_.parts[range.begin], out);
      case Kind::polypaint: return print_polypaint(data_.polypaint, range, out);
      case Kind::statements: return statements(range.begin, out);
      case Kind::vertices: return vertices(range, out);
      case Kind::uvs: return values("vt", data_.pools[uv_pool], range, out);
      case Kind::normals: return values("vn", data_.pools[normal_pool], range, out);
      default: return elements(static_cast<std::size_t>(run.kind), range, out);
    }
  }

  void make_room() {
    if (room_ != 0) return;
    pieces_.emplace_back();
    room_ = Sink::piece_rows;
  }

  /// Cuts long runs of lines and joins short ones, so that pieces are of one size however many parts there are.
  void add(Kind kind, Range range) {
    ++section_;
    while (range.begin < range.end) {
      make_room();
      const u64 count = std::min(room_, range.end - range.begin);
      pieces_.back().push_back({kind, {range.begin, range.begin + count}, section_});
      range.begin += count;
      room_ -= count;
    }
  }

  void add_polypaint_up_to(u64 vertex) {
    while (painted_ < std::min(vertex, data_.polypaint.rows())) {
      const Range line{painted_, std::min(vertex, painted_ + polypaint_line_length)};
      make_room();
      pieces_.back().push_back({Kind::polypaint, line});
      --room_;
      painted_ = line.end;
    }
  }

  /// Whether some element uses a vertex that a later part defines, which many readers refuse.
  [[nodiscard]] bool refers_forward() const {
    for (std::size_t p = 0; p < mesh_.parts.size() && vertices_of_part(mesh_, p).end < mesh_.vertex_count(); ++p) {
      for (const ElementKind& kind : element_kinds) {
        const FaceView view = (mesh_.*kind.elements).view();
        const Range range = elements_of_part(mesh_, p, kind);
        const auto later = [defined = vertices_of_part(mesh_, p).end](u32 index) { return index >= defined; };
        if (std::any_of(view.indices.data() + view.start(range.begin), view.indices.data() + view.start(range.end),
                        later))
          return true;
      }
    }
    return false;
  }

  static void statements_before_polypaint(const Part& part, Bytes& out) {
    for (const std::string& statement : std::span(part.statements.begin(), polypaint_place(part)))
      append_line(out, statement);
  }

  /// The part's other statements, and then whatever names those leave unsaid.
  void statements(std::size_t p, Bytes& out) const {
    const Part& part = mesh_.parts[p];
    Part said;
    for (const NameStatement& known : name_statements) {
      if (p != 0) said.*known.name = mesh_.parts[p - 1].*known.name;
    }
    bool printed = has_polypaint_place(part);
    for (const std::string& statement : part.statements) {
      apply_statement(statement, said);
      if (statement == polypaint_keyword) {
        printed = false;
      } else if (!printed) {
        append_line(out, statement);
      }
    }
    for (const auto& [keyword, name] : name_statements) {
      const bool repeats_object = name == &Part::object && part.starts_object && !said.starts_object;
      if (said.*name == part.*name && !repeats_object) continue;
      const std::string text = (part.*name).empty() && keyword == "s" ? "off" : part.*name;
      append_line(out, std::string(keyword) + (text.empty() ? "" : " ") + text);
    }
  }

  void vertices(Range range, Bytes& out) const {
    if (data_.weights.rows() == 0 && data_.colours.rows() == 0) {
      values("v", mesh_.positions, range, out);
      return;
    }
    const Stream positions = stream_of(mesh_.positions.view());
    const Stream weights = stream_of(data_.weights.view());
    const Column& colours = data_.colours;
    const Stream channels = stream_of(colours.view());
    for (u64 v = range.begin; v < range.end; ++v) {
      const u64 count = colours.is_list()      ? colours.offsets[v + 1] - colours.offsets[v]
                        : colours.data.empty() ? 0
                                               : colours.components;
      char* at = print_row(print(out.room((5 + count) * (longest_number + 1)), "v"), positions, v, 3);
      if (count != 0) {
        at = print_row(at, channels, colours.is_list() ? colours.offsets[v] : v, count);
      } else if (!data_.weights.data.empty() && weights.number(v, 0) != 1) {
        at = print_row(at, weights, v, 1);
      }
      out.end_at(print(at, "\n"));
    }
  }

  static void values(std::string_view keyword, const Column& column, Range range, Bytes& out) {
    const Stream stream = stream_of(column.view());
    for (u64 row = range.begin; row < range.end; ++row) {
      char* at = print(out.room(4 * (longest_number + 1)), keyword);
      out.end_at(print(print_row(at, stream, row, stream.components), "\n"));
    }
  }

  void elements(std::size_t kind, Range range, Bytes& out) const {
    const FaceView view = (mesh_.*element_kinds[kind].elements).view();
    if (const Window* window = target_.window) {
      const std::array rows{window->pools[position_pool].rows, window->pools[uv_pool].rows,
                            window->pools[normal_pool].rows};
      return print_elements("flp"[kind], view, range, rows, view.start(window->stand_ins_before), out);
    }
    const std::array<std::span<const u32>, 3> rows{view.indices, data_.indices[kind][uv_pool],
                                                   data_.indices[kind][normal_pool]};
    print_elements("flp"[kind], view, range, rows, 0, out);
  }

  /// `rows` has the indices of the corners from `first_corner` on, for each pool that is used.
  template <class Index>
  static void print_elements(char keyword, FaceView view, Range range, std::array<std::span<const Index>, 3> rows,
                             u64 first_corner, Bytes& out) {
    constexpr Index none = std::numeric_limits<Index>::max();
    const Index* vertex_of_corner = rows[position_pool].data();
    const Index* uv_of_corner = rows[uv_pool].empty() ? nullptr : rows[uv_pool].data();
    const Index* normal_of_corner = rows[normal_pool].empty() ? nullptr : rows[normal_pool].data();
    constexpr u64 longest_index = std::numeric_limits<Index>::digits10 + 1;
    constexpr u64 longest_corner = 3 * (longest_index + 2);  // With a keyword and a line end of its own.
    const u64 corners = view.start(range.end) - view.start(range.begin);
    char* at = out.room(corners * longest_corner + longest_number);
    for (u64 e = range.begin; e < range.end; ++e) {
      const u64 begin = view.start(e) - first_corner;
      const u64 end = view.start(e + 1) - first_corner;
      if (begin == end) continue;
      *at++ = keyword;
      for (u64 c = begin; c < end; ++c) {
        *at++ = ' ';
        at = print(at, vertex_of_corner[c] + 1);
        const Index uv = uv_of_corner == nullptr ? none : uv_of_corner[c];
        const Index normal = normal_of_corner == nullptr ? none : normal_of_corner[c];
        if (uv != none || normal != none) *at++ = '/';
        if (uv != none) at = print(at, uv + 1);
        if (normal != none) at = print(print(at, "/"), normal + 1);
      }
      *at++ = '\n';
    }
    out.end_at(at);
  }

  const Mesh& mesh_;
  const ObjData& data_;
  const Target& target_;
  std::vector<std::vector<Run>> pieces_;
  u64 section_ = 0;
  u64 room_ = 0;
  u64 painted_ = 0;
  bool pools_added_ = false;
};

/// Free-form curves and surfaces, and the creases of a subdivision surface, would have another shape.
void refuse_stale_geometry(const Mesh& mesh, const Target& target) {
  if (!has_stale_numbers(mesh)) return;
  for (const Part& part : mesh.parts) {
    for (const std::string& statement : part.statements) {
      const std::string_view keyword = keyword_of(statement);
      if (!is_one_of(keyword, {"curv", "surf", "t"})) continue;
      target.fail(message("the {} lines go by vertex numbers, which have changed; other formats leave such lines out",
                          quote(keyword)));
    }
  }
}

}  // namespace

void write_obj(Mesh& mesh, Target& target) {
  if (target.options.encoding == Encoding::binary) target.fail("OBJ has no binary form", ErrorCode::invalid_argument);
  refuse_stale_geometry(mesh, target);
  if (!comes_from(mesh, ply_codec.traits)) report_stale_numbers(mesh, target, "lines");
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  fit_precision(mesh, target, Storage::text);
  place_materials(mesh, target);
  const ObjData data = fit_to_obj(mesh, target);

  Bytes head;
  for (const std::string& comment : mesh.comments)
    append_line(head, (comment.empty() || comment[0] == '#' ? "#" : "# ") + comment);
  for (const std::string& library : mesh.material_libraries) append_line(head, "mtllib " + library);
  // A file of no bytes would read as a failed download, and one that opens with a strange word as another format.
  if (head.view().empty() && mesh.vertex_count() == 0) head.append("# no vertices\n");
  const std::vector<std::string>& opening = mesh.parts[0].statements;
  if (Part names; head.view().empty() && !opening.empty() && !apply_statement(opening[0], names))
    head.append("# OBJ\n");
  if (target.writes_frame()) target.sink.write(head.view());
  Writer(mesh, data, target).write();
}

}  // namespace meshweld::io
