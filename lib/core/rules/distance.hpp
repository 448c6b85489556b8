// Rules 3 and 4: when two points are within a tolerance. The build turns fused multiply-add off.
#pragma once

#include "rules/key.hpp"

namespace meshweld {

template <class T>
MW_INLINE double squared_distance(const Vec3<T>& a, const Vec3<T>& b) {
  const Vec3<double> step = vec3_cast<double>(a) - vec3_cast<double>(b);
  return dot(step, step);
}

/// `limit` is the tolerance squared. A non-finite position joins only its equals.
template <class T>
MW_INLINE bool within(const Vec3<T>& a, const Vec3<T>& b, double limit) {
  const double distance = squared_distance(a, b);
  if (is_finite(distance) || (is_finite(a) && is_finite(b))) return distance <= limit;
  return canonical(a) == canonical(b);
}

/// A run of columns in a row of features, with its own tolerance squared.
struct FeatureSpan {
  u32 begin;
  u32 end;
  double limit;
};

/// `within` for any number of components.
MW_HD inline bool within(const double* a, const double* b, const FeatureSpan& span) {
  double distance = 0;
  bool finite = true;
  bool equal = true;
  for (u32 c = span.begin; c < span.end; ++c) {
    distance += (a[c] - b[c]) * (a[c] - b[c]);
    finite = finite && is_finite(a[c]) && is_finite(b[c]);
    equal = equal && canonical(a[c]) == canonical(b[c]);
  }
  return finite ? distance <= span.limit : equal;
}

/// What rule 3 clusters: positions, or the attributes inside clusters. Attributes that need more than one test in three
/// dimensions are rows of doubles that start with `points`, and every span of them has to be within its limit too.
template <class T>
struct Space {
  Points<T> points;
  double limit;
  const u32* labels = nullptr;
  const FeatureSpan* spans = nullptr;
  u32 span_count = 0;

  [[nodiscard]] MW_INLINE u32 label(u32 item) const { return labels != nullptr ? labels[item] : 0; }

  /// Whether item `a` at `p` may join item `b` at `q`.
  [[nodiscard]] MW_INLINE bool joins(u32 a, const Vec3<T>& p, u32 b, const Vec3<T>& q) const {
    if (!within(p, q, limit) || label(a) != label(b)) return false;
    for (u32 s = 0; s < span_count; ++s) {
      if (!within(features(a), features(b), spans[s])) return false;
    }
    return true;
  }

  [[nodiscard]] MW_INLINE const double* features(u32 item) const {
    return reinterpret_cast<const double*>(points.address(item));
  }
};

}  // namespace meshweld
