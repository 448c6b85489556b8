// An outline is a mesh without its rows: its columns, parts, comments, tables and origin. Every rank holds it whole.
#pragma once

#include "jobs/in_parts/slices.hpp"

namespace meshweld::io {

/// Puts the outline of one input together from those of its slices.
class InputOutline {
 public:
  explicit InputOutline(std::string file) : file_(std::move(file)) {}

  void add(const Slice& slice, Mesh shape);
  Mesh finish();

 private:
  void add_columns(const Slice& slice, Mesh& shape);
  void add_parts(std::vector<Part> parts);

  std::string file_;
  Mesh outline_;
  Origin origin_;
  bool is_cut_ = false;
  u64 vertices_ = 0;
  u64 faces_ = 0;
};

/// Gives an outline one vertex of zeros, for code that asks whether a mesh has any.
void add_stand_in_vertex(Mesh& outline);

}  // namespace meshweld::io
