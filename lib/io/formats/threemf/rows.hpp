// The elements that a mesh has many of.
#pragma once

#include <span>
#include <string_view>

#include "file/sink.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io::threemf {

/// Writes `opening`, such as "\n<vertex", and the rest of the element, for each row of 3D positions.
void write_vertices(Sink& sink, std::string_view opening, const Column& positions);

/// Appends ` name="value"`.
void append_attribute(Bytes& out, std::string_view name, u64 value);

/// Appends the attributes v1, v2 and v3.
void append_corners(Bytes& out, std::span<const u32, 3> vertices);

}  // namespace meshweld::io::threemf
