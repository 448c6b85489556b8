// Rule 5 with a tolerance: attributes as points, so that rule 3 can cluster them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "meshweld/weld.hpp"
#include "rules/distance.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

/// The squared distance between unit vectors `degrees` apart, and a hair more, so that the bound is inclusive.
/// A fixed series, because maths libraries differ in the last bit of a sine.
inline double squared_chord(double degrees) {
  const double half = std::min(degrees, 180.0) * (std::numbers::pi / 360);
  double series = 1;
  for (int k = 24; k >= 2; k -= 2) series = 1 - half * half / (k * (k + 1)) * series;
  const double chord = 2 * half * series + 1e-14;
  return chord * chord;
}

/// Scales a vector to length one. A zero vector has no direction, and goes where only other zero vectors are.
MW_HD inline void make_direction(double* vector, u32 size) {
  double largest = 0;
  for (u32 c = 0; c < size; ++c) {
    if (!is_finite(vector[c])) return;
    largest = fabs(vector[c]) > largest ? fabs(vector[c]) : largest;
  }
  if (largest == 0) {
    constexpr double beyond_every_direction = 4;  // No angle reaches more than 2 from a unit vector.
    vector[0] = beyond_every_direction;
    return;
  }
  double squares = 0;
  for (u32 c = 0; c < size; ++c) {
    vector[c] /= largest;
    squares += vector[c] * vector[c];
  }
  const double length = sqrt(squares);
  for (u32 c = 0; c < size; ++c) vector[c] /= length;
}

template <WeldEngine Engine>
struct Features {
  Buffer<Engine, double> values;
  Buffer<Engine, FeatureSpan> spans;
  Space<double> space;
};

/// One row of doubles for each of `rows`, from the attributes that have a tolerance.
template <WeldEngine Engine>
Features<Engine> make_features(Engine& engine, const std::vector<Attribute>& attributes, const u32* rows, u32 count,
                               const u32* labels) {
  std::vector<FeatureSpan> spans;
  u32 width = 0;
  for (const Attribute& a : attributes) {
    const double limit = a.match == Match::angle ? squared_chord(a.tolerance) : a.tolerance * a.tolerance;
    spans.push_back({width, width + a.values.components, limit});
    width = spans.back().end;
  }
  auto buffer = engine.template allocate<double>(u64{width} * count);
  double* values = buffer.data();
  for (std::size_t s = 0; s < spans.size(); ++s) {
    const Stream stream = stream_of(attributes[s].values);
    const bool direction = attributes[s].match == Match::angle;
    const u32 begin = spans[s].begin;
    engine.for_each(count, [=] MW_HD(u32 i) {
      double* out = values + u64{i} * width + begin;
      for (u32 c = 0; c < stream.components; ++c) out[c] = stream.number(rows[i], c);
      if (direction) make_direction(out, stream.components);
    });
  }
  const u32 dimensions = std::min(spans[0].end, 3U);
  const Points<double> points{reinterpret_cast<const std::byte*>(values), width * sizeof(double), dimensions};
  auto span_buffer = engine.upload(spans);
  const Space<double> space{points, spans[0].limit, labels, span_buffer.data(),
                            width == dimensions ? 0 : static_cast<u32>(spans.size())};
  return {std::move(buffer), std::move(span_buffer), space};
}

}  // namespace meshweld::pipeline
