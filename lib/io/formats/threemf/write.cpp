// A new 3MF file from a mesh: an object and a build item for each of its objects.
#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/obj/materials.hpp"
#include "formats/threemf/geometry.hpp"
#include "formats/threemf/palette.hpp"
#include "formats/threemf/rows.hpp"
#include "formats/threemf/threemf.hpp"
#include "mesh/apply.hpp"
#include "mesh/bulk.hpp"
#include "mesh/rounding.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

/// Vertices that are not finite keep their numbers and move to the origin. The triangles at them go.
void remove_non_finite(Mesh& mesh, Target& target) {
  if (!drop_elements_at_no_place(mesh)) return;
  target.lose("positions that are not finite, and the faces at them");
  const Positions positions(mesh.positions.view());
  const u64 count = mesh.vertex_count();
  const u64 row_size = mesh.positions.view().row_size();
  for (u64 vertex = 0; vertex < count; ++vertex) {
    if (!is_finite(positions[vertex])) std::memset(&mesh.positions.data[vertex * row_size], 0, row_size);
  }
}

/// Readers hold coordinates in floats, and the 3MF Consortium's lib3mf refuses any above a limit. Returns the attribute
/// that puts the object's build item back in place, if it needs one.
std::string move_near_origin(Mesh& object, const Target& target) {
  constexpr double largest_read = 1e9;
  const auto origin = move_to_local_origin(object, largest_read);
  if (largest_coordinate(bounds(object.positions.view(), on_this_cpu())) > largest_read)
    target.fail("the mesh is over 2,000 km wide, which readers of 3MF refuse; `scale` makes it smaller");
  fit_precision(object, target, Storage::text);
  if (const std::optional<std::string> move = visible_rounding(object))
    target.report_loss(message("readers of 3MF round to float, which moves vertices {}", *move));
  if (!origin) return "";
  return message(R"( transform="1 0 0 0 1 0 0 0 1 {} {} {}")", (*origin)[0], (*origin)[1], (*origin)[2]);
}

/// As many of the comments as lib3mf reads, which refuses a file with a longer text.
std::string description_of(const Mesh& mesh, Target& target) {
  constexpr std::size_t longest_text = 60000;
  std::vector<std::string> kept;
  std::size_t length = 0;
  for (const std::string& comment : mesh.comments) {
    if (names_texture(comment)) continue;
    length += escape_xml(comment + "\n").size();
    if (length <= longest_text) kept.push_back(comment);
  }
  if (length > longest_text) target.lose("comments beyond their first 60,000 bytes");
  return escape_xml(join(kept, "\n"));
}

class ModelWriter {
 public:
  ModelWriter(Mesh& mesh, Target& target) : mesh_(mesh), target_(target), palette_(mesh, target) { gather_objects(); }

  void write() {
    constexpr double text_share = 0.3;
    std::string model;
    Sink sink([&](std::string_view bytes) { model += bytes; }, false);
    in_stage(text_share, [&] { write_model(sink); });
    sink.finish();
    const Stage rest(1);
    write_new_package(std::move(model), palette_.take_images(), target_);
  }

 private:
  struct NewObject {
    std::string_view name;
    Range faces;
    Array<Properties> properties;
    std::string placement{};  ///< An attribute of its build item.
  };

  void gather_objects() {
    const std::vector<u32> object_of_part = number_objects(mesh_);
    std::size_t end = 0;
    while (end < mesh_.parts.size()) {
      const std::size_t first = end;
      while (end < mesh_.parts.size() && object_of_part[end] == object_of_part[first]) ++end;
      const Range faces{mesh_.parts[first].first_face, elements_of_part(mesh_, end - 1).end};
      if (faces.begin != faces.end)
        objects_.push_back({mesh_.parts[first].object, faces, palette_.properties_of(first, end)});
    }
  }

  void write_model(Sink& sink) {
    sink.write(
        message("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<model unit=\"millimeter\" xmlns=\"{}\"", core_namespace));
    if (palette_.needs_material_extension()) sink.write(message(" xmlns:m=\"{}\"", material_namespace));
    sink.write(">\n");
    const std::string description = description_of(mesh_, target_);
    if (!description.empty()) sink.write(message("<metadata name=\"Description\">{}</metadata>\n", description));
    sink.write("<resources>\n");
    palette_.write_groups(sink);
    const u64 first_id = palette_.first_free_id();
    for (std::size_t number = 0; number < objects_.size(); ++number) {
      const Stage stage(1.0 / static_cast<double>(objects_.size() - number));
      write_object(sink, objects_[number], first_id + number);
    }
    sink.write("</resources>\n<build>\n");
    for (std::size_t number = 0; number < objects_.size(); ++number)
      sink.write(message("<item objectid=\"{}\"{}/>\n", first_id + number, objects_[number].placement));
    sink.write("</build>\n</model>\n");

    if (std::ranges::find(local_vertex_, no_index) != local_vertex_.end()) target_.lose("vertices that no face uses");
    if (vertices_written_ > mesh_.vertex_count()) target_.copied_vertices = vertices_written_ - mesh_.vertex_count();
  }

  /// An object gets the vertices that it uses, in their order; one that is alone gets all.
  Array<u32> vertices_of(const NewObject& object) const {
    if (objects_.size() == 1) return counting(mesh_.vertex_count());
    const u32* corners = mesh_.faces.indices.data();
    Array<u32> vertices(corners + 3 * object.faces.begin, corners + 3 * object.faces.end);
    std::ranges::sort(vertices);
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    return vertices;
  }

  void write_object(Sink& sink, NewObject& object, u64 id) {
    constexpr double vertex_share = 0.4;
    const Array<u32> vertices = vertices_of(object);
    for (u32 local = 0; local < vertices.size(); ++local) {
      local_vertex_[vertices[local]] = local;
      if (vertices[local] != vertices_written_ + local) target_.renumbered = true;
    }
    vertices_written_ += vertices.size();
    const auto corners = std::span(mesh_.faces.indices).first(3 * object.faces.end).subspan(3 * object.faces.begin);
    Mesh own{.positions = take_rows(mesh_.positions, vertices), .faces = {look_up(corners, local_vertex_)}};
    object.placement = move_near_origin(own, target_);

    sink.write(message(R"(<object id="{}" type="model")", id));
    if (!object.name.empty()) sink.write(message(" name=\"{}\"", escape_xml(object.name)));
    if (!object.properties.empty())
      sink.write(message(R"( pid="{}" pindex="{}")", object.properties[0].group, object.properties[0].entries[0]));
    sink.write(">\n<mesh>\n<vertices>");
    in_stage(vertex_share, [&] { write_vertices(sink, "\n<vertex", own.positions); });
    sink.write("\n</vertices>\n<triangles>");
    const Stage rest(1);
    sink.write_rows(object.faces.end - object.faces.begin, [&](u64 begin, u64 end, Bytes& out) {
      for (u64 triangle = begin; triangle < end; ++triangle)
        append_triangle(out, own.faces.view()[triangle], object, triangle);
    });
    sink.write("\n</triangles>\n</mesh>\n</object>\n");
  }

  static void append_triangle(Bytes& out, std::span<const u32> corners, const NewObject& object, u64 triangle) {
    out.append("\n<triangle");
    append_corners(out, std::array{corners[0], corners[1], corners[2]});
    if (!object.properties.empty()) {
      const auto& [group, entries] = object.properties[triangle];
      append_attribute(out, "pid", group);
      append_attribute(out, "p1", entries[0]);
      if (entries[1] != entries[0] || entries[2] != entries[0]) {
        append_attribute(out, "p2", entries[1]);
        append_attribute(out, "p3", entries[2]);
      }
    }
    out.append("/>");
  }

  const Mesh& mesh_;
  Target& target_;
  Palette palette_;
  std::vector<NewObject> objects_;
  /// For each vertex, its number in the last object that used it.
  Array<u32> local_vertex_ = Array<u32>(mesh_.vertex_count(), no_index);
  u64 vertices_written_ = 0;
};

}  // namespace

void write_new_file(Mesh& mesh, Target& target) {
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  make_portable(mesh);
  assign_texture_materials(mesh);
  if (mesh.lines.size() != 0) target.lose("lines");
  if (mesh.points.size() != 0) target.lose("points");
  CleanFaces no_lines;
  replace_elements(mesh, &Mesh::lines, no_lines, 2);
  if (make_triangles(mesh) != 0) target.lose("faces of fewer than three corners");
  remove_non_finite(mesh, target);
  if (make_valid(mesh)) target.renumbered = true;
  ModelWriter(mesh, target).write();
  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::group, &Part::smoothing});
}

}  // namespace meshweld::io::threemf
