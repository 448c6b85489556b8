#include <cmath>

#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/stl/colours.hpp"
#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "formats/text/print_row.hpp"
#include "mesh/apply.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

struct Solid {
  std::string name;
  Range parts;  ///< Empty if it is the whole mesh.

  [[nodiscard]] Range faces_in(const Mesh& block) const {
    if (parts.size() == 0) return {0, block.faces.size()};
    return {elements_of_part(block, parts.begin).begin, elements_of_part(block, parts.end - 1).end};
  }
};

/// The words of the comments that have the form of SPACE=RAS, by which medical programs say what the axes mean.
/// No more are taken than a header holds.
std::string settings_in(const std::vector<std::string>& comments) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> settings;
  for (const std::string& comment : comments) {
    for (const std::string_view word : split_words(comment)) {
      const std::string_view key = word.substr(0, word.find('='));
      const bool is_setting = !key.empty() && key.size() + 1 < word.size() && std::ranges::all_of(key, is_capital);
      if (!is_setting || key == "COLOR" || key == "MATERIAL") continue;
      add_once(settings, one_line(std::string(word)));
      if (join(settings, " ").size() > stl_header_size) settings.pop_back();
    }
  }
  return join(settings, " ");
}

std::vector<Solid> solids_of(MeshRows& rows) {
  const Mesh& mesh = rows.outline();
  const std::vector<u32> objects = number_objects(mesh);
  const bool from_stl = comes_from(mesh, stl_codec.traits);
  std::vector<Solid> solids;
  for (std::size_t p = 0; p < objects.size(); ++p) {
    if (p == 0 || objects[p] != objects[p - 1]) solids.push_back({one_line(mesh.parts[p].object), {p, p}});
    ++solids.back().parts.end;
  }
  const auto is_empty = [&](const Solid& solid) {
    return rows.faces_of_part(solid.parts.begin).begin == rows.faces_of_part(solid.parts.end - 1).end;
  };
  if (!from_stl) std::erase_if(solids, is_empty);
  if (solids.empty()) solids.push_back({from_stl && !mesh.comments.empty() ? one_line(mesh.comments[0]) : "", {0, 0}});
  const std::string settings = settings_in(mesh.comments);
  std::string& name = solids[0].name;
  if (name.find(settings) == std::string::npos) name += (name.empty() ? "" : " ") + settings;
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
  std::string header = solids.size() == 1 ? solids[0].name : settings_in(mesh.comments);
  // Either would mislead a reader: one into taking the file for text, the other about the colour words.
  if (starts_like(header, "solid")) header.insert(0, "name ");
  if (const std::size_t tag = header.find("COLOR="); tag != std::string::npos) header[tag + 5] = ' ';
  if (header.size() > stl_header_size) target.lose("a name of over 80 bytes");
  header.resize(stl_header_size, ' ');
  return header;
}

/// Takes the normals of a block's facets, and gives its positions their type.
Column take_facet_normals(Mesh& block, Scalar position_type) {
  if (block.positions.components == 2) block.positions = reshape(block.positions, block.positions.type, 3);
  std::optional<Column> normals = take_attribute(block.faces.attributes, Usage::normal, 3, 3);
  if (!normals) normals = winding_normals(block);
  set_precision(block, position_type);
  return std::move(*normals);
}

std::optional<Column> take_words(Elements& faces, const Facts& of_colours, std::string_view header) {
  const Column* own = find_column(faces.attributes, stl_word_name);
  std::optional<Column> words;
  if (own != nullptr && own->type == Scalar::uint16) words = take_attribute(faces.attributes, stl_word_name, 1, 1);
  if (words) return words;
  const std::optional<Column> colours = take_colours(faces.attributes, of_colours);
  return colours ? std::optional(words_from_colours(*colours, header)) : std::nullopt;
}

void write_binary_facets(const Mesh& mesh, const Column& normals, const std::optional<Column>& words, Sink& sink) {
  sink.write_rows(mesh.faces.size(), [&](u64 begin, u64 end, Bytes& out) {
    char* at = out.room((end - begin) * stl_facet_size);
    for (u64 f = begin; f < end; ++f, at += stl_facet_size) {
      std::memcpy(at, &normals.data[12 * f], 12);
      for (u64 c = 0; c < 3; ++c)
        std::memcpy(at + 12 + 12 * c, &mesh.positions.data[12 * u64{mesh.faces.indices[3 * f + c]}], 12);
      const u16 word = words ? load<u16>(&words->data[2 * f]) : u16{0};
      std::memcpy(at + 48, &word, sizeof word);
    }
    out.end_at(at);
  });
}

void write_binary(MeshRows& rows, const std::vector<Solid>& solids, Target& target) {
  if (rows.face_count() > no_index)
    target.fail(message("a binary STL has a limit of {} triangles", no_index), ErrorCode::too_large);
  const auto count = static_cast<u32>(rows.face_count());
  const std::string header = binary_header(rows.outline(), solids, target);
  const Facts of_colours = gather_colour_facts(rows, Rows::faces);
  rows.write_blocks(target, [&](Block& block) {
    Column normals = take_facet_normals(block.mesh, Scalar::float32);
    if (normals.type != Scalar::float32) normals = as_floats(normals);
    if (block.writes_text) {
      block.sink.write(header);
      block.sink.write({reinterpret_cast<const char*>(&count), sizeof count});
    }
    block.start_section(1);
    write_binary_facets(block.mesh, normals, take_words(block.mesh.faces, of_colours, header), block.sink);
  });
}

void write_text(Block& block, Scalar position_type, const std::vector<Solid>& solids) {
  const Column normal_column = take_facet_normals(block.mesh, position_type);
  const Mesh& mesh = block.mesh;
  constexpr u64 sections_of_a_solid = 3;
  Sink& sink = block.sink;
  const Stream normals = stream_of(normal_column.view());
  const Stream positions = stream_of(mesh.positions.view());
  for (const Solid& solid : solids) {
    std::string name = (solid.name.empty() ? "" : " ") + solid.name + "\n";
    // A reader that goes word by word would take this for the first facet.
    const std::string small = lower(name);
    for (std::size_t at = small.find("facet normal"); at != std::string::npos; at = small.find("facet normal", at + 1))
      name[small.find(' ', at)] = '_';
    const u64 section = sections_of_a_solid * solid.parts.begin;
    block.start_section(section);
    if (block.writes_text) sink.write("solid" + name);
    block.start_section(section + 1);
    const Range own = solid.faces_in(mesh);
    sink.write_rows(own.size(), [&](u64 begin, u64 end, Bytes& out) {
      for (u64 f = own.begin + begin; f < own.begin + end; ++f) {
        char* at = print(out.room(128 + 12 * (longest_number + 1)), "facet normal");
        at = print(print_row(at, normals, f, 3), "\n outer loop");
        for (u64 c = 0; c < 3; ++c)
          at = print_row(print(at, "\n  vertex"), positions, mesh.faces.indices[3 * f + c], 3);
        out.end_at(print(at, "\n endloop\nendfacet\n"));
      }
    });
    block.start_section(section + 2);
    if (block.writes_text) sink.write("endsolid" + name);
  }
}

bool writes_text_stl(const Mesh& mesh, Encoding encoding) {
  if (encoding != Encoding::keep) return encoding == Encoding::ascii;
  return comes_from(mesh, stl_codec.traits) && origin_of(mesh).text;
}

}  // namespace

bool fit_to_stl(Mesh& mesh, const WriteOptions& options) {
  if (!writes_text_stl(mesh, options.encoding) || options.precision == Precision::float32)
    set_precision(mesh, Scalar::float32);
  return false;
}

void write_stl(MeshRows& rows, Target& target) {
  const Mesh& outline = rows.outline();
  const bool text = writes_text_stl(outline, target.options.encoding);
  if (outline.lines.size() != 0) target.lose("lines");
  if (outline.points.size() != 0 || (rows.face_count() == 0 && rows.vertex_count() != 0)) target.lose("points");
  if (rows.cut_polygons() != 0) target.lose("faces of fewer than three corners");
  const Scalar position_type = choose_precision(rows, target, text ? Storage::text : Storage::only_float);

  const std::vector<Solid> solids = solids_of(rows);
  if (text) {
    rows.write_blocks(target, [&](Block& block) { write_text(block, position_type, solids); });
  } else {
    write_binary(rows, solids, target);
  }
  lose_attributes(outline, rows.face_count(), target);
  lose_names(outline, target, {&Part::group, &Part::material, &Part::smoothing});
}

}  // namespace meshweld::io
