#include <algorithm>
#include <optional>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/off/colours.hpp"
#include "formats/off/off.hpp"
#include "formats/text/print_row.hpp"
#include "mesh/triangulate.hpp"
#include "scene/materials.hpp"

namespace meshweld::io {
namespace {

/// For so many numbers, each with a space and perhaps ".0", and a line end.
constexpr std::size_t room_for(u64 numbers) { return numbers * (longest_number + 3) + 1; }

/// What OFF can hold of the vertices' attributes.
struct OffVertices {
  std::optional<Column> normals;
  OffColourWriter colours;
  std::optional<Column> uvs;
};

std::string off_header(const Mesh& mesh, const OffVertices& vertices) {
  const bool flat = mesh.positions.components == 2;
  return message("{}{}{}{}\n{} {} 0\n", vertices.uvs ? "ST" : "", vertices.colours.empty() ? "" : "C",
                 vertices.normals ? "N" : "", flat ? "nOFF\n2" : "OFF", mesh.vertex_count(),
                 mesh.faces.size() + mesh.lines.size() + mesh.points.indices.size());
}

void write_off_vertices(const Column& positions, const OffVertices& vertices, Sink& sink) {
  constexpr u64 most_numbers = 3 + 3 + OffColourWriter::most_numbers + 2;
  const Stream first_coordinates = stream_of(components_of(positions, 0, 1));
  const Stream other_coordinates = stream_of(components_of(positions, 1, positions.components - 1));
  sink.write_rows(positions.rows(), [&](u64 begin, u64 end, Bytes& out) {
    for (u64 v = begin; v < end; ++v) {
      char* at = out.room(room_for(most_numbers));
      const double x = first_coordinates.number(v, 0);
      at = positions.type == Scalar::float32 ? print(at, static_cast<float>(x)) : print(at, x);
      at = print_row(at, other_coordinates, v, other_coordinates.components);
      if (vertices.normals) at = print_row(at, stream_of(vertices.normals->view()), v, 3);
      at = vertices.colours.print_colour(at, v);
      if (vertices.uvs) at = print_row(at, stream_of(vertices.uvs->view()), v, 2);
      out.end_at(print(at, "\n"));
    }
  });
}

/// With `corners_apart`, each corner becomes a face of its own.
void write_off_elements(Elements& elements, bool corners_apart, bool from_off, Sink& sink) {
  const OffColourWriter colours(elements.attributes, from_off);
  const FaceView view = elements.view();
  const auto write_face = [&](u64 element, std::span<const u32> corners, Bytes& out) {
    char* at = print(out.room(room_for(1 + corners.size() + OffColourWriter::most_numbers)), corners.size());
    for (const u32 vertex : corners) at = print(print(at, " "), vertex);
    out.end_at(print(colours.print_colour(at, element), "\n"));
  };
  sink.write_rows(view.size(), [&](u64 begin, u64 end, Bytes& out) {
    for (u64 e = begin; e < end; ++e) {
      if (corners_apart) {
        for (const u32& vertex : view[e]) write_face(e, {&vertex, 1}, out);
      } else {
        write_face(e, view[e], out);
      }
    }
  });
}

}  // namespace

void write_off(Mesh& mesh, Target& target) {
  if (target.options.encoding == Encoding::binary)
    target.fail("binary OFF is not supported; it is written as text", ErrorCode::invalid_argument);
  const bool from_off = comes_from(mesh, off_codec.traits);
  if (!from_off) {
    make_portable(mesh);
    // Few programs read nOFF.
    if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  }
  fit_precision(mesh, target, Storage::text);
  split_lines(mesh);
  move_to_vertices(mesh, {Usage::normal, Usage::uv, Usage::color}, target);

  OffVertices vertices{take_attribute(mesh.attributes, Usage::normal, 3, 3), OffColourWriter(mesh.attributes, from_off),
                       take_attribute(mesh.attributes, Usage::uv, 2, 2)};
  if (!from_off) vertices.colours.add_alpha();
  target.sink.write(off_header(mesh, vertices));
  write_off_vertices(mesh.positions, vertices, target.sink);
  for (Elements* elements : {&mesh.faces, &mesh.lines, &mesh.points})
    write_off_elements(*elements, elements == &mesh.points, from_off, target.sink);
  // At the end, comments do not trouble the many readers that expect the counts on the second line.
  for (const std::string& comment : mesh.comments) target.sink.write(message("# {}\n", one_line(comment)));

  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::object, &Part::group, &Part::material, &Part::smoothing});
  if (!from_off && std::ranges::any_of(mesh.comments, names_texture)) target.lose("textures");
}

}  // namespace meshweld::io
