#include "formats/ply/layout.hpp"
#include "formats/text/print_row.hpp"
#include "mesh/bulk.hpp"

namespace meshweld::io {
namespace {

void write_text_rows(const PlyOutputTable& table, u64 begin, u64 end, Bytes& out) {
  for (u64 row = begin; row < end; ++row) {
    u64 numbers = 1;
    for (const PlyOutput& o : table.outputs) numbers += 1 + o.start(row + 1) - o.start(row);
    char* const start = out.room(numbers * (longest_number + 1));
    char* at = start;
    for (const PlyOutput& o : table.outputs) {
      const u64 count = o.start(row + 1) - o.start(row);
      if (o.property.list) at = print(print(at, " "), count);
      at = print_row(at, o.numbers, o.start(row), count);
    }
    std::memmove(start, start + 1, at - start - 1);  // The first number needs no space before it.
    at[-1] = '\n';
    out.end_at(at);
  }
}

/// Whether a property lies right after a run of bytes that starts with another, as y lies after x.
bool continues_run(const PlyOutput& first, u64 run, const PlyOutput& next) {
  return !first.property.list && !next.property.list && next.numbers.type == first.numbers.type &&
         next.numbers.stride == first.numbers.stride && next.numbers.data == first.numbers.data + run;
}

/// Writes rows whose lists are as long as the first one's, a property at a time.
void write_alike_rows(const PlyOutputTable& table, u64 row, u64 count, bool swapped, Bytes& out) {
  const auto items = [&](const PlyOutput& o) { return o.start(row + 1) - o.start(row); };
  u64 row_size = 0;
  for (const PlyOutput& o : table.outputs) {
    row_size += (o.property.list ? size_of(o.property.count_type.scalar) : 0) + items(o) * size_of(o.numbers.type);
  }
  char* const start = out.room(count * row_size);
  auto* at = reinterpret_cast<std::byte*>(start);
  for (auto next = table.outputs.begin(); next != table.outputs.end();) {
    const PlyOutput& o = *next++;
    const u64 length = items(o);
    if (o.property.list) {
      const u64 width = size_of(o.property.count_type.scalar);
      copy_runs(at, row_size, reinterpret_cast<const std::byte*>(&length), 0, count, width, swapped ? width : 1);
      at += width;
    }
    const u64 width = size_of(o.numbers.type);
    u64 run = length * width;
    for (; next != table.outputs.end() && continues_run(o, run, *next); ++next) run += width;
    copy_runs(at, row_size, o.numbers.data + o.start(row) * o.numbers.stride, length * o.numbers.stride, count, run,
              swapped ? width : 1);
    at += run;
  }
  out.end_at(start + count * row_size);
}

void write_binary_rows(const PlyOutputTable& table, u64 begin, u64 end, bool swapped, Bytes& out) {
  constexpr u64 cached_rows = 1024;
  while (begin < end) {
    u64 alike = std::min(end, begin + cached_rows);
    for (const PlyOutput& o : table.outputs) {
      if (o.offsets == nullptr) continue;
      u64 row = begin + 1;
      while (row < alike && o.offsets[row + 1] - o.offsets[row] == o.offsets[begin + 1] - o.offsets[begin]) ++row;
      alike = row;
    }
    write_alike_rows(table, begin, alike - begin, swapped, out);
    begin = alike;
  }
}

PlyEncoding choose_encoding(const PlyHeader& earlier, Encoding asked) {
  if (asked == Encoding::ascii) return PlyEncoding::ascii;
  return asked == Encoding::binary && earlier.encoding == PlyEncoding::ascii ? PlyEncoding::little_endian
                                                                             : earlier.encoding;
}

/// Comments that are as they were read keep their very lines, `obj_info` among them.
std::vector<std::string> notes_for(const Mesh& mesh, const PlyHeader& earlier) {
  std::vector<std::string> notes;
  for (std::size_t c = 0; c < mesh.comments.size(); ++c) {
    const bool unchanged = c < earlier.comments.size() && mesh.comments[c] == earlier.comments[c];
    std::string note = unchanged ? earlier.notes[c] : std::string(trim("comment " + one_line(mesh.comments[c])));
    // Readers that search for this word would end the header here.
    for (std::size_t at = note.find("end_header"); !unchanged && at != std::string::npos;
         at = note.find("end_header", at))
      note[note.find('_', at)] = ' ';
    notes.push_back(std::move(note));
  }
  return notes;
}

void warn_of_unshown_types(const PlyHeader& header, const Target& target) {
  std::vector<std::string> unshown;
  for (const PlyElement& element : header.elements) {
    if (element.rows == 0 || !is_one_of(element.name, {"vertex", "face"})) continue;
    for (const PlyProperty& property : element.properties) {
      if (is_colour(property) && property.type.scalar >= Scalar::float32)
        add_once(unshown, "colours that are not bytes");
      if (is_uv(property) && property.type.scalar == Scalar::float64) add_once(unshown, "UVs that are doubles");
    }
  }
  if (unshown.empty() || target.options.precision == Precision::float32) return;
  target.warn(message("MeshLab does not show {}; `precision` float writes colours as bytes and UVs as floats",
                      join(unshown, " or ")));
}

}  // namespace

void write_ply(MeshRows& rows, Target& target) {
  const PlyHeader earlier = earlier_header(rows.outline());
  PlyHeader header;
  header.encoding = choose_encoding(earlier, target.options.encoding);
  const bool text = header.encoding == PlyEncoding::ascii;
  fit_to_ply(rows, earlier, target, text);
  if (rows.vertex_count() > max_vertices) {
    target.fail(
        message("{} vertices are more than PLY can index; OBJ and STL can hold them", with_commas(rows.vertex_count())),
        ErrorCode::too_large);
  }
  const PlyLayout layout(rows, earlier, target.options, text);
  header.notes = notes_for(rows.outline(), earlier);
  header.elements = layout.elements();
  warn_of_unshown_types(header, target);

  rows.write_blocks(target, [&](Block& block) {
    if (block.writes_text) block.sink.write(header_text(header));
    std::deque<Array<std::byte>> converted;
    const std::vector<PlyOutputTable> tables = layout.tables_of(block.mesh, converted);
    for (std::size_t t = 0; t < tables.size(); ++t) {
      const PlyOutputTable& table = tables[t];
      if (table.outputs.empty() || !(table.kind || block.writes_text)) continue;
      block.start_section(1 + t);
      block.sink.write_rows(table.rows, [&](u64 begin, u64 end, Bytes& out) {
        if (text) {
          write_text_rows(table, begin, end, out);
        } else {
          write_binary_rows(table, begin, end, header.encoding == PlyEncoding::big_endian, out);
        }
      });
    }
  });
}

}  // namespace meshweld::io
