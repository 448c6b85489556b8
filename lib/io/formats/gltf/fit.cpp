#include "formats/gltf/fit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/vec3.hpp"
#include "formats/gltf/piece.hpp"
#include "mesh/attributes.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
namespace {

/// Replaces each number by `change(number)`, and returns whether any differs.
template <class Change>
bool change_floats(Column& column, const Change& change) {
  float* values = column.values<float>().data();
  const u64 count = column.values<float>().size();
  if (parallel_find(count, [&](u64 i) { return change(values[i]) != values[i]; }) == count) return false;
  parallel_for(count, [&](u64 i) { values[i] = change(values[i]); });
  return true;
}

/// Removes the columns of one usage that have a fitting width. "set_2" comes before "set_10".
std::vector<Column> take_further_sets(Mesh& mesh, Usage usage, u32 least, u32 most) {
  std::vector<Column> sets;
  while (auto column = take_attribute(mesh.attributes, usage, least, most)) sets.push_back(std::move(*column));
  std::ranges::stable_sort(sets, {}, [](const Column& set) { return std::pair{set.name.size(), set.name}; });
  return sets;
}

class SemanticList {
 public:
  explicit SemanticList(Target& target) : target_(target) {}

  std::vector<Column> take() { return std::move(columns_); }

  Column& add(const std::string& semantic, const Column& column) {
    Column& added = columns_.emplace_back(as_floats(column));
    if (change_floats(added, [](float value) { return is_finite(value) ? value : 0.0F; }))
      target_.lose(message("values of vertex {} that are not finite", column.name));
    added.name = semantic;
    return added;
  }

  void add_uvs(const Column& uvs) {
    Column flipped = reshape(uvs, Scalar::float64, 2);
    flip_v(flipped);
    add(message("TEXCOORD_{}", uv_sets_), flipped);
    ++uv_sets_;
  }

  void add_colours(const Column& colours) {
    Column& added =
        add(message("COLOR_{}", colour_sets_), colours.type < Scalar::float32 ? unit_colours(colours) : colours);
    ++colour_sets_;
    if (change_floats(added, [](float channel) { return std::clamp(channel, 0.0F, 1.0F); }))
      target_.lose("colours outside 0 to 1");
  }

  /// Returns whether glTF can hold it.
  bool add_custom(const Column& column) {
    const std::string semantic = custom_semantic(column.name);
    if (column.is_list() || column.components > 4 || !custom_semantics_.insert(semantic).second) return false;
    const Column& added = add(semantic, column);
    if (column.type != Scalar::float32 &&
        reshape_items(added, Scalar::float64).data != reshape_items(column, Scalar::float64).data)
      target_.lose(message("all digits of vertex {}", column.name));
    return true;
  }

 private:
  Target& target_;
  std::vector<Column> columns_;
  std::set<std::string> custom_semantics_;
  unsigned uv_sets_ = 0;
  unsigned colour_sets_ = 0;
};

}  // namespace

std::vector<Column> take_semantics(Mesh& mesh, Target& target) {
  SemanticList list(target);
  if (const auto normals = take_attribute(mesh.attributes, Usage::normal, 3, 3)) list.add("NORMAL", *normals);
  if (const auto uvs = take_attribute(mesh.attributes, Usage::uv, 2, 3)) list.add_uvs(*uvs);
  if (const auto colours = take_colours(mesh.attributes)) list.add_colours(*colours);
  if (target.only_geometry) return list.take();

  if (const auto tangents = take_attribute(mesh.attributes, Usage::tangent, 3, 4))
    list.add("TANGENT", reshape(*tangents, Scalar::float64, 4, 1));
  for (const Column& uvs : take_further_sets(mesh, Usage::further_uv, 2, 3)) list.add_uvs(uvs);
  for (const Column& colours : take_further_sets(mesh, Usage::further_color, 3, 4)) list.add_colours(colours);
  std::erase_if(mesh.attributes, [&](const Column& column) { return list.add_custom(column); });
  return list.take();
}

bool make_directions_valid(Column& directions, const Array<u32>& indices, Target& target) {
  constexpr double unit_to_six_digits = 1e-5;  // Such directions keep their bits.
  const u64 count = directions.rows();
  std::vector<u8> is_used(count, 0);
  for (const u32 index : indices) is_used[index] = 1;
  const bool are_tangents = directions.components == 4;
  const std::span<float> values = directions.values<float>();
  const bool has_any = std::ranges::any_of(values, [](float value) { return value != 0; });

  for (u64 v = 0; v < count; ++v) {
    float* row = values.data() + directions.components * v;
    if (is_used[v] == 0 && row[0] == 0 && row[1] == 0) row[2] = row[2] < 0 ? -1 : 1;
    const double size = length(Vec3<double>{row[0], row[1], row[2]});
    if (size == 0) {
      if (has_any) target.lose(message("{} where some have no length", are_tangents ? "tangents" : "normals"));
      return false;
    }
    if (are_tangents) row[3] = row[3] < 0 ? -1 : 1;
    if (std::abs(size - 1) <= unit_to_six_digits) continue;
    for (int c = 0; c < 3; ++c) row[c] = static_cast<float>(row[c] / size);
  }
  return true;
}

}  // namespace meshweld::io
