// What every C function shares: errors as statuses, and the reading of a caller's structs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <new>

#include "base/message.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/meshweld_repair.h"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::c {

/// Keeps `text` for this thread's `meshweld_last_error`, and returns `status`.
meshweld_status finish_call(meshweld_status status, const char* text) noexcept;

/// Runs the body of a C function.
template <class Work>
meshweld_status guarded(const Work& work) noexcept {
  try {
    work();
    return finish_call(MESHWELD_OK, "");
  } catch (const Error& error) {
    return finish_call(static_cast<meshweld_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return finish_call(MESHWELD_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return finish_call(MESHWELD_INTERNAL_ERROR, error.what());
  } catch (...) {
    return finish_call(MESHWELD_INTERNAL_ERROR, "an unknown exception");
  }
}

template <class T>
T& given(T* pointer, const char* name) {
  if (pointer == nullptr) fail(ErrorCode::invalid_argument, "{}: the pointer is null", name);
  return *pointer;
}

/// An enumerator from 0 to `last`.
template <class Enum>
Enum choice(int value, Enum last, const char* name) {
  if (value < 0 || value > static_cast<int>(last)) fail(ErrorCode::invalid_argument, "{} cannot be {}", name, value);
  return static_cast<Enum>(value);
}

/// A struct that starts with its own size, which tells that it was initialised. `macro` is what initialises it.
template <class Struct>
const Struct& initialised(const Struct* pointer, const char* name, const char* macro) {
  if (given(pointer, name).size != sizeof(Struct))
    fail(ErrorCode::invalid_argument, "{}: the struct has a wrong size; start from {}", name, macro);
  return *pointer;
}

/// The options of a call, which may be null.
inline meshweld_options read_options(const meshweld_options* from) {
  return from == nullptr ? meshweld_options{} : initialised(from, "options", "MESHWELD_OPTIONS_INIT");
}

inline Execution execution_of(const meshweld_options& options) {
  constexpr std::uint64_t most_threads = ~0U;
  Execution execution{choice(options.device, Device::cuda, "device"), options.cuda_index,
                      static_cast<unsigned>(std::min(options.threads, most_threads)), options.device_memory_limit};
  if (options.on_progress != nullptr) {
    execution.on_progress = [tell = options.on_progress, context = options.progress_context](double done) {
      return tell(done, context) != 0;
    };
  }
  return execution;
}

inline WeldOptions weld_options_of(const meshweld_options& options) {
  return {options.tolerance, options.chain != 0, choice(options.order, Order::sorted, "order"), execution_of(options)};
}

inline View view_from(const meshweld_view* pointer, const char* name) {
  const meshweld_view& view = given(pointer, name);
  return {view.data, view.count, choice(view.type, Scalar::float64, "a view's type"), view.components, view.stride};
}

inline Vertices vertices_of(const meshweld_view* positions, const meshweld_options& options) {
  Vertices all{view_from(positions, "positions"), {}, options.labels};
  for (std::size_t a = 0; a < options.attribute_count; ++a) {
    const meshweld_attribute& one = (&given(options.attributes, "attributes"))[a];
    all.attributes.push_back(
        {view_from(&one.values, "an attribute"), choice(one.match, Match::ignore, "match"), one.tolerance});
  }
  return all;
}

inline meshweld_box box_of(const Bounds& found, bool one_based) {
  const std::uint64_t base = one_based && !found.empty() ? 1 : 0;
  meshweld_box box{};
  for (int axis = 0; axis < 3; ++axis) {
    box.min[axis] = found.min[axis];
    box.max[axis] = found.max[axis];
    box.centroid[axis] = found.centroid[axis];
    box.min_index[axis] = base + found.min_index[axis];
    box.max_index[axis] = base + found.max_index[axis];
  }
  box.count = found.count;
  return box;
}

inline void set_repair_steps(int steps, const char* max_gap, MeshWeldOptions& options) {
  constexpr int all_steps = MESHWELD_STEP_STITCH | MESHWELD_STEP_ORIENT | MESHWELD_STEP_MANIFOLD |
                            MESHWELD_STEP_REPAIR | MESHWELD_STEP_FILL_SMALL_HOLES | MESHWELD_STEP_FILL_ALL_HOLES;
  if ((steps & ~all_steps) != 0) fail(ErrorCode::invalid_argument, "the steps of a repair cannot be {}", steps);
  options.repair = (steps & MESHWELD_STEP_REPAIR) != 0;
  options.stitch = (steps & MESHWELD_STEP_STITCH) != 0;
  options.orient = (steps & MESHWELD_STEP_ORIENT) != 0;
  options.manifold = (steps & MESHWELD_STEP_MANIFOLD) != 0;
  if ((steps & MESHWELD_STEP_FILL_SMALL_HOLES) != 0) options.fill_holes = FillHoles::automatic;
  if ((steps & MESHWELD_STEP_FILL_ALL_HOLES) != 0) options.fill_holes = FillHoles::all;
  if (max_gap != nullptr) options.max_gap = Tolerance::parse(max_gap);
}

}  // namespace meshweld::c
