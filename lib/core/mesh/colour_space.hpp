// The sRGB transfer function of IEC 61966-2-1.
#pragma once

#include "mesh/origin.hpp"

namespace meshweld {

/// Brings a checked mesh's first set of colours into another space, if both are known, and notes that in its origin.
/// They become floats. Alpha stays, and bytes come back from a round trip.
void convert_colours(Mesh& mesh, ColourSpace space);

/// The same for the colours of the materials that it holds.
void convert_material_colours(Mesh& mesh, ColourSpace space);

}  // namespace meshweld
