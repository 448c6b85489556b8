#include <limits>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"
#include "formats/obj/polypaint.hpp"
#include "formats/text/print_row.hpp"
#include "scene/materials.hpp"
#include "scene/statements.hpp"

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

/// What all blocks have to agree on.
struct ObjLayout {
  bool vertices_first;        ///< Some element uses a vertex of a later part, which many readers refuse.
  std::size_t part_of_pools;  ///< The `vt` and `vn` lines go before the first element.
  Facts of_colours;
  Column polypaint;  ///< A row for each vertex, or none.
};

std::size_t first_part_with_elements(const Mesh& mesh) {
  const auto follows_elements = [](const Part& part) {
    return part.first_face + part.first_line + part.first_point != 0;
  };
  return std::ranges::find_if(mesh.parts, follows_elements) - mesh.parts.begin() - 1;
}

/// What `v` lines hold besides the position.
struct VertexExtras {
  std::optional<Column> weights{};
  std::optional<Column> colours{};
};

/// Those of `v` lines, which are written as they were read.
bool has_own_colours(const Mesh& mesh) {
  const Column* colours = find_column(mesh.attributes, Usage::color);
  return colours != nullptr && comes_from(mesh, obj_codec.traits) && colours->type == Scalar::float64;
}

VertexExtras take_extras(Mesh& mesh, const Facts& of_colours) {
  VertexExtras extras{.weights = take_attribute(mesh.attributes, Usage::homogeneous_w, 1, 1)};
  if (has_own_colours(mesh)) {
    Column* colours = find_column(mesh.attributes, Usage::color);
    extras.colours = std::move(*colours);
    mesh.attributes.erase(mesh.attributes.begin() + (colours - mesh.attributes.data()));
  } else if (const std::optional<Column> rgba = take_colours(mesh.attributes, of_colours)) {
    extras.colours = reshape(*rgba, rgba->type, 3);
  }
  return extras;
}

void lose_what_v_lines_lack(MeshRows& rows, const Facts& of_colours, Target& target) {
  const Mesh& mesh = rows.outline();
  const Column* colours = find_column(mesh.attributes, Usage::color);
  if (colours == nullptr || rows.vertex_count() == 0) return;
  const auto has_no_alpha = [&](const Mesh& block) {
    std::vector<Column> copy{*find_column(block.attributes, Usage::color)};
    const std::optional<Column> rgba = take_colours(copy, of_colours);
    return !rgba || is_opaque(*rgba);
  };
  if (!has_own_colours(mesh) && colours->components != 3 && !rows.holds(Rows::vertices, has_no_alpha))
    target.lose("vertex alpha");
  const bool fill_every_line = !(has_own_colours(mesh) && colours->is_list());
  if (fill_every_line && find_column(mesh.attributes, Usage::homogeneous_w) != nullptr) target.lose("vertex w");
}

/// The lines of one block.
class ObjLines {
 public:
  ObjLines(Block& block, const ObjLayout& layout)
      : block_(block),
        mesh_(block.mesh),
        polypaint_(layout.polypaint),
        extras_(take_extras(block.mesh, layout.of_colours)) {
    const Mesh& mesh = mesh_;
    auto places_left = std::ranges::count_if(mesh.parts, has_polypaint_place);
    u64 vertices_added = 0;
    for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
      if (has_polypaint_place(mesh.parts[p])) {
        add(Kind::before_polypaint, {p, p + 1});
        add_polypaint_up_to(vertices_added);
        --places_left;
      }
      add(Kind::statements, {p, block.writes_text ? p + 1 : p});
      const u64 vertices_end = layout.vertices_first ? mesh.vertex_count() : vertices_of_part(mesh, p).end;
      add(Kind::vertices, {vertices_added, vertices_end});
      vertices_added = vertices_end;
      if (places_left == 0) add_polypaint_up_to(vertices_added);
      if (p == layout.part_of_pools) {
        add(Kind::uvs, {0, block.pools[0].rows()});
        add(Kind::normals, {0, block.pools[1].rows()});
      }
      add(Kind::faces, elements_of_part(mesh, p));
      add(Kind::lines, elements_of_part(mesh, p, element_kinds[line_kind]));
      add(Kind::points, elements_of_part(mesh, p, element_kinds[point_kind]));
    }
  }

  void write() const {
    if (block_.section == nullptr) {
      block_.sink.write_pieces(pieces_.size(), [&](u64 k, Bytes& out) {
        for (const Run& run : pieces_[k]) print_run(run, out);
      });
      return;
    }
    for (const std::vector<Run>& piece : pieces_) {
      for (const Run& run : piece) {
        block_.start_section(run.section);
        block_.sink.write_pieces(1, [&](u64 /*k*/, Bytes& out) { print_run(run, out); });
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
      case Kind::polypaint: return print_polypaint(polypaint_, range, out);
      case Kind::statements: return statements(range.begin, out);
      case Kind::vertices: return vertices(range, out);
      case Kind::uvs: return values("vt", block_.pools[0], range, out);
      case Kind::normals: return values("vn", block_.pools[1], range, out);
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
    while (painted_ < std::min(vertex, polypaint_.rows())) {
      const Range line{painted_, std::min(vertex, painted_ + polypaint_line_length)};
      make_room();
      pieces_.back().push_back({Kind::polypaint, line});
      --room_;
      painted_ = line.end;
    }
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
    if (!extras_.weights && !extras_.colours) {
      values("v", mesh_.positions, range, out);
      return;
    }
    const Stream positions = stream_of(mesh_.positions.view());
    const Stream weights = extras_.weights ? stream_of(extras_.weights->view()) : Stream();
    const Column none;
    const Column& colours = extras_.colours ? *extras_.colours : none;
    const Stream channels = stream_of(colours.view());
    for (u64 v = range.begin; v < range.end; ++v) {
      const u64 count = colours.is_list()      ? colours.offsets[v + 1] - colours.offsets[v]
                        : colours.data.empty() ? 0
                                               : colours.components;
      char* at = print_row(print(out.room((5 + count) * (longest_number + 1)), "v"), positions, v, 3);
      if (count != 0) {
        at = print_row(at, channels, colours.is_list() ? colours.offsets[v] : v, count);
      } else if (extras_.weights && weights.number(v, 0) != 1) {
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
    std::visit([&](const auto& rows) { print_elements("flp"[kind], view, range, rows, out); }, block_.corners[kind]);
  }

  template <class Index>
  static void print_elements(char keyword, FaceView view, Range range, const CornerRows<Index>& rows, Bytes& out) {
    constexpr Index none = std::numeric_limits<Index>::max();
    const Index* vertex_of_corner = rows[position_pool].data();
    const Index* uv_of_corner = rows[uv_pool].empty() ? nullptr : rows[uv_pool].data();
    const Index* normal_of_corner = rows[normal_pool].empty() ? nullptr : rows[normal_pool].data();
    constexpr u64 longest_index = std::numeric_limits<Index>::digits10 + 1;
    constexpr u64 longest_corner = 3 * (longest_index + 2);  // With a keyword and a line end of its own.
    const u64 corners = view.start(range.end) - view.start(range.begin);
    char* at = out.room(corners * longest_corner + longest_number);
    for (u64 e = range.begin; e < range.end; ++e) {
      const u64 begin = view.start(e);
      const u64 end = view.start(e + 1);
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

  const Block& block_;
  const Mesh& mesh_;
  const Column& polypaint_;
  VertexExtras extras_;
  std::vector<std::vector<Run>> pieces_;
  u64 section_ = 0;
  u64 room_ = 0;
  u64 painted_ = 0;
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

void write_obj(MeshRows& rows, Target& target) {
  Mesh& mesh = rows.outline();
  if (target.options.encoding == Encoding::binary) target.fail("OBJ has no binary form", ErrorCode::invalid_argument);
  refuse_stale_geometry(mesh, target);
  if (!origin_of(mesh).format.any_properties) report_stale_numbers(mesh, target, "lines");
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  fit_precision(rows, target, Storage::text);
  place_materials(mesh, target);
  if (mesh.positions.components == 2)
    rows.edit(Rows::vertices, [](Mesh& block) { block.positions = reshape(block.positions, block.positions.type, 3); });
  rows.pool_uvs_and_normals();
  Column polypaint = has_polypaint(mesh) ? take_polypaint(rows.whole("polypaint")) : Column();
  const ObjLayout layout{rows.refers_forward(), first_part_with_elements(mesh),
                         gather_colour_facts(rows, Rows::vertices), std::move(polypaint)};
  lose_what_v_lines_lack(rows, layout.of_colours, target);

  Bytes head;
  for (const std::string& comment : mesh.comments)
    append_line(head, (comment.empty() || comment[0] == '#' ? "#" : "# ") + comment);
  for (const std::string& library : mesh.material_libraries) append_line(head, "mtllib " + library);
  // A file of no bytes would read as a failed download, and one that opens with a strange word as another format.
  if (head.view().empty() && rows.vertex_count() == 0) head.append("# no vertices\n");
  const std::vector<std::string>& opening = mesh.parts[0].statements;
  if (Part names; head.view().empty() && !opening.empty() && !apply_statement(opening[0], names))
    head.append("# OBJ\n");
  rows.write_blocks(target, [&](Block& block) {
    if (block.writes_text) block.sink.write(head.view());
    ObjLines(block, layout).write();
  });
  make_portable(mesh);
  lose_attributes(mesh, rows.face_count(), target);
}

}  // namespace meshweld::io
