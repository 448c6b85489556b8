#include "meshweld/tinyobj.hpp"

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "meshweld/structs.hpp"
#include "platform/parallel.hpp"
#include "rules/key.hpp"

namespace meshweld::detail {
namespace {

/// A part of a vertex: where its values are, and which of a corner's indices names them.
struct Field {
  View values;
  u32 index;
  std::size_t offset;
};

int index_at(const View& shape, u64 corner, u32 which) {
  return load<int>(static_cast<const std::byte*>(shape.data) + corner * shape.step() + which * sizeof(int));
}

/// Checks one of the corners' three indices, and returns whether any is set.
bool is_used(const ObjCorners& obj, u32 which, const View& values, const char* noun) {
  bool used = false;
  const i64 least = which == 0 ? 0 : -1;
  for (const View& shape : obj.shapes) {
    const u64 bad = parallel_find(shape.count, [&](u64 c) {
      return index_at(shape, c, which) < least || index_at(shape, c, which) >= static_cast<i64>(values.count);
    });
    if (bad != shape.count) {
      fail(ErrorCode::index_out_of_range, "shape {}, face {} uses {} {}, but there are {}", &shape - obj.shapes.data(),
           bad / 3, noun, index_at(shape, bad, which), values.count);
    }
    used = used || parallel_find(shape.count, [&](u64 c) { return index_at(shape, c, which) >= 0; }) != shape.count;
  }
  return used;
}

bool has_colours(const ObjCorners& obj) {
  const Stream colours = stream_of(obj.colors);
  const auto tinted = [&](u64 i) { return colours.number(i / 3, static_cast<u32>(i % 3)) != 1; };
  return obj.colors.count == obj.positions.count && parallel_find(3 * obj.colors.count, tinted) != 3 * obj.colors.count;
}

/// An interleaved vertex for each corner.
Array<std::byte> spell_out(const ObjCorners& obj, const std::vector<Field>& fields, u64 corners, std::size_t stride) {
  Array<std::byte> soup(corners * stride);
  std::byte* out = soup.data();
  for (const View& shape : obj.shapes) {
    parallel_for(shape.count, [&, out](u64 c) {
      for (const auto& [values, which, offset] : fields) {
        const int row = index_at(shape, c, which);
        std::byte* to = out + c * stride + offset;
        if (row < 0) {
          std::memset(to, 0, values.row_size());
        } else {
          std::memcpy(to, static_cast<const std::byte*>(values.data) + row * values.step(), values.row_size());
        }
      }
    });
    out += shape.count * stride;
  }
  return soup;
}

}  // namespace

VertexLayout weld_corners(const ObjCorners& obj, const WeldOptions& options, u32* indices,
                          const std::function<void*(u64)>& make_room) {
  VertexLayout layout;
  u64 corners = 0;
  for (const View& shape : obj.shapes) corners += shape.count;
  check_vertex_count(corners);
  Array<std::byte> soup;
  with_threads(options.execution.threads, [&] {
    std::vector<Field> fields;
    const auto add = [&](const View& values, u32 which) {
      fields.push_back({values, which, layout.stride});
      layout.stride += values.row_size();
      return fields.back().offset;
    };
    is_used(obj, 0, obj.positions, "vertex");
    add(obj.positions, 0);
    if (is_used(obj, 1, obj.normals, "normal")) layout.normal_offset = add(obj.normals, 1);
    if (is_used(obj, 2, obj.uvs, "uv")) layout.uv_offset = add(obj.uvs, 2);
    if (has_colours(obj)) layout.color_offset = add(obj.colors, 0);
    soup = spell_out(obj, fields, corners, layout.stride);
  });
  if (corners == 0) return layout;

  const Scalar type = obj.positions.type;
  std::vector<View> numbers;
  for (std::size_t at = 0; at < layout.stride; at += size_of(type)) numbers.push_back({&soup[at], 1, type, 1});
  weld_structs({soup.data(), corners, Scalar::uint8, static_cast<u32>(layout.stride)}, numbers, 3, {}, options, indices,
               [&](u64 count) { return make_room(count * numbers.size()); });
  return layout;
}

}  // namespace meshweld::detail
