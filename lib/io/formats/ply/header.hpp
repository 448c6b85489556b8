#pragma once

#include <string>
#include <vector>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld::io {

class Source;

enum class PlyEncoding { ascii, little_endian, big_endian };

/// A type, and which of its two names the file uses.
struct PlyType {
  Scalar scalar = Scalar::uint8;
  bool sized_name = false;  ///< "uint8" rather than "uchar".
  bool half = false;        ///< A float of 16 bits, whose `scalar` is float32.

  /// What has the bits of a number in a binary file.
  [[nodiscard]] Scalar stored() const { return half ? Scalar::uint16 : scalar; }
};

struct PlyProperty {
  std::string name;
  PlyType type{};
  bool list = false;
  PlyType count_type{};
  bool lists_corners = false;  ///< It holds the vertex numbers of a face or a strip.
};

struct PlyElement {
  std::string name;
  u64 rows = 0;
  std::vector<PlyProperty> properties{};
};

struct PlyHeader {
  PlyEncoding encoding = PlyEncoding::little_endian;
  std::vector<std::string> notes;     ///< The `comment` and `obj_info` lines, whole and in order.
  std::vector<std::string> comments;  ///< The same as a mesh holds them.
  std::vector<PlyElement> elements;
  u64 size = 0;  ///< In bytes, with the last line end.
};

bool is_ply(std::string_view bytes);

/// Also checks that the file is large enough for the counts, so that they are safe to allocate.
PlyHeader read_ply_header(const Source& source);

/// For `Codec::memory_to_weld`. 0 for a bad header, which the reader will complain of.
u64 memory_to_weld_ply(std::string_view start, u64 size);

/// The header of the PLY file that a mesh came from, or an empty one.
PlyHeader earlier_header(const Mesh& mesh);

std::string header_text(const PlyHeader& header);

}  // namespace meshweld::io
