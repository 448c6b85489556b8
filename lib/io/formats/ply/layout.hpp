#pragma once

#include <deque>

#include "formats/ply/header.hpp"
#include "formats/ply/ply.hpp"
#include "rules/key.hpp"

namespace meshweld::io {

/// A property to write, and where its numbers are.
struct PlyOutput {
  PlyProperty property;
  Stream numbers;                ///< One component; its rows are the element's, or a list's items.
  const u64* offsets = nullptr;  ///< Of a list; if null, each row has `common` items.
  u64 common = 1;

  [[nodiscard]] u64 start(u64 row) const { return offsets != nullptr ? offsets[row] : row * common; }
};

struct PlyOutputTable {
  std::string name;
  u64 rows;
  std::vector<PlyOutput> outputs{};
  // These differ only for a window.
  Range rows_to_write{0, rows};
  u64 rows_in_file = rows;
};

bool is_colour(const PlyProperty& property);
bool is_uv(const PlyProperty& property);

/// The elements and properties for a mesh that has been fitted to PLY, with the order, names and types of the file that
/// it came from wherever those still fit. It points into the mesh.
class PlyLayout {
 public:
  PlyLayout(const Mesh& mesh, const PlyHeader& earlier_header, const Target& target, bool text);

  std::vector<PlyOutputTable> tables;

 private:
  void restore(PlyOutputTable& table, const PlyElement* earlier);
  void choose_types(PlyOutput& output, u64 rows, const PlyProperty* earlier, bool position);
  /// Gives the `count` numbers of an output the bits of its type.
  void convert(PlyOutput& output, u64 count);

  const Target& target_;
  bool text_;
  bool from_text_;
  std::deque<Array<std::byte>> converted_;
};

}  // namespace meshweld::io
