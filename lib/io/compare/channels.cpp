#include "compare/channels.hpp"

#include <cmath>
#include <iterator>

#include "base/text.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/attributes.hpp"
#include "mesh/floats.hpp"
#include "mesh/origin.hpp"
#include "mesh/parts.hpp"
#include "weld/pipeline/features.hpp"

namespace meshweld::comparing {
namespace {

using ColumnPair = std::array<CornerColumn, 2>;

/// The squared distance between two values, or between their directions.
double squared_gap(const Channel& channel, Place a, Place b, bool directions) {
  const u32 width = channel.sides[0].values.components;
  const auto number = [&](int s, u32 c) {
    return channel.sides[s].values.number(channel.sides[s].row(s == 0 ? a : b), c);
  };
  std::array<std::array<double, 4>, 2> units{};
  directions = directions && width <= units[0].size();
  for (int s = 0; directions && s < 2; ++s) {
    for (u32 c = 0; c < width; ++c) units[s][c] = number(s, c);
    pipeline::make_direction(units[s].data(), width);
  }
  double sum = 0;
  for (u32 c = 0; c < width; ++c) {
    const double x = directions ? units[0][c] : number(0, c);
    const double y = directions ? units[1][c] : number(1, c);
    if (canonical(x) != canonical(y)) sum += is_finite(x - y) ? (x - y) * (x - y) : HUGE_VAL;
  }
  return sum;
}

bool is_allowed(const Channel& channel, Place a, Place b) {
  static const double least_turn = pipeline::squared_chord(1e-4);
  const Stream& values = channel.sides[0].values;
  switch (channel.allowance) {
    case Channel::Allowance::decimals: {
      const bool one_has_bytes = channel.unit == full_colour(Scalar::uint8);
      return std::sqrt(squared_gap(channel, a, b, false)) <= 2 * (one_has_bytes ? rounding_of_printed_colours : 1e-6);
    }
    case Channel::Allowance::direction: return squared_gap(channel, a, b, true) <= least_turn;
    case Channel::Allowance::flipped_v: {
      if (values.components < 2) return false;
      const double v = values.number(channel.sides[0].row(a), 1);
      return is_finite(v) && std::sqrt(squared_gap(channel, a, b, false)) < 0x1p-22 * (1 + std::abs(v));
    }
    default: return false;
  }
}

Column hash_rows(Column column) {
  make_list(column);
  const Stream items = stream_of(column.view());
  Column hashes = new_column(column.name, Scalar::uint32, 2, column.rows());
  parallel_for(column.rows(), [&, out = hashes.values<u32>()](u64 row) {
    Hasher hasher;
    for (u64 i = column.offsets[row]; i < column.offsets[row + 1]; ++i) {
      const double value = items.number(i, 0);
      hasher.add(canonical(keeps_digits(value) ? double{narrow(value)} : value));
    }
    out[2 * row] = hasher.finish();
    out[2 * row + 1] = hasher.add(1).finish();
  });
  return hashes;
}

/// Puts the components in their usual order, and colours on a scale from 0 to 1 if asked.
void tidy(Column& column, bool unit_scale) {
  const std::string name = column.name;
  std::vector<Column> one;
  one.push_back(std::move(column));
  std::optional<Column> taken = unit_scale ? take_colours(one) : std::nullopt;
  if (!taken) taken = take_attribute(one, name, 1, no_index);
  column = std::move(taken ? *taken : one[0]);
}

void give_one_shape(Column& a, Column& b) {
  const u32 width = std::max(a.components, b.components);
  const bool any_float = a.type == Scalar::float32 || b.type == Scalar::float32;
  const Scalar type = a.type == b.type ? a.type : any_float ? Scalar::float32 : Scalar::float64;
  for (Column* column : {&a, &b}) {
    if (column->type != type) *column = type == Scalar::float32 ? as_floats(*column) : reshape_items(*column, type);
    if (column->components != width)
      *column = reshape(*column, type, width, usage_of(*column) == Usage::color ? full_colour(type) : 0);
  }
}

AttributeMatcher matcher_by_plain_names(const CompareOptions& options) {
  std::vector<std::string> ignore;
  std::ranges::transform(options.ignore, std::back_inserter(ignore), plain_name);
  std::map<std::string, double> tolerances;
  for (const auto& [name, tolerance] : options.attribute_tolerances) tolerances[plain_name(name)] = tolerance;
  return {std::move(ignore), std::move(tolerances), options.normal_angle};
}

/// For a name such as "alpha".
void blank_ignored_components(Column& column, const std::vector<std::string>& ignore) {
  for (const std::string& name : ignore) {
    const Meaning part = meaning_of(name);
    if (part.column != column.name || part.place >= column.components) continue;
    const u64 size = size_of(column.type);
    for (u64 row = 0; row < column.rows(); ++row)
      std::memset(&column.data[(row * column.components + part.place) * size], 0, size);
  }
}

/// The names that a comparison takes whatever the meshes have.
KnownAttributes always_known(const CompareOptions& options) {
  KnownAttributes known;
  known.accept("material");
  for (const std::string& name : options.ignore) {
    const std::string_view column = meaning_of(name).column;
    if (!column.empty() && column != "position") known.accept(name);
  }
  return known;
}

/// Fits the two columns to each other, and says how they are compared.
Channel level(ColumnPair& pair, const Attribute& how, const std::vector<std::string>& ignore, bool one_normalises) {
  Column& a = pair[0].values;
  Column& b = pair[1].values;
  Channel channel{a.name};
  const bool rescale = usage_of(a) == Usage::color && (a.type != b.type || a.type >= Scalar::float32);
  if (rescale) channel.unit = full_colour(std::min(a.type, b.type));
  if (channel.unit != 1 || (rescale && one_normalises)) channel.allowance = Channel::Allowance::decimals;
  if (one_normalises && usage_of(a) == Usage::normal) channel.allowance = Channel::Allowance::direction;
  if (one_normalises && usage_of(a) == Usage::uv) channel.allowance = Channel::Allowance::flipped_v;
  tidy(a, rescale);
  tidy(b, rescale);
  channel.hashed = a.is_list() || b.is_list() || (a.name == "material" && a.type == Scalar::uint64);
  if (a.is_list() || b.is_list()) {
    a = hash_rows(std::move(a));
    b = hash_rows(std::move(b));
  }
  give_one_shape(a, b);
  if (channel.hashed) return {.name = channel.name, .hashed = true};
  blank_ignored_components(a, ignore);
  blank_ignored_components(b, ignore);

  const double distance = how.tolerance / channel.unit + (channel.unit != 1 ? 2e-6 : 0);
  channel.match = how.match == Match::distance && how.tolerance == 0 ? Match::exact : how.match;
  channel.limit = how.match == Match::angle ? pipeline::squared_chord(how.tolerance) : distance * distance;
  return channel;
}

/// The attribute at the corners of some elements, whether it was theirs or their vertices'. Without `indices`, it is
/// their vertices' if `of_vertices` is set. A corner that has no value gets zeros, as it does in a conversion.
std::optional<CornerColumn> at_corners(const Mesh& mesh, Elements& elements, const std::string& name,
                                       bool& of_vertices) {
  std::optional<CornerColumn> own = take_corner_attribute(elements, name, 1, no_index);
  const Column* shared = find_column(mesh.attributes, name);
  of_vertices = !own;
  if (!own) return shared != nullptr ? std::optional(CornerColumn{*shared}) : std::nullopt;
  if (shared != nullptr && !shared->is_list()) own = overlay(std::move(own), *shared, elements.indices);
  const auto unset = static_cast<std::size_t>(std::ranges::count(own->indices, no_index));
  if (unset == elements.indices.size()) return std::nullopt;
  if (unset != 0) {
    std::ranges::replace(own->indices, no_index, static_cast<u32>(own->values.rows()));
    own->values.data.resize(own->values.data.size() + own->values.view().row_size(), std::byte{0});
  }
  return own;
}

/// The names on vertices or corners, or else those on elements.
std::vector<std::string> names_in(const Mesh& mesh, bool on_elements) {
  std::vector<std::string> names;
  for (const Column& column : on_elements ? std::span<const Column>() : mesh.attributes) add_once(names, column.name);
  for (const Elements* elements : {&mesh.faces, &mesh.lines}) {
    if (elements->size() == 0) continue;
    for (const Column& column : on_elements ? elements->attributes : std::span<const Column>())
      add_once(names, column.name);
    for (const CornerColumn& column : elements->corner_attributes) {
      const bool used =
          column.indices.empty() || std::ranges::any_of(column.indices, [](u32 row) { return row != no_index; });
      if (!on_elements && used) add_once(names, column.values.name);
    }
  }
  return names;
}

}  // namespace

bool Channel::agrees(Place a, Place b) const {
  const auto& [left, right] = sides;
  const auto bytes = [](const Side& side, Place at) { return side.values.data + side.row(at) * side.values.stride; };
  if (std::memcmp(bytes(left, a), bytes(right, b), left.values.stride) == 0) return true;
  if (is_allowed(*this, a, b)) return true;
  if (match != Match::exact) return squared_gap(*this, a, b, match == Match::angle) <= limit;
  const std::byte* lower = std::min(bytes(left, a), bytes(right, b), std::less());
  const std::byte* upper = std::max(bytes(left, a), bytes(right, b), std::less());
  const Stream both{lower, static_cast<u64>(upper - lower), left.values.components, left.values.type};
  return both.compare(0, 1) == 0;
}

double Channel::deviation(Place a, Place b) const {
  const double distance = hashed ? 0 : unit * std::sqrt(squared_gap(*this, a, b, match == Match::angle));
  return match == Match::angle ? std::asin(std::min(distance / 2, 1.0)) * 360 / std::numbers::pi : distance;
}

Channels::Channels(MeshPair& meshes, const CompareOptions& options, Comparison& result) {
  const AttributeMatcher matcher = matcher_by_plain_names(options);
  const bool one_normalises = origin_of(meshes[0]).format.normalises != origin_of(meshes[1]).format.normalises;
  const auto add = [&](std::size_t kind, const std::string& name, bool on_elements) {
    std::array<std::optional<CornerColumn>, 2> found;
    std::array<bool, 2> of_vertices{};
    for (int s = 0; s < 2; ++s) {
      Elements& elements = meshes[s].*element_kinds[kind].elements;
      if (elements.size() == 0) return;
      Column* column = on_elements ? find_column(elements.attributes, name) : nullptr;
      if (column != nullptr) found[s] = CornerColumn{std::move(*column)};
      if (!on_elements) found[s] = at_corners(meshes[s], elements, name, of_vertices[s]);
    }
    // Lines and points have whatever their vertices have, but OBJ gives those values to faces alone.
    for (int s = 0; s < 2; ++s) {
      if (found[s] && !found[1 - s] && (kind == 0 || !of_vertices[s]))
        add_once((s == 0 ? result.a : result.b).extra_attributes, name);
    }
    if (!found[0] || !found[1]) return;
    ColumnPair& kept = columns_.emplace_back(ColumnPair{std::move(*found[0]), std::move(*found[1])});
    Channel& channel =
        channels_[kind].emplace_back(level(kept, matcher.matching(plain_name(name)), options.ignore, one_normalises));
    for (int s = 0; s < 2; ++s) {
      const Array<u32>& rows = of_vertices[s] ? (meshes[s].*element_kinds[kind].elements).indices : kept[s].indices;
      channel.sides[s] = {stream_of(kept[s].values.view()), rows.empty() ? nullptr : rows.data(), on_elements};
    }
  };

  KnownAttributes known = always_known(options);
  for (const bool on_elements : {false, true}) {
    const std::array names{names_in(meshes[0], on_elements), names_in(meshes[1], on_elements)};
    for (int s = 0; s < 2; ++s) {
      for (const std::string& name : names[s]) {
        known.add(plain_name(name));
        if (matcher.matching(plain_name(name)).match == Match::ignore) continue;
        if (std::ranges::count(names[1 - s], name) == 0) {
          add_once((s == 0 ? result.a : result.b).extra_attributes, name);
        } else if (s == 0) {
          for (std::size_t kind = 0; kind < element_kinds.size(); ++kind) add(kind, name, on_elements);
        }
      }
    }
  }
  matcher.check_names(known, "these meshes have");
}

}  // namespace meshweld::comparing
