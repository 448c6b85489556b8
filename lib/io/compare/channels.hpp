#pragma once

#include <deque>

#include "compare/levelling.hpp"
#include "meshweld/weld.hpp"
#include "rules/key.hpp"

namespace meshweld::comparing {

/// A corner of a face, line or point.
struct Place {
  u64 element;
  u64 corner;  ///< Counted over all elements.
};

/// An attribute that both meshes have on one kind of element, in one type and width.
struct Channel {
  struct Side {
    Stream values;
    const u32* rows;  ///< For each corner. If null, there is a row for each corner, or for each element.
    bool per_element;

    [[nodiscard]] u64 row(Place at) const {
      return rows != nullptr ? rows[at.corner] : per_element ? at.element : at.corner;
    }
  };

  /// What a format does to values: text has n / 255 to six decimals, and glTF has unit normals and 1 - v in a float.
  enum class Allowance { none, decimals, direction, flipped_v };

  std::string name;
  std::array<Side, 2> sides{};
  Match match = Match::exact;
  double limit = 0;  ///< Of the squared distance, which for an angle is between unit vectors.
  Allowance allowance = Allowance::none;
  double unit = 1;      ///< What 1 is in the attribute's own units, for colours that have been scaled.
  bool hashed = false;  ///< Its values stand for names or lists, and have no distance.

  [[nodiscard]] bool loose() const { return match != Match::exact || allowance != Allowance::none; }
  [[nodiscard]] bool agrees(Place a, Place b) const;
  /// In the attribute's units, or in degrees.
  [[nodiscard]] double deviation(Place a, Place b) const;
};

/// The attributes of two levelled meshes, side by side. It takes them out of the meshes, and points at their indices.
class Channels {
 public:
  /// Lists in `result` the attributes that only one mesh has.
  Channels(MeshPair& meshes, const CompareOptions& options, Comparison& result);

  /// For faces, lines or points, by their place in `element_kinds`.
  [[nodiscard]] const std::vector<Channel>& of(std::size_t kind) const { return channels_[kind]; }

 private:
  std::array<std::vector<Channel>, 3> channels_;
  std::deque<std::array<CornerColumn, 2>> columns_;
};

}  // namespace meshweld::comparing
