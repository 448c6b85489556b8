#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace meshweld::detail {

/// A structured binding names every member of a plain struct, which then can never gain another. A result that people
/// unpack specialises `std::tuple_size` and `std::tuple_element` with these, and so unpacks as `members` for good.
template <auto... members>
struct Unpacked : std::integral_constant<std::size_t, sizeof...(members)> {
  template <std::size_t place, class Result>
  static constexpr auto&& get(Result&& result) {
    return std::forward<Result>(result).*std::get<place>(std::tuple(members...));
  }
};

template <std::size_t place, class Result>
struct UnpackedElement {
  using type = std::remove_reference_t<decltype(std::tuple_size<Result>::template get<place>(std::declval<Result&>()))>;
};

}  // namespace meshweld::detail

namespace meshweld {

template <std::size_t place, class Result, class Members = std::tuple_size<std::decay_t<Result>>>
constexpr auto get(Result&& result) -> decltype(Members::template get<place>(std::forward<Result>(result))) {
  return Members::template get<place>(std::forward<Result>(result));
}

}  // namespace meshweld
