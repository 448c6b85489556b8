// The error bounds in the header, and the arithmetic of expansions, follow Shewchuk, "Adaptive Precision Floating-Point
// Arithmetic and Fast Robust Geometric Predicates" (1997).
#include "base/predicates.hpp"

#include <array>

namespace meshweld {
namespace {

/// A rounded result and its error, whose sum is exact.
using TwoTerms = std::array<double, 2>;

/// Knuth's two-sum.
TwoTerms exact_sum(double a, double b) {
  const double sum = a + b;
  const double b_as_added = sum - a;
  return {sum, (a - (sum - b_as_added)) + (b - b_as_added)};
}

/// Veltkamp's split into halves of 26 bits.
TwoTerms halves_of(double value) {
  constexpr double splitter = 0x1p27 + 1;
  const double scaled = splitter * value;
  const double high = scaled - (scaled - value);
  return {high, value - high};
}

/// Dekker's two-product.
TwoTerms exact_product(double a, double b) {
  const double product = a * b;
  const auto [a_high, a_low] = halves_of(a);
  const auto [b_high, b_low] = halves_of(b);
  return {product, a_low * b_low - (((product - a_high * b_high) - a_low * b_high) - a_high * b_low)};
}

/// An exact sum, as terms of rising size whose bits do not overlap.
class Expansion {
 public:
  void add(double value) {
    if (value == 0) return;
    std::size_t kept = 0;
    for (std::size_t k = 0; k < size_; ++k) {
      const auto [sum, error] = exact_sum(value, terms_[k]);
      if (error != 0) terms_[kept++] = error;
      value = sum;
    }
    if (value != 0) terms_[kept++] = value;
    size_ = kept;
  }

  void add_product(const TwoTerms& a, const TwoTerms& b, double factor) {
    for (const double of_a : a) {
      for (const double of_b : b) {
        if (of_a == 0 || of_b == 0 || factor == 0) continue;
        for (const double partial : exact_product(of_a, of_b)) {
          for (const double term : exact_product(partial, factor)) add(term);
        }
      }
    }
  }

  [[nodiscard]] int sign() const {
    if (size_ == 0) return 0;
    return terms_[size_ - 1] > 0 ? 1 : -1;
  }

 private:
  /// Six products of three factors, each of two terms, of which each product has four.
  std::array<double, 6 * 8 * 4> terms_;
  std::size_t size_ = 0;
};

std::array<TwoTerms, 3> exact_difference(const Vec3<double>& a, const Vec3<double>& b) {
  return {exact_sum(a.x, -b.x), exact_sum(a.y, -b.y), exact_sum(a.z, -b.z)};
}

}  // namespace

int exact_orient2d(const Point2& a, const Point2& b, const Point2& c) {
  Expansion determinant;
  determinant.add_product(exact_sum(b.x, -a.x), exact_sum(c.y, -a.y), 1);
  determinant.add_product(exact_sum(b.y, -a.y), exact_sum(c.x, -a.x), -1);
  return determinant.sign();
}

int exact_orient3d(const Vec3<double>& a, const Vec3<double>& b, const Vec3<double>& c, const Vec3<double>& d) {
  const std::array<TwoTerms, 3> u = exact_difference(b, a);
  const std::array<TwoTerms, 3> v = exact_difference(c, a);
  const std::array<TwoTerms, 3> w = exact_difference(d, a);
  Expansion determinant;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t second = (axis + 1) % 3;
    const std::size_t third = (axis + 2) % 3;
    for (const double of_w : w[axis]) {
      determinant.add_product(u[second], v[third], of_w);
      determinant.add_product(u[third], v[second], -of_w);
    }
  }
  return determinant.sign();
}

}  // namespace meshweld
