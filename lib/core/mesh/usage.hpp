// What columns and their components are customarily called, whatever the format.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "meshweld/apply.hpp"
#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// The name that stands for a usage, such as "normal". Empty if it has none.
std::string_view customary_name(Usage usage);

/// Whether it holds what a morph target adds to "position", "normal" or "tangent".
bool morphs(const Column& column, std::string_view attribute);
/// What stands before the attribute in the name of such a column, as "target_0_" does.
inline std::string morph_target_of(const Column& column) { return column.name.substr(0, column.name.rfind('_') + 1); }

/// What a column is looked up by: its usage or, for one that only its format understands, its name.
class ColumnKey {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  ColumnKey(Usage usage) : usage_(usage) {}
  ColumnKey(const char* name) : name_(name) {}
  ColumnKey(const std::string& name) : name_(name) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool matches(const Column& column) const {
    return usage_ != Usage::by_name ? usage_of(column) == usage_ : column.name == name_;
  }
  [[nodiscard]] bool matches(const CornerColumn& column) const { return matches(column.values); }

 private:
  Usage usage_ = Usage::by_name;
  std::string_view name_;
};

/// The first of some `Column`s or `CornerColumn`s that has the key, or null.
template <class Columns>
auto* find_column(Columns& columns, const ColumnKey& key) {
  auto found = columns.begin();
  while (found != columns.end() && !key.matches(*found)) ++found;
  return found != columns.end() ? &*found : nullptr;
}

struct ComponentNames {
  std::string_view column;
  std::array<std::string_view, 4> components;
};

/// The first row for each column is the one that is written.
inline constexpr std::array<ComponentNames, 10> customary_components{
    {{"position", {"x", "y", "z"}},
     {"normal", {"nx", "ny", "nz"}},
     {"normal", {"normalx", "normaly", "normalz"}},
     {"normal", {"normal_x", "normal_y", "normal_z"}},
     {"color", {"red", "green", "blue", "alpha"}},
     {"color", {"diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"}},
     {"uv", {"s", "t", "texture_w"}},
     {"uv", {"u", "v"}},
     {"uv", {"texture_u", "texture_v"}},
     {"uv", {"texture_s", "texture_t"}}}};

struct Meaning {
  std::string_view column{};  ///< Empty for a name that stands alone.
  u32 place = 0;
};

/// The column and the place in it of a component such as "ny", in any case.
Meaning meaning_of(std::string_view component);

/// How `Merge::mean` treats a column. Lists, skins, labels, the shapes of splats and integers of no known usage keep
/// the first value.
Mean mean_for(const Column& column);

}  // namespace meshweld
