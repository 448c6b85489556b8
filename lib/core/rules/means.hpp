// The rule for means: the first member's value, plus the mean of how far the others are from it. Those steps are summed
// in fixed point, at a scale that suits the longest of them, so that no order of summing changes a bit.
#pragma once

#include "meshweld/apply.hpp"
#include "rules/key.hpp"

namespace meshweld {

/// 0 for 0. Any other number is below 2 to the power of this less `magnitude_of_one_half`.
MW_INLINE u32 magnitude_of(double value) {
  constexpr u64 exponent_mask = 0x7FF;
  return value == 0 ? 0 : 1 + static_cast<u32>(same_bits<u64>(value) >> 52 & exponent_mask);
}
inline constexpr int magnitude_of_one_half = 1023;
inline constexpr u32 magnitude_of_infinity = 2048;

/// The sums of one stream. A group is a set of old vertices that share a mean.
struct MeanSums {
  Stream values;
  u32* magnitudes;  ///< For each group, that of its longest step.
  u64* sums;        ///< For each group, its number of members, and then a sum for each component.

  [[nodiscard]] MW_INLINE double step(u32 member, u32 first, u32 component) const {
    const double value = values.number(member, component);
    const double start = values.number(first, component);
    return canonical(value) == canonical(start) ? 0 : value - start;
  }

  /// Returns the magnitude of the member's longest step.
  MW_INLINE u32 measure(u32 member, u32 first, u32 group) const {
    u32 largest = 0;
    for (u32 c = 0; c < values.components; ++c) {
      const u32 magnitude = magnitude_of(step(member, first, c));
      largest = magnitude > largest ? magnitude : largest;
    }
    if (largest > atomic_load(magnitudes[group])) atomic_max(magnitudes[group], largest);
    return largest;
  }

  /// A group whose members are all equal, or differ by what is not finite, keeps the first one's value.
  [[nodiscard]] MW_INLINE bool has_mean(u32 group) const {
    return magnitudes[group] != 0 && magnitudes[group] != magnitude_of_infinity;
  }

  [[nodiscard]] MW_INLINE u64* row(u32 group) const { return sums + u64{group} * (values.components + 1); }
  [[nodiscard]] MW_INLINE double members(u32 group) const { return static_cast<double>(row(group)[0]); }

  /// The power of two that turns steps into integers whose sum fits.
  [[nodiscard]] MW_INLINE int shift(u32 group) const {
    constexpr int sum_bits = 62;
    return sum_bits + 2 * magnitude_of_one_half - static_cast<int>(magnitudes[group] + magnitude_of(members(group)));
  }

  MW_INLINE void count(u32 group) const { atomic_add(row(group)[0], 1); }

  MW_INLINE void add(u32 member, u32 first, u32 group) const {
    for (u32 c = 0; c < values.components; ++c) {
      const auto term = static_cast<i64>(ldexp(step(member, first, c), shift(group)));
      if (term != 0) atomic_add(row(group)[1 + c], static_cast<u64>(term));
    }
  }

  [[nodiscard]] MW_INLINE double mean(u32 first, u32 group, u32 component) const {
    const auto sum = static_cast<double>(static_cast<i64>(row(group)[1 + component]));
    return values.number(first, component) + ldexp(sum / members(group), -shift(group));
  }

  /// `out` holds the first member's row.
  MW_INLINE void write(u32 first, u32 group, Mean kind, std::byte* out) const {
    with_type(values.type, [&](auto zero) { write_as<decltype(zero)>(first, group, kind, out); });
  }

  /// Directions become unit long or, as integers, as long as the first's.
  template <class T>
  MW_INLINE void write_as(u32 first, u32 group, Mean kind, std::byte* out) const {
    u32 components = values.components;
    double stretch = 1;
    if (kind == Mean::direction) {
      components = components < 3 ? components : 3;
      double squares = 0;
      double first_squares = 0;
      for (u32 c = 0; c < components; ++c) {
        squares += mean(first, group, c) * mean(first, group, c);
        first_squares += values.number(first, c) * values.number(first, c);
      }
      stretch = sqrt(std::is_integral_v<T> ? first_squares : 1.0) / sqrt(squares);
      if (!is_finite(stretch) || stretch == 0) return;
    }
    for (u32 c = 0; c < components; ++c) {
      const bool changes = row(group)[1 + c] != 0 || kind == Mean::direction;
      if (changes) store(out + c * sizeof(T), rounded_to<T>(mean(first, group, c) * stretch));
    }
  }
};

}  // namespace meshweld
