/* Repairing a mesh in memory, for C99 and later. It is part of meshweld::weld, and weld_mesh.hpp states the contract.
 */
#ifndef MESHWELD_MESHWELD_REPAIR_H
#define MESHWELD_MESHWELD_REPAIR_H

#include "meshweld/meshweld.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The steps of a repair, to be joined with |. MESHWELD_STEP_REPAIR drops needless faces, and does the three before it.
 * The two that fill holes imply it, and stand for `auto` and `all`. */
enum {
  MESHWELD_STEP_STITCH = 1,
  MESHWELD_STEP_ORIENT = 2,
  MESHWELD_STEP_MANIFOLD = 4,
  MESHWELD_STEP_REPAIR = 8,
  MESHWELD_STEP_FILL_SMALL_HOLES = 16,
  MESHWELD_STEP_FILL_ALL_HOLES = 32
};

/* Start from MESHWELD_REPAIR_JOB_INIT. Later releases only add fields at the end. All memory is the host's. */
typedef struct meshweld_repair_job {
  size_t size;
  meshweld_view positions;
  meshweld_view faces;     /* MESHWELD_UINT32: a row for each face or, with offsets, all corners packed. */
  const uint64_t* offsets; /* If set, face f is corners offsets[f] up to offsets[f + 1]. */
  uint64_t offset_count;
  int32_t steps;       /* 0 only welds. */
  const char* max_gap; /* Such as "0.05" or "0.2%". NULL is "auto". */
} meshweld_repair_job;

/* clang-format off */
#define MESHWELD_REPAIR_JOB_INIT {sizeof(meshweld_repair_job), {NULL, 0, 0, 0, 0}, {NULL, 0, 0, 0, 0}, NULL, 0, \
                                  MESHWELD_STEP_REPAIR, NULL}
/* clang-format on */

/* The library makes it and owns its arrays, so later releases may add fields at the end. */
typedef struct meshweld_repaired {
  meshweld_view positions;
  const meshweld_view* attributes; /* One for each of the options' attributes, interpolated where an edge was cut. */
  const uint32_t* indices;
  const uint64_t* offsets; /* One more than there are faces, or NULL if all are triangles. */
  uint64_t face_count;
  const uint32_t* remap;        /* For each old vertex, the new one. */
  const uint64_t* face_sources; /* For each face, the input face. NULL if none was dropped, cut or added. */

  uint64_t stitched_vertices;
  uint64_t cut_edges;
  uint64_t turned_faces;
  uint64_t split_vertices;
  uint64_t unorientable_parts;
  double widest_gap;

  /* The topology of the result, with the seams of attributes closed. */
  uint64_t open_edges;
  uint64_t non_manifold_edges;
  uint64_t non_manifold_vertices;
  uint64_t flipped_edges;
  uint64_t holes;
  double volume;
  int32_t solid;

  uint64_t filled_holes;
  uint64_t self_intersections; /* The faces that cross or touch another. */
} meshweld_repaired;

/* Welds as meshweld_weld does with these options, which take no labels and count from 0, and then repairs. An attribute
 * with MESHWELD_MATCH_ANGLE is a normal, and turns with its faces. `result` gets one to destroy, or after an error
 * NULL. */
MESHWELD_API meshweld_status meshweld_repair(const meshweld_repair_job* job, meshweld_repaired** result,
                                             const meshweld_options* options);

/* Destroying NULL does nothing. */
MESHWELD_API void meshweld_repaired_destroy(meshweld_repaired* result);

#ifdef __cplusplus
}
#endif

#endif
