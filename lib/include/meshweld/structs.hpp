#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "meshweld/remap.hpp"
#include "meshweld/span.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {

/// Unpacks as `auto [vertices, indices]`.
template <class Vertex, class Index = std::uint32_t>
struct Indexed {
  std::vector<Vertex> vertices;
  std::vector<Index> indices;
};

namespace detail {

struct LooseMember {
  std::vector<View> numbers;
  Match match;
  double tolerance;
};

/// Welds structs, of which `numbers` lists each number that counts. The first `leading` of those are the first member.
MESHWELD_API void weld_structs(const View& structs, const std::vector<View>& numbers, std::size_t leading,
                               const std::vector<LooseMember>& loose, const WeldOptions& options, std::uint32_t* remap,
                               const std::function<void*(std::uint64_t count)>& make_room);

/// Throws `index_out_of_range` if an index does not fit.
MESHWELD_API std::vector<std::uint16_t> narrow_indices(const std::vector<std::uint32_t>& indices);

/// The element of a contiguous range. A template that names it takes no other type.
template <class Range>
using VertexOf = std::remove_cv_t<std::remove_pointer_t<decltype(ranges::data(std::declval<const Range&>()))>>;

/// Likewise for any range.
template <class Range>
using IteratorOf = decltype(ranges::begin(std::declval<const Range&>()));

template <class Index, class Vertex>
Indexed<Vertex, Index> with_indices_of(Indexed<Vertex> wide) {
  static_assert(std::is_same_v<Index, std::uint16_t> || std::is_same_v<Index, std::uint32_t>,
                "an index is a std::uint16_t or a std::uint32_t");
  if constexpr (std::is_same_v<Index, std::uint32_t>) {
    return wide;
  } else {
    return {std::move(wide.vertices), narrow_indices(wide.indices)};
  }
}

template <class T>
void list_numbers(const T& value, std::vector<View>& numbers) {
  const auto vector = [&](const auto&... parts) {
    constexpr std::size_t alignment = alignof(T);  // A 3D vector may be padded to it.
    static_assert(sizeof(T) == (sizeof(parts) + ...) || sizeof(T) == alignment,
                  "this member holds more than its x, y, z, w or r, g, b, a, and the rest would not be compared");
    (list_numbers(parts, numbers), ...);
  };
  if constexpr (std::is_arithmetic_v<T>) {
    numbers.push_back(view_of(&value, 1, 1));
  } else if constexpr (std::is_enum_v<T>) {
    numbers.push_back({&value, 1, scalar_of<std::underlying_type_t<T>>(), 1});
  } else if constexpr (has<NumberW, T>) {
    vector(value.x, value.y, value.z, value.w);
  } else if constexpr (has<NumberZ, T>) {
    vector(value.x, value.y, value.z);
  } else if constexpr (has<NumberY, T>) {
    vector(value.x, value.y);
  } else if constexpr (has<NumberA, T>) {
    vector(value.r, value.g, value.b, value.a);
  } else if constexpr (has<NumberR, T>) {
    vector(value.r, value.g, value.b);
  } else {
    static_assert(has<IteratorOf, T>, "a member has to be a number, an array, or a vector with x, y or r, g, b");
    for (const auto& item : value) list_numbers(item, numbers);
  }
}

}  // namespace detail

/// Lets the values of a member differ a little. `within` and `within_degrees` make one.
template <class Vertex>
using MemberTolerance = std::function<detail::LooseMember(const Vertex&)>;

namespace detail {

template <class Vertex, class Member>
MemberTolerance<Vertex> member_tolerance(Member Vertex::*member, Match match, double tolerance) {
  return [=](const Vertex& vertex) {
    LooseMember loose{{}, match, tolerance};
    list_numbers(vertex.*member, loose.numbers);
    return loose;
  };
}

template <class Range>
using TolerancesOf = std::vector<MemberTolerance<VertexOf<Range>>>;

}  // namespace detail

template <class Vertex, class Member>
MemberTolerance<Vertex> within(Member Vertex::*member, double distance) {
  return detail::member_tolerance(member, Match::distance, distance);
}

/// For a direction, such as a normal.
template <class Vertex, class Member>
MemberTolerance<Vertex> within_degrees(Member Vertex::*member, double angle) {
  return detail::member_tolerance(member, Match::angle, angle);
}

/// Welds a soup of the caller's own structs, comparing the members named and nothing else, so padding never counts:
///
///     auto [vertices, indices] = weld_structs<&Vertex::position, &Vertex::uv>(corners);
///
/// A member is a number, an enum, an array, or a vector with `x, y, z, w` or `r, g, b, a` such as GLM's. The position
/// goes first, as one member or, in 3D, as three adjacent ones.
/// The other members have to be equal, but for `tolerances` such as `{within(&Vertex::uv, 1e-4)}`.
/// There is an index for each corner: no face is dropped.
template <auto... members, class Range>
Indexed<detail::VertexOf<Range>> weld_structs(const Range& corners, const WeldOptions& options = {},
                                              const detail::TolerancesOf<Range>& tolerances = {}) {
  using Vertex = detail::VertexOf<Range>;
  static_assert(sizeof...(members) != 0, "name the members to compare, as in weld_structs<&Vertex::position>");
  static_assert(std::is_trivially_copyable_v<Vertex>, "vertices are copied as bytes");
  Indexed<Vertex> result;
  if (detail::ranges::size(corners) == 0) return result;
  const Vertex& first = *detail::ranges::data(corners);
  std::vector<View> numbers;
  std::size_t leading = 0;
  const auto add_member = [&](const auto& member) {
    detail::list_numbers(member, numbers);
    if (leading == 0) leading = numbers.size();
  };
  (add_member(first.*members), ...);
  std::vector<detail::LooseMember> loose;
  loose.reserve(tolerances.size());
  for (const auto& tolerance : tolerances) loose.push_back(tolerance(first));
  result.indices.resize(detail::ranges::size(corners));
  detail::weld_structs({&first, result.indices.size(), Scalar::uint8, sizeof(Vertex)}, numbers, leading, loose, options,
                       result.indices.data(), [&](std::uint64_t count) {
                         result.vertices.resize(count, first);
                         return result.vertices.data();
                       });
  return result;
}

/// The same for an indexed mesh, with any range of integers. Throws `index_out_of_range` for one that names no vertex.
template <auto... members, class Range, class Indices, class = detail::IteratorOf<Indices>>
Indexed<detail::VertexOf<Range>> weld_structs(const Range& vertices, const Indices& indices,
                                              const WeldOptions& options = {},
                                              const detail::TolerancesOf<Range>& tolerances = {}) {
  auto result = weld_structs<members...>(vertices, options, tolerances);
  const std::vector<std::uint32_t> remap = std::exchange(result.indices, {});
  for (const auto index : indices) {
    static_assert(std::is_integral_v<decltype(index)>, "indices are integers");
    const auto wide = static_cast<std::uint64_t>(index);  // A negative one becomes too large.
    result.indices.push_back(static_cast<std::uint32_t>(std::min<std::uint64_t>(wide, no_index)));
  }
  reindex(result.indices, remap);
  return result;
}

/// Both again with a choice of index type, as in `weld_structs<std::uint16_t, &Vertex::position>(corners)`. Throws
/// `index_out_of_range` if an index does not fit it.
template <class Index, auto... members, class Range>
Indexed<detail::VertexOf<Range>, Index> weld_structs(const Range& corners, const WeldOptions& options = {},
                                                     const detail::TolerancesOf<Range>& tolerances = {}) {
  return detail::with_indices_of<Index>(weld_structs<members...>(corners, options, tolerances));
}

template <class Index, auto... members, class Range, class Indices, class = detail::IteratorOf<Indices>>
Indexed<detail::VertexOf<Range>, Index> weld_structs(const Range& vertices, const Indices& indices,
                                                     const WeldOptions& options = {},
                                                     const detail::TolerancesOf<Range>& tolerances = {}) {
  return detail::with_indices_of<Index>(weld_structs<members...>(vertices, indices, options, tolerances));
}

}  // namespace meshweld
