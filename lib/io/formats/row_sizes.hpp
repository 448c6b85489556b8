#pragma once

#include <span>

#include "mesh/columns.hpp"

namespace meshweld::io {

/// The lengths of rows, which take no memory for as long as they are all the same.
struct RowSizes {
  u64 rows = 0;
  u64 common = 0;
  Array<u64> offsets{};  ///< Empty while every row has `common` items.

  [[nodiscard]] u64 start(u64 row) const { return offsets.empty() ? row * common : offsets[row]; }
  [[nodiscard]] u64 size(u64 row) const { return start(row + 1) - start(row); }
  [[nodiscard]] u64 items() const { return start(rows); }

  void add(u64 size) {
    if (rows == 0) common = size;
    if (size != common) spell_out();
    if (!offsets.empty()) offsets.push_back(offsets.back() + size);
    ++rows;
  }

  void add(const RowSizes& more) {
    if (offsets.empty() && more.offsets.empty() && (rows == 0 || common == more.common)) {
      common = more.common;
      rows += more.rows;
      return;
    }
    for (u64 row = 0; row < more.rows; ++row) add(more.size(row));
  }

  void clear() {
    rows = 0;
    offsets.clear();
  }

  void spell_out() {
    if (offsets.empty()) offsets = offsets_from(rows, [&](u64 /*row*/) { return common; });
  }

  void move_to(Elements& elements) {
    if (rows == 0) return;
    if (common == 0 || common > no_index) spell_out();
    if (offsets.empty()) elements.arity = static_cast<u32>(common);
    elements.offsets = std::move(offsets);
  }
};

}  // namespace meshweld::io
