#include "mesh/colour_space.hpp"

#include <cmath>

#include "mesh/attributes.hpp"
#include "mesh/floats.hpp"
#include "mesh/parts.hpp"

namespace meshweld {
namespace {

constexpr double dark_slope = 12.92;
constexpr double curve_offset = 0.055;
constexpr double curve_power = 2.4;
constexpr double last_dark_srgb = 0.04045;

double decode_srgb(double value) {
  if (value <= last_dark_srgb) return value / dark_slope;
  return std::pow((value + curve_offset) / (1 + curve_offset), curve_power);
}

double encode_srgb(double value) {
  if (value <= last_dark_srgb / dark_slope) return value * dark_slope;
  return (1 + curve_offset) * std::pow(value, 1 / curve_power) - curve_offset;
}

float to_linear(float value) { return narrow(decode_srgb(value)); }

/// It prefers a byte, or a short decimal, that gives the same linear float.
float to_srgb(float value) {
  const double exact = encode_srgb(value);
  for (const double steps : {255.0, 1e6}) {
    const float plain = narrow(std::round(exact * steps) / steps);
    if (to_linear(plain) == value) return plain;
  }
  return narrow(exact);
}

float to_space(float value, ColourSpace space) {
  return space == ColourSpace::linear ? to_linear(value) : to_srgb(value);
}

bool needs_converting(ColourSpace from, ColourSpace to) {
  return from != to && from != ColourSpace::unknown && to != ColourSpace::unknown;
}

/// A linear integer becomes the byte that it was made from, or that is as near as its own steps are fine.
float integer_to_srgb(float value, u32 steps) {
  constexpr double most_steps_away = 1.5;
  const float byte = narrow(std::round(encode_srgb(value) * 255) / 255);
  return std::abs(double{to_linear(byte)} - value) * steps <= most_steps_away ? byte : to_srgb(value);
}

/// `steps` is as `Origin::colour_steps`.
void convert_if_colours(Column& column, ColourSpace space, u32 steps) {
  if (usage_of(column) != Usage::color) return;
  std::vector<Column> alone{column};
  const std::optional<Column> colours = take_colours(alone);
  if (!colours) return;
  column = as_floats(*colours);
  parallel_for(column.rows(), [space, steps, width = column.components, values = column.values<float>()](u64 row) {
    for (float& channel : values.subspan(row * width, 3))
      channel = steps != 0 ? integer_to_srgb(channel, steps) : to_space(channel, space);
  });
}

}  // namespace

void convert_colours(Mesh& mesh, ColourSpace space) {
  if (!needs_converting(origin_of(mesh).format.colours, space)) return;
  make_portable(mesh);
  const u32 steps = space == ColourSpace::srgb ? origin_of(mesh).colour_steps : 0;
  for (Column& column : mesh.attributes) convert_if_colours(column, space, steps);
  for (const ElementKind& kind : element_kinds) {
    for (Column& column : (mesh.*kind.elements).attributes) convert_if_colours(column, space, steps);
    for (CornerColumn& column : (mesh.*kind.elements).corner_attributes)
      convert_if_colours(column.values, space, steps);
  }
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  origin->format.colours = space;
  mesh.origin = std::move(origin);
}

void convert_material_colours(Mesh& mesh, ColourSpace space) {
  if (!needs_converting(origin_of(mesh).format.material_colours, space)) return;
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  for (Material& material : origin->materials) {
    for (double& channel : std::span(material.colour).first(3)) channel = to_space(narrow(channel), space);
  }
  origin->format.material_colours = space;
  mesh.origin = std::move(origin);
}

}  // namespace meshweld
