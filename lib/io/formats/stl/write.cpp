#include <cmath>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/stl/colours.hpp"
#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "formats/text/print_row.hpp"
#include "mesh/apply.hpp"
#include "mesh/consensus.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

struct Solid {
  std::string name;
  Range faces;
  u64 first_part = 0;
};

std::vector<Solid> solids_of(const Mesh& mesh) {
  const std::vector<u32> objects = number_objects(mesh);
  const bool from_stl = comes_from(mesh, stl_codec.traits);
  std::vector<Solid> solids;
  for (std::size_t p = 0; p < objects.size(); ++p) {
    if (p == 0 || objects[p] != objects[p - 1])
      solids.push_back({one_line(mesh.parts[p].object), elements_of_part(mesh, p), p});
    solids.back().faces.end = elements_of_part(mesh, p).end;
  }
  if (!from_stl) std::erase_if(solids, [](const Solid& solid) { return solid.faces.begin == solid.faces.end; });
  if (solids.empty())
    solids.push_back({from_stl && !mesh.comments.empty() ? one_line(mesh.comments[0]) : "", {0, mesh.faces.size()}});
  return solids;
}

Column winding_normals(const Mesh& mesh) {
  const Positions positions(mesh.positions.view());
  Column normals = new_column("normal", Scalar::float32, 3, mesh.faces.size());
  parallel_for(mesh.faces.size(), [&, out = reinterpret_cast<Vec3<float>*>(normals.data.data())](u64 f) {
    const u32* corners = &mesh.faces.indices[3 * f];
    const Vec3<double> n = winding_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
    const double length = std::sqrt(squared_distance(n, {}));
    const auto unit = [&](double x) {
      return length > 0 && is_finite(length) ? static_cast<float>(x / length) + 0.0F : 0.0F;
    };
    out[f] = {unit(n.x), unit(n.y), unit(n.z)};
  });
  return normals;
}

std::string binary_header(const Mesh& mesh, const std::vector<Solid>& solids, Target& target) {
  const Origin& origin = origin_of(mesh);
  if (solids.size() > 1) target.lose("several solids (ASCII STL can)");
  if (comes_from(mesh, stl_codec.traits) && !origin.header.empty()) return origin.header;
  std::string header = solids.size() == 1 ? solids[0].name : "";
  // Either would mislead a reader: one into taking the file for text, the other about the colour words.
  if (starts_like(header, "solid")) header.insert(0, "name ");
  if (const std::size_t tag = header.find("COLOR="); tag != std::string::npos) header[tag + 5] = ' ';
  if (header.size() > stl_header_size) target.lose("a name of over 80 bytes");
  header.resize(stl_header_size, ' ');
  return header;
}

void write_binary(Mesh& mesh, const Column& normals, const std::vector<Solid>& solids, Target& target) {
  if (target.face_total(mesh) > no_index)
    target.fail(message("a binary STL has a limit of {} triangles", no_index), ErrorCode::too_large);
  const std::string header = binary_header(mesh, solids, target);
  const Column* own = find_column(mesh.faces.attributes, stl_word_name);
  std::optional<Column> words;
  if (own != nullptr && own->type == Scalar::uint16) words = take_attribute(mesh.faces.attributes, stl_word_name, 1, 1);
  if (!words) {
    if (const auto colours = take_colours(mesh.faces.attributes)) words = words_from_colours(*colours, header);
  }
  if (target.writes_frame()) {
    const auto count = static_cast<u32>(target.face_total(mesh));
    target.sink.write(header);
    target.sink.write({reinterpret_cast<const char*>(&count), sizeof count});
  }
  target.start_section(1);
  const Range facets = target.own_faces(mesh);
  target.sink.write_rows(facets.size(), [&](u64 begin, u64 end, Bytes& out) {
    char* at = out.room((end - begin) * stl_facet_size);
    for (u64 f = facets.begin + begin; f < facets.begin + end; ++f, at += stl_facet_size) {
      std::memcpy(at, &normals.data[12 * f], 12);
      for (u64 c = 0; c < 3; ++c)
        std::memcpy(at + 12 + 12 * c, &mesh.positions.data[12 * u64{mesh.faces.indices[3 * f + c]}], 12);
      const u16 word = words ? load<u16>(&words->data[2 * f]) : u16{0};
      std::memcpy(at + 48, &word, sizeof word);
    }
    out.end_at(at);
  });
}

void write_text(const Mesh& mesh, const Column& normal_column, const std::vector<Solid>& solids, Target& target) {
  constexpr u64 sections_of_a_solid = 3;
  Sink& sink = target.sink;
  const Stream normals = stream_of(normal_column.view());
  const Stream positions = stream_of(mesh.positions.view());
  for (const Solid& solid : solids) {
    std::string name = (solid.name.empty() ? "" : " ") + solid.name + "\n";
    // A reader that goes word by word would take this for the first facet.
    const std::string small = lower(name);
    for (std::size_t at = small.find("facet normal"); at != std::string::npos; at = small.find("facet normal", at + 1))
      name[small.find(' ', at)] = '_';
    const u64 section = sections_of_a_solid * solid.first_part;
    target.start_section(section);
    if (target.writes_frame()) sink.write("solid" + name);
    target.start_section(section + 1);
    const Range own = overlap_of(solid.faces, target.own_faces(mesh));
    sink.write_rows(own.size(), [&](u64 begin, u64 end, Bytes& out) {
      for (u64 f = own.begin + begin; f < own.begin + end; ++f) {
        char* at = print(out.room(128 + 12 * (longest_number + 1)), "facet normal");
        at = print(print_row(at, normals, f, 3), "\n outer loop");
        for (u64 c = 0; c < 3; ++c)
          at = print_row(print(at, "\n  vertex"), positions, mesh.faces.indices[3 * f + c], 3);
        out.end_at(print(at, "\n endloop\nendfacet\n"));
      }
    });
    target.start_section(section + 2);
    if (target.writes_frame()) sink.write("endsolid" + name);
  }
}

bool writes_text_stl(const Mesh& mesh, Encoding encoding) {
  if (encoding != Encoding::keep) return encoding == Encoding::ascii;
  return comes_from(mesh, stl_codec.traits) && origin_of(mesh).text;
}

}  // namespace

bool stl_writes_floats(const Mesh& mesh, const WriteOptions& options) {
  return !writes_text_stl(mesh, options.encoding) || options.precision == Precision::float32;
}

void write_stl(Mesh& mesh, Target& target) {
  const bool text = writes_text_stl(mesh, target.options.encoding);
  if (mesh.lines.size() != 0) target.lose("lines");
  if (mesh.points.size() != 0 || (mesh.faces.size() == 0 && mesh.vertex_count() != 0)) target.lose("points");
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  if (!holds_throughout(cut_polygons(mesh) == 0)) target.lose("faces of fewer than three corners");
  std::optional<Column> normals = take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
  if (!normals) normals = winding_normals(mesh);
  fit_precision(mesh, target, text ? Storage::text : Storage::only_float);

  const std::vector<Solid> solids = solids_of(mesh);
  if (text) {
    write_text(mesh, *normals, solids, target);
  } else {
    if (normals->type != Scalar::float32) normals = as_floats(*normals);
    write_binary(mesh, *normals, solids, target);
  }
  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::group, &Part::material, &Part::smoothing});
}

}  // namespace meshweld::io
