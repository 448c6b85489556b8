// Gaussian splats, as Kerbl et al., "3D Gaussian Splatting for Real-Time Radiance Field Rendering" (2023), store them.
//
// Each vertex has the logarithms of its sizes in scale_0 and on, a quaternion with its real part first in rot_0 to
// rot_3, and in f_rest_0 and on the spherical harmonics from degree 1 up: those of red, then green, then blue.
#pragma once

#include <functional>

#include "base/vec3.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

bool has_splats(const Mesh& mesh);

/// Whether a column is one of a splat's sizes or a part of its rotation. Neither means anything without the other.
bool shapes_splats(const Column& column);

// These leave the positions alone, and do nothing to a mesh without splats. They throw `unsupported` for harmonics
// above degree 3.

/// A negative scale mirrors through the origin.
void scale_splats(Mesh& mesh, double scale);
void turn_splats(Mesh& mesh, const std::function<Vec3<double>(const Vec3<double>&)>& turn);

/// How many harmonics each colour channel has.
u32 count_harmonics(const Mesh& mesh);
/// Gives each channel so many, by adding zeros.
void pad_harmonics(Mesh& mesh, u32 count);

}  // namespace meshweld
