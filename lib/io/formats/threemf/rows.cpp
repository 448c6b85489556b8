#include "formats/threemf/rows.hpp"

#include <array>

#include "base/print.hpp"

namespace meshweld::io::threemf {
namespace {

template <class T>
void append_number_attribute(Bytes& out, std::string_view name, T value) {
  constexpr std::size_t punctuation = 4;
  char* at = out.room(name.size() + longest_number + punctuation);
  *at++ = ' ';
  at = print(at, name);
  at = print(at, "=\"");
  at = print(at, value);
  *at++ = '"';
  out.end_at(at);
}

template <class T>
void write_vertices_as(Sink& sink, std::string_view opening, std::span<const T> numbers) {
  sink.write_rows(numbers.size() / 3, [&](u64 begin, u64 end, Bytes& out) {
    for (u64 vertex = begin; vertex < end; ++vertex) {
      out.append(opening);
      append_number_attribute(out, "x", numbers[3 * vertex]);
      append_number_attribute(out, "y", numbers[3 * vertex + 1]);
      append_number_attribute(out, "z", numbers[3 * vertex + 2]);
      out.append("/>");
    }
  });
}

}  // namespace

void write_vertices(Sink& sink, std::string_view opening, const Column& positions) {
  if (positions.type == Scalar::float32) {
    write_vertices_as(sink, opening, positions.values<float>());
  } else {
    write_vertices_as(sink, opening, positions.values<double>());
  }
}

void append_attribute(Bytes& out, std::string_view name, u64 value) { append_number_attribute(out, name, value); }

void append_corners(Bytes& out, std::span<const u32, 3> vertices) {
  append_attribute(out, "v1", vertices[0]);
  append_attribute(out, "v2", vertices[1]);
  append_attribute(out, "v3", vertices[2]);
}

}  // namespace meshweld::io::threemf
