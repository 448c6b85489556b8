// A mesh in blocks is written by the usual writers, one window at a time. A window is a small mesh with the columns and
// all the parts of the whole, and with the rows of one block. A part whose faces all lie in other blocks has a single
// face that stands in for them. One last window, the frame, has only stand-ins, and writes all that is no row.
//
// What a window writes goes into numbered sections. The file is all sections in order, each in the order of the blocks.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mesh/parts.hpp"

namespace meshweld::io {

/// What rounding all positions of the whole mesh to float would do.
struct Narrowing {
  bool keeps_all_digits = true;
  std::optional<u64> first_too_large{};
  u64 merged = 0;
  std::optional<std::string> visible{};  ///< As from `visible_rounding`.
};

/// Values with an index for each corner, as OBJ has them.
struct WindowPool {
  Column values{};
  std::span<const u64> rows{};  ///< For each of the block's own corners; all bits are set where it has none.
};

struct Window {
  bool is_frame = false;
  u64 stand_ins_before = 0;
  u64 stand_ins_after = 0;
  u64 vertex_total = 0;
  u64 face_total = 0;  ///< As written. Only the frame knows it.
  Narrowing narrowing{};

  /// For PLY: the corner values that splitting has given to the vertices.
  std::vector<Column> split_values{};

  // For OBJ, whose indices can pass 32 bits. The pools are those of `v`, `vt` and `vn`; the first has no values.
  std::array<WindowPool, 3> pools{};
  bool refers_forward = false;

  std::function<void(u64 section, std::string_view bytes)> write{};
  u64 section = 0;
};

}  // namespace meshweld::io
