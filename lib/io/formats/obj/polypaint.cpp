#include "formats/obj/polypaint.hpp"

#include <optional>

#include "formats/obj/obj.hpp"
#include "mesh/attributes.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

constexpr const char* paint_name = "polypaint";
constexpr const char* mask_name = "polypaint_mask";
constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr u32 entry_size = 4;  ///< The mask, red, green and blue.
constexpr u8 unmasked = 0xFF;

/// The bytes of all the statements, unless one of them is not hexadecimal.
std::optional<Array<u8>> polypaint_bytes(const Mesh& mesh) {
  Array<u8> bytes;
  for (const Part& part : mesh.parts) {
    for (std::string_view rest : part.statements) {
      if (take_word(rest) != polypaint_keyword) continue;
      for (const std::string_view word : split_words(rest)) {
        if (word.size() % 2 != 0) return std::nullopt;
        for (std::size_t at = 0; at < word.size(); at += 2) {
          const std::size_t high = hex_digits.find(lower(word[at]));
          const std::size_t low = hex_digits.find(lower(word[at + 1]));
          if (high == std::string_view::npos || low == std::string_view::npos) return std::nullopt;
          bytes.push_back(static_cast<u8>(16 * high + low));
        }
      }
    }
  }
  return bytes;
}

/// Leaves the bare keyword where a part's first line of polypaint was.
void leave_only_place(Part& part) {
  const auto first = std::ranges::find_if(part.statements, holds_polypaint);
  if (first == part.statements.end()) return;
  *first = polypaint_keyword;
  std::erase_if(part.statements, holds_polypaint);
}

bool holds_rgb_bytes(const Column* column) {
  return column != nullptr && column->type == Scalar::uint8 && column->components == 3;
}

/// Red, green and blue as bytes. Colours that only a mask makes polypaint stay in the mesh too, for its `v` lines.
std::optional<Column> take_paint(Mesh& mesh, bool masked) {
  if (holds_rgb_bytes(find_column(mesh.attributes, paint_name)))
    return take_attribute(mesh.attributes, paint_name, 3, 3);
  const Column* colours = find_column(mesh.attributes, Usage::color);
  // The colours of `v` lines are doubles.
  if (comes_from(mesh, obj_codec.traits) && holds_rgb_bytes(colours))
    return take_attribute(mesh.attributes, Usage::color, 3, 3);
  if (!masked || colours == nullptr) return std::nullopt;
  std::vector<Column> copy{*colours};
  const std::optional<Column> unit = take_colours(copy);
  if (!unit) return std::nullopt;
  return reshape(round_to_bytes(*unit), Scalar::uint8, 3);
}

}  // namespace

void read_polypaint(Mesh& mesh) {
  const u64 count = mesh.vertex_count();
  const std::optional<Array<u8>> bytes = polypaint_bytes(mesh);
  if (count == 0 || !bytes || bytes->size() != entry_size * count) return;
  for (Part& part : mesh.parts) leave_only_place(part);

  const bool has_colours = find_column(mesh.attributes, Usage::color) != nullptr;
  const View paint{bytes->data() + 1, count, Scalar::uint8, 3, entry_size};
  mesh.attributes.push_back(make_column(has_colours ? paint_name : "color", paint));

  // Inverted, so that the zeros of a mesh that is joined to this one mask nothing.
  Column mask = make_column(mask_name, {bytes->data(), count, Scalar::uint8, 1, entry_size});
  for (u8& value : mask.values<u8>()) value = static_cast<u8>(unmasked - value);
  if (std::ranges::max(mask.values<u8>()) != 0) mesh.attributes.push_back(std::move(mask));
}

bool has_polypaint(const Mesh& mesh) {
  return find_column(mesh.attributes, mask_name) != nullptr || find_column(mesh.attributes, paint_name) != nullptr ||
         (comes_from(mesh, obj_codec.traits) && holds_rgb_bytes(find_column(mesh.attributes, Usage::color)));
}

Column take_polypaint(Mesh& mesh) {
  std::optional<Column> mask;
  if (const Column* found = find_column(mesh.attributes, mask_name); found != nullptr && found->type == Scalar::uint8)
    mask = take_attribute(mesh.attributes, mask_name, 1, 1);
  const std::optional<Column> paint = take_paint(mesh, mask.has_value());
  if (!mask && !paint) return {};

  Column entries = new_column(paint_name, Scalar::uint8, entry_size, mesh.vertex_count());
  std::ranges::fill(entries.data, std::byte{unmasked});  // And white.
  for (u64 v = 0; v < mesh.vertex_count(); ++v) {
    if (mask) entries.data[entry_size * v] = ~mask->data[v];
    if (paint) std::copy_n(&paint->data[3 * v], 3, &entries.data[entry_size * v + 1]);
  }
  return entries;
}

void print_polypaint(const Column& polypaint, Range vertices, Bytes& out) {
  const u64 count = vertices.end - vertices.begin;
  std::string line = message("{} ", polypaint_keyword);
  for (const u8 byte : polypaint.values<u8>().subspan(entry_size * vertices.begin, entry_size * count)) {
    line += hex_digits[byte / 16];
    line += hex_digits[byte % 16];
  }
  out.append(line + "\n");
}

}  // namespace meshweld::io
