// The place to start with `meshweld::weld`: welds of structs, buffers and meshes in memory. files.hpp adds files.
// In C++17 it holds the first two.
#pragma once

#include "meshweld/bounds.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/structs.hpp"
#include "meshweld/weld.hpp"

#if __cplusplus > 201703L || (defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#include "meshweld/apply.hpp"
#include "meshweld/cuda.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/faces.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/topology.hpp"
#include "meshweld/weld_mesh.hpp"
#endif
