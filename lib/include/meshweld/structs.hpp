#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "meshweld/remap.hpp"
#include "meshweld/unpack.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {

/// Unpacks as `auto [vertices, indices]`, whatever members later releases add.
template <class Vertex, class Index = std::uint32_t>
struct Indexed {
  std::vector<Vertex> vertices;
  std::vector<Index> indices;
};

namespace detail {

/// Welds structs, of which `numbers` lists each number that counts. The first `leading` of those are the first member.
MESHWELD_API void weld_structs(const View& structs, std::span<const View> numbers, std::size_t leading,
                               const WeldOptions& options, std::uint32_t* remap,
                               const std::function<void*(std::uint64_t count)>& make_room);

/// Throws `index_out_of_range` if an index does not fit.
MESHWELD_API std::vector<std::uint16_t> narrow_indices(std::span<const std::uint32_t> indices);

template <class Index>
concept GpuIndex = std::same_as<Index, std::uint16_t> || std::same_as<Index, std::uint32_t>;

template <GpuIndex Index, class Vertex>
Indexed<Vertex, Index> with_indices_of(Indexed<Vertex> wide) {
  if constexpr (std::same_as<Index, std::uint32_t>) {
    return wide;
  } else {
    return {std::move(wide.vertices), narrow_indices(wide.indices)};
  }
}

template <class T>
void list_numbers(const T& value, std::vector<View>& numbers) {
  const auto vector = [&]<class... Parts>(const Parts&... parts) {
    constexpr std::size_t alignment = alignof(T);  // A 3D vector may be padded to it.
    static_assert(sizeof(T) == (sizeof(Parts) + ...) || sizeof(T) == alignment,
                  "this member holds more than its x, y, z, w or r, g, b, a, and the rest would not be compared");
    (list_numbers(parts, numbers), ...);
  };
  if constexpr (Number<T>) {
    numbers.push_back(view_of(&value, 1, 1));
  } else if constexpr (std::is_enum_v<T>) {
    numbers.push_back({&value, 1, scalar_of<std::underlying_type_t<T>>(), 1});
  } else if constexpr (requires { requires Number<decltype(T::w)>; }) {
    vector(value.x, value.y, value.z, value.w);
  } else if constexpr (requires { requires Number<decltype(T::z)>; }) {
    vector(value.x, value.y, value.z);
  } else if constexpr (requires { requires Number<decltype(T::y)>; }) {
    vector(value.x, value.y);
  } else if constexpr (requires { requires Number<decltype(T::a)>; }) {
    vector(value.r, value.g, value.b, value.a);
  } else if constexpr (requires { requires Number<decltype(T::r)>; }) {
    vector(value.r, value.g, value.b);
  } else {
    static_assert(std::ranges::range<const T>,
                  "a member has to be a number, an array, or a vector with x, y or r, g, b");
    for (const auto& item : value) list_numbers(item, numbers);
  }
}

}  // namespace detail

/// Welds a soup of the caller's own structs, comparing the members named and nothing else, so padding never counts:
///
///     auto [vertices, indices] = weld_structs<&Vertex::position, &Vertex::uv>(corners);
///
/// A member is a number, an enum, an array, or a vector with `x, y, z, w` or `r, g, b, a` such as GLM's. The position
/// goes first, as one member or, in 3D, as three adjacent ones.
/// There is an index for each corner: no face is dropped.
template <auto... members, std::ranges::contiguous_range Range>
Indexed<std::ranges::range_value_t<Range>> weld_structs(const Range& corners, const WeldOptions& options = {}) {
  using Vertex = std::ranges::range_value_t<Range>;
  static_assert(sizeof...(members) != 0, "name the members to compare, as in weld_structs<&Vertex::position>");
  static_assert(std::is_trivially_copyable_v<Vertex>, "vertices are copied as bytes");
  Indexed<Vertex> result;
  if (std::ranges::empty(corners)) return result;
  const Vertex& first = *std::ranges::data(corners);
  std::vector<View> numbers;
  std::size_t leading = 0;
  const auto add_member = [&](const auto& member) {
    detail::list_numbers(member, numbers);
    if (leading == 0) leading = numbers.size();
  };
  (add_member(first.*members), ...);
  result.indices.resize(std::ranges::size(corners));
  detail::weld_structs({&first, result.indices.size(), Scalar::uint8, sizeof(Vertex)}, numbers, leading, options,
                       result.indices.data(), [&](std::uint64_t count) {
                         result.vertices.resize(count, first);
                         return result.vertices.data();
                       });
  return result;
}

/// The same for an indexed mesh, with any range of integers. Throws `index_out_of_range` for one that names no vertex.
template <auto... members, std::ranges::contiguous_range Range, std::ranges::range Indices>
Indexed<std::ranges::range_value_t<Range>> weld_structs(const Range& vertices, const Indices& indices,
                                                        const WeldOptions& options = {}) {
  auto result = weld_structs<members...>(vertices, options);
  const std::vector<std::uint32_t> remap = std::exchange(result.indices, {});
  for (const auto index : indices)
    result.indices.push_back(std::in_range<std::uint32_t>(index) ? static_cast<std::uint32_t>(index) : no_index);
  reindex(result.indices, remap);
  return result;
}

/// Both again with a choice of index type, as in `weld_structs<std::uint16_t, &Vertex::position>(corners)`. Throws
/// `index_out_of_range` if an index does not fit it.
template <detail::GpuIndex Index, auto... members, std::ranges::contiguous_range Range>
Indexed<std::ranges::range_value_t<Range>, Index> weld_structs(const Range& corners, const WeldOptions& options = {}) {
  return detail::with_indices_of<Index>(weld_structs<members...>(corners, options));
}

template <detail::GpuIndex Index, auto... members, std::ranges::contiguous_range Range, std::ranges::range Indices>
Indexed<std::ranges::range_value_t<Range>, Index> weld_structs(const Range& vertices, const Indices& indices,
                                                               const WeldOptions& options = {}) {
  return detail::with_indices_of<Index>(weld_structs<members...>(vertices, indices, options));
}

}  // namespace meshweld

template <class Vertex, class Index>
struct std::tuple_size<meshweld::Indexed<Vertex, Index>>
    : meshweld::detail::Unpacked<&meshweld::Indexed<Vertex, Index>::vertices,
                                 &meshweld::Indexed<Vertex, Index>::indices> {};

template <std::size_t place, class Vertex, class Index>
struct std::tuple_element<place, meshweld::Indexed<Vertex, Index>>
    : meshweld::detail::UnpackedElement<place, meshweld::Indexed<Vertex, Index>> {};
