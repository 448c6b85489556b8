// ZBrush's vertex colours: comments of the form "#MRGB MMRRGGBB...", with a mask and a colour for each vertex.
#pragma once

#include "file/sink.hpp"
#include "mesh/parts.hpp"

namespace meshweld::io {

/// As many vertices as ZBrush puts on a line.
inline constexpr u64 polypaint_line_length = 64;

/// Turns the statements into attributes, if they have an entry for each vertex. The colours become "color", or
/// "polypaint" if the `v` lines have colours too. "polypaint_mask" is 255 less MM, and is left out if it is all 0.
void read_polypaint(Mesh& mesh);

bool has_polypaint(const Mesh& mesh);

/// Takes those attributes as the bytes MM, RR, GG and BB. Returns no rows if the mesh has no polypaint.
Column take_polypaint(Mesh& mesh);

/// One line.
void print_polypaint(const Column& polypaint, Range vertices, Bytes& out);

}  // namespace meshweld::io
