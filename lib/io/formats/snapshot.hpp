// A mesh as bytes, without the signature and the digest of `to_snapshot`.
//
// Each value is stored after its size in 8 bytes, and all is little-endian:
//   - A number takes up to 8 bytes, and one that takes none is 0. A real number is a double.
//   - A text, or an array of numbers, is its bytes.
//   - Any other list is its items in turn.
//   - A record is pairs of values: the name of a field, and the field. One that is missing is 0, or empty.
// So the stored form depends on neither the order nor the widths of a struct's fields. A field that is added needs no
// new version, if 0 means what the mesh meant without it.
#pragma once

#include <string>
#include <string_view>

#include "meshweld/mesh.hpp"

namespace meshweld::io {

/// Neither checks the mesh, so they serve an outline too, whose parts lie outside its rows.
std::string encode_mesh(const Mesh& mesh);
Mesh decode_mesh(std::string_view bytes);

/// What `decode_mesh` reads, from the content of a snapshot of version 1.
std::string migrate_version_1(std::string_view bytes);

[[noreturn]] void refuse_damaged_snapshot();
/// Removes so many bytes from the front, and returns them.
std::string_view take_bytes(std::string_view& rest, std::uint64_t size);

}  // namespace meshweld::io
