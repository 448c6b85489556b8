#include "formats/threemf/store.hpp"

#include <algorithm>

#include "base/print.hpp"
#include "base/vec3.hpp"
#include "formats/threemf/rows.hpp"
#include "mesh/columns.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

constexpr std::array<u8, 3> same_corners{0, 1, 2};

/// The 2 of "v3" for the letter 'v'.
std::optional<std::size_t> corner_named(std::string_view attribute, char letter) {
  if (attribute.size() != 2 || attribute[0] != letter || attribute[1] < '1' || attribute[1] > '3') return std::nullopt;
  return attribute[1] - '1';
}

/// What a triangle says that would be wrong for another shape or order of corners, from the least to the worst.
enum class Stale { nothing, unknown_attribute, paint };

/// A slicer's paint is a tree of subdivisions in hexadecimal, root last. The root's two low bits count the sides that
/// are split, so without them the whole triangle has one state.
Stale staleness_of(const RawTag::Attribute& attribute) {
  const bool is_core =
      attribute.name == "pid" || corner_named(attribute.name, 'v') || corner_named(attribute.name, 'p');
  if (is_core || attribute.name == "face_property") return Stale::nothing;  // Bambu Studio's is of the whole face.
  const std::string_view name = attribute.name.substr(attribute.name.rfind(':') + 1);
  const bool is_paint = name.starts_with("paint_") ||
                        is_one_of(name, {"custom_supports", "custom_seam", "mmu_segmentation", "fuzzy_skin"});
  if (!is_paint) return Stale::unknown_attribute;
  const std::string_view value = attribute.value;
  const bool is_uniform = value.empty() || std::string_view("048cC").find(value.back()) != std::string_view::npos;
  return is_uniform ? Stale::nothing : Stale::paint;
}

Stale staleness_of(RawTag triangle) {
  Stale worst = Stale::nothing;
  while (const auto attribute = triangle.next()) worst = std::max(worst, staleness_of(*attribute));
  return worst;
}

class GeometryStore {
 public:
  GeometryStore(Geometry geometry, const Object& object, std::string_view text, Target& target,
                std::vector<Splice>& splices)
      : geometry_(std::move(geometry)),
        mesh_(geometry_.mesh),
        object_(object),
        text_(text),
        target_(target),
        splices_(splices) {}

  void run() {
    constexpr double vertex_share = 0.4;
    check();
    restore_first_corners();
    note_stale_attributes();
    in_stage(vertex_share, [&] {
      replace_list(object_.vertices, "vertex", [&](Sink& sink, const std::string& indent, const std::string& name) {
        write_vertices(sink, message("{}<{}", indent, name), mesh_.positions);
      });
    });
    const Stage rest(1);
    replace_list(object_.triangles, "triangle", [&](Sink& sink, const std::string& indent, const std::string& name) {
      write_triangles(sink, indent, name);
    });
    renumber_lattice();
    renumber_triangle_sets();
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { target_.fail(message("object {} {}", object_.id, cause)); }

  void check() const {
    const Positions positions(mesh_.positions.view());
    const u64 count = mesh_.vertex_count();
    if (parallel_find(count, [&](u64 vertex) { return !is_finite(positions[vertex]); }) != count)
      refuse("has a position that is not finite, which 3MF does not allow");
    const bool needs_triangles = !object_.volumes.empty() || (object_.triangle_count != 0 && object_.beam_tags.empty());
    for (const Range volume : geometry_.volumes) {
      if (needs_triangles && volume.begin == volume.end)
        refuse("would have a mesh without triangles, which 3MF does not allow; `keep_degenerate` keeps them");
    }
    if (object_.triangles.end == 0 && mesh_.faces.size() != 0) refuse("has no list of triangles to add to");
    if (mesh_.lines.size() != object_.beam_tags.size() || mesh_.points.size() != object_.ball_tags.size())
      refuse("has to keep a line for each of its beams and a point for each of its balls, and can take no others");
    if (!object_.triangle_references.empty() && !std::ranges::is_sorted(geometry_.sources, {}, &FaceSource::triangle))
      refuse("has triangle sets, so its triangles have to stay in order");
  }

  /// Starting at another corner changes nothing but what the corners' attributes mean.
  void restore_first_corners() {
    parallel_for(geometry_.sources.size(), [&](u64 face) {
      const std::array<u8, 3> corners = geometry_.sources[face].corners;
      const auto first = static_cast<u64>(std::ranges::min_element(corners) - corners.begin());
      u32* triangle = &mesh_.faces.indices[3 * face];
      const std::array<u32, 3> vertices = {triangle[0], triangle[1], triangle[2]};
      for (u64 corner = 0; corner < 3; ++corner) {
        geometry_.sources[face].corners[corner] = corners[(first + corner) % 3];
        triangle[corner] = vertices[(first + corner) % 3];
      }
    });
  }

  [[nodiscard]] bool has_gradient(u32 triangle) const {
    if (object_.properties.empty()) return false;
    const auto [first, second, third] = object_.properties[triangle].entries;
    return first != second || first != third;
  }

  void note_stale_attributes() const {
    std::vector<bool> is_taken(object_.triangle_tags.size(), false);
    bool any_unknown = false;
    bool any_stale = false;
    for (const FaceSource& source : geometry_.sources) {
      if (source.triangle == no_index) {
        any_unknown = true;
        continue;
      }
      const bool is_intact = source.corners == same_corners && !is_taken[source.triangle];
      if (is_taken[source.triangle] && has_gradient(source.triangle)) {
        refuse(
            message("has a texture or a gradient on triangle {}, which cutting that would distort; a repair to another "
                    "format interpolates it",
                    source.triangle));
      }
      is_taken[source.triangle] = true;
      const Stale stale =
          is_intact ? Stale::nothing : staleness_of(RawTag(text_, object_.triangle_tags[source.triangle]));
      if (stale == Stale::paint) {
        refuse(
            message("has painting inside triangle {}, which turning or cutting that would misplace; repair the part "
                    "before it is painted",
                    source.triangle));
      }
      any_stale = any_stale || stale != Stale::nothing;
    }
    if (any_unknown)
      target_.report_loss("faces without a 'source_triangle' and a 'source_corner' have no colour, paint or set");
    if (any_stale)
      target_.report_loss("unknown attributes of triangles that were turned over or cut are kept as they are");
  }

  /// The new children are indented as the first old one was, and have the prefix of their list.
  void replace_list(const ListMarkup& list, std::string_view child,
                    Callback<Sink&, const std::string&, const std::string&> write_children) {
    if (list.end == 0) return;
    constexpr std::size_t longest_indent = 64;
    constexpr std::string_view space = " \t\r\n";
    RawTag tag(text_, list.start_tag.begin);
    const std::string_view prefix = tag.name().substr(0, tag.name().rfind(':') + 1);
    const bool has_end_tag = list.end != list.start_tag.end;
    const u64 end_tag = has_end_tag ? text_.rfind('<', list.end - 1) : list.end;
    const std::string_view content = text_.substr(list.start_tag.end, end_tag - list.start_tag.end);
    const std::string indent(content.substr(0, std::min(content.find_first_not_of(space), longest_indent)));

    std::string written;
    Sink sink([&](std::string_view bytes) { written += bytes; }, false);
    write_children(sink, indent, message("{}{}", prefix, child));
    sink.finish();
    if (has_end_tag) {
      const u64 content_end = list.start_tag.end + (content.find_last_not_of(space) + 1);
      splices_.push_back({{list.start_tag.end, content_end}, std::move(written)});
    } else if (!written.empty()) {
      const Range closing{list.end - std::string_view("/>").size(), list.end};
      splices_.push_back({closing, message(">{}</{}>", written, tag.name())});
    }
  }

  void write_triangles(Sink& sink, const std::string& indent, const std::string& name) const {
    sink.write_rows(mesh_.faces.size(), [&](u64 begin, u64 end, Bytes& out) {
      for (u64 face = begin; face < end; ++face) {
        const std::span<const u32, 3> vertices(&mesh_.faces.indices[3 * face], 3);
        out.append(indent);
        if (geometry_.sources.empty() || geometry_.sources[face].triangle == no_index) {
          out.append("<");
          out.append(name);
          append_corners(out, vertices);
        } else {
          append_tag_of(geometry_.sources[face], vertices, out);
        }
        out.append("/>");
      }
    });
  }

  /// The old tag up to the end of its attributes, with new vertices, and properties that have followed their corners.
  void append_tag_of(const FaceSource& source, std::span<const u32, 3> vertices, Bytes& out) const {
    const Properties properties = object_.properties.empty() ? Properties{} : object_.properties[source.triangle];
    const bool moves_properties = source.corners != same_corners && properties.entries[0] != no_index;
    u64 copied = object_.triangle_tags[source.triangle];
    RawTag tag(text_, copied);
    while (const auto attribute = tag.next()) {
      const auto vertex = corner_named(attribute->name, 'v');
      const auto property = moves_properties ? corner_named(attribute->name, 'p') : std::nullopt;
      if (!vertex && !property) continue;
      const u32 value = vertex ? vertices[*vertex] : properties.entries[source.corners[property.value_or(0)]];
      out.append(text_.substr(copied, attribute->place.begin - copied));
      out.end_at(print(out.room(longest_number), value));
      copied = attribute->place.end;
    }
    out.append(text_.substr(copied, tag.offset() - copied));
  }

  /// Beams and balls keep their own numbers, so the sets that name them stay right.
  void renumber_lattice() {
    const Positions positions(mesh_.positions.view());
    for (u64 beam = 0; beam < object_.beam_tags.size(); ++beam) {
      if (positions[mesh_.lines.indices[2 * beam]] == positions[mesh_.lines.indices[2 * beam + 1]])
        target_.warn("some beams have no length; they are kept, but readers ignore them");
      splices_.push_back(set_attribute(text_, object_.beam_tags[beam], "v1", mesh_.lines.indices[2 * beam]));
      splices_.push_back(set_attribute(text_, object_.beam_tags[beam], "v2", mesh_.lines.indices[2 * beam + 1]));
    }
    for (u64 ball = 0; ball < object_.ball_tags.size(); ++ball)
      splices_.push_back(set_attribute(text_, object_.ball_tags[ball], "vindex", mesh_.points.indices[ball]));
  }

  void renumber_triangle_sets() {
    const auto first_face_from = [&](u64 triangle) -> u64 {
      const auto is_before = [&](const FaceSource& source) { return source.triangle < triangle; };
      return std::ranges::partition_point(geometry_.sources, is_before) - geometry_.sources.begin();
    };
    for (const TriangleReference& reference : object_.triangle_references) {
      const u64 tag = reference.element.begin;
      const Range faces{first_face_from(reference.triangles.begin), first_face_from(reference.triangles.end)};
      if (faces.begin >= faces.end) {
        splices_.push_back({reference.element, ""});
      } else if (RawTag(text_, tag).name().ends_with("refrange")) {
        splices_.push_back(set_attribute(text_, tag, "startindex", faces.begin));
        splices_.push_back(set_attribute(text_, tag, "endindex", faces.end - 1));
      } else {
        const std::string_view element = text_.substr(tag, reference.element.end - tag);
        std::string copies;
        for (u64 face = faces.begin; face < faces.end; ++face)
          copies += apply_splices(element, {set_attribute(element, 0, "index", face)});
        splices_.push_back({reference.element, std::move(copies)});
      }
    }
  }

  Geometry geometry_;
  Mesh& mesh_;
  const Object& object_;
  std::string_view text_;
  Target& target_;
  std::vector<Splice>& splices_;
};

}  // namespace

void store_geometry(Geometry geometry, const Object& object, std::string_view text, Target& target,
                    std::vector<Splice>& splices) {
  GeometryStore(std::move(geometry), object, text, target, splices).run();
}

void store_items(const Model& model, std::vector<Splice>& splices) {
  model.part.require_utf8();
  for (const Instance& item : model.items) {
    std::vector<std::string> numbers;
    for (std::size_t column = 0; column < 4; ++column) {
      for (const auto& row : item.placement.rows) numbers.push_back(message("{}", row[column] + 0.0));
    }
    splices.push_back(set_attribute(model.part.text(), item.tag, "transform", join(numbers, " ")));
  }
}

}  // namespace meshweld::io::threemf
