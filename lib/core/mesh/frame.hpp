// Units and up axes.
#pragma once

#include <string>

#include "mesh/origin.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// The parts of `frame` that `other` knows too, and has otherwise.
Frame parts_that_differ(const Frame& frame, const Frame& other);

inline bool is_unknown(const Frame& frame) { return frame.metres_per_unit == 0 && frame.up == UpAxis::unknown; }

/// `frame`, with what it does not know taken from `fallback`.
Frame completed(Frame frame, const Frame& fallback);

/// What a mesh is converted to when it is written: what the format declares or, between formats whose custom is one
/// unit, as 3MF's and STL's is the millimetre, that unit.
Frame frame_when_written(const Origin& origin, const FormatTraits& format);

/// Calls `use` with the normals, the tangents, and what morph targets add to those and to the positions.
void for_each_vector_column(Mesh& mesh, Callback<Column&> use);

/// Turns the positions and those columns from one known up axis to another.
void turn_mesh(Mesh& mesh, UpAxis from, UpAxis to);

/// Scales and turns a checked mesh from its own frame into another, as far as both are known, and notes the result in
/// its origin. Normals and tangents turn too. No turn mirrors, so the winding holds. Scaled positions become doubles.
void convert_to_frame(Mesh& mesh, const Frame& frame);

/// Changes what the mesh declares, and none of its numbers.
void declare_frame(Mesh& mesh, const Frame& frame);

/// Of an axis that is known.
inline char letter_of(UpAxis axis) { return axis == UpAxis::x ? 'X' : axis == UpAxis::y ? 'Y' : 'Z'; }

/// As in "millimetres with Z up", "inches" or "Y up".
std::string frame_text(const Frame& frame);

}  // namespace meshweld
