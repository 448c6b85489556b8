/* The C interface, for C99 and later and for other languages. It is part of meshweld::weld. The C++ headers weld.hpp,
 * apply.hpp, remap.hpp, faces.hpp, normals.hpp, bounds.hpp and cuda.hpp state each call's contract. Any call may run on
 * several threads at once. */
#ifndef MESHWELD_MESHWELD_H
#define MESHWELD_MESHWELD_H

#include <stddef.h>
#include <stdint.h>

#include "meshweld/visibility.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add codes. */
typedef enum meshweld_status {
  MESHWELD_OK = 0,
  MESHWELD_INVALID_ARGUMENT = 1,
  MESHWELD_INDEX_OUT_OF_RANGE = 2,
  MESHWELD_TOO_LARGE = 3,
  MESHWELD_NO_DEVICE = 4,
  MESHWELD_DEVICE_FAILURE = 5,
  MESHWELD_OUT_OF_DEVICE_MEMORY = 6,
  MESHWELD_IO_FAILURE = 7,
  MESHWELD_BAD_FILE = 8,
  MESHWELD_UNSUPPORTED = 9,
  MESHWELD_CANCELLED = 10,
  MESHWELD_OUT_OF_MEMORY = 100,
  MESHWELD_INTERNAL_ERROR = 101
} meshweld_status;

enum {
  MESHWELD_INT8,
  MESHWELD_UINT8,
  MESHWELD_INT16,
  MESHWELD_UINT16,
  MESHWELD_INT32,
  MESHWELD_UINT32,
  MESHWELD_INT64,
  MESHWELD_UINT64,
  MESHWELD_FLOAT32,
  MESHWELD_FLOAT64
};
enum { MESHWELD_MATCH_EXACT, MESHWELD_MATCH_DISTANCE, MESHWELD_MATCH_ANGLE, MESHWELD_MATCH_IGNORE };
enum { MESHWELD_MEAN_FIRST, MESHWELD_MEAN_NUMBER, MESHWELD_MEAN_DIRECTION };
enum { MESHWELD_ORDER_FIRST, MESHWELD_ORDER_SORTED };
enum { MESHWELD_DEVICE_AUTO, MESHWELD_DEVICE_CPU, MESHWELD_DEVICE_CUDA };
enum { MESHWELD_MEMORY_HOST, MESHWELD_MEMORY_DEVICE };

/* `count` rows of `components` numbers each. */
typedef struct meshweld_view {
  const void* data;
  uint64_t count;
  int32_t type; /* MESHWELD_FLOAT32 and so on. */
  uint32_t components;
  size_t stride; /* Bytes from one row to the next; 0 means packed. */
} meshweld_view;

typedef struct meshweld_attribute {
  meshweld_view values;
  int32_t match; /* MESHWELD_MATCH_... */
  double tolerance;
} meshweld_attribute;

/* Device memory that calls reuse. It serves one call at a time. */
typedef struct meshweld_workspace meshweld_workspace;

/* Start from MESHWELD_OPTIONS_INIT, or pass NULL. Zero is every field's default, and later releases only add fields at
 * the end. */
typedef struct meshweld_options {
  size_t size;

  /* What merges: for meshweld_weld and meshweld_apply. */
  double tolerance;
  int32_t chain;
  int32_t order;                        /* MESHWELD_ORDER_... */
  const meshweld_attribute* attributes; /* The list itself is always in host memory. */
  size_t attribute_count;
  const uint32_t* labels; /* One for each vertex: only equal labels merge. */
  int32_t one_based;      /* Indices count from 1. Only meshweld_weld, _clean_faces and _bounds take it. */

  /* Where the data is: MESHWELD_MEMORY_... A call on device memory runs on the current CUDA device, and waits for its
   * stream. Counts and bounds come back in host memory either way. */
  int32_t memory;
  void* stream;                  /* A cudaStream_t. */
  meshweld_workspace* workspace; /* Without one, a call allocates and frees its own. */

  /* Where host memory is processed. */
  int32_t device; /* MESHWELD_DEVICE_... */
  int32_t cuda_index;
  uint64_t threads;
  uint64_t device_memory_limit;

  /* For meshweld_weld and meshweld_bounds. Called on the caller's thread with a share from 0 to 1. Return 0 to cancel.
   */
  int (*on_progress)(double done, void* context);
  void* progress_context;
} meshweld_options;

/* clang-format off */
#define MESHWELD_OPTIONS_INIT {sizeof(meshweld_options), 0, 0, 0, NULL, 0, NULL, 0, 0, NULL, NULL, 0, 0, 0, 0, NULL, NULL}
/* clang-format on */

/* Every field is 0 if no position is finite. */
typedef struct meshweld_box {
  double min[3];
  double max[3];
  double centroid[3];
  uint64_t min_index[3];
  uint64_t max_index[3];
  uint64_t count;
} meshweld_box;

/* Room for a row for each new vertex. With null `data`, those rows are skipped. */
typedef struct meshweld_destination {
  void* data;
  size_t stride; /* Bytes from one row to the next; 0 means packed. */
} meshweld_destination;

/* Faces to clean, and room for the result. Start from MESHWELD_FACES_INIT; it grows as the options do. */
typedef struct meshweld_faces {
  size_t size;

  meshweld_view indices;   /* Integers: a row for each face or, with offsets, all corners packed. */
  const uint64_t* offsets; /* If set, face f is corners offsets[f] up to offsets[f + 1], counted from 0. */
  uint64_t offset_count;   /* One more than there are faces. */
  const uint32_t* remap;   /* If set, each index is first replaced by remap[index]. */
  uint64_t remap_count;
  const uint32_t* clusters; /* If set, a number that the vertices at one position share: pass a weld's anchors. */
  uint64_t cluster_count;
  int32_t keep_degenerate;
  int32_t drop_duplicates;

  /* Each has room for as much as came in, and overlaps no input. All but the first may be NULL. */
  void* new_indices;     /* Packed, and of the input's type. */
  uint64_t* new_offsets; /* Needed with offsets. Without it, a face that does not collapse keeps every corner. */
  uint32_t* face_sources;
  uint64_t* corner_sources;
} meshweld_faces;

/* clang-format off */
#define MESHWELD_FACES_INIT {sizeof(meshweld_faces), {NULL, 0, 0, 0, 0}, NULL, 0, NULL, 0, NULL, 0, 0, 0, NULL, NULL, NULL, NULL}
/* clang-format on */

typedef struct meshweld_face_counts {
  uint64_t faces;
  uint64_t corners;
  uint64_t degenerate;
  uint64_t duplicates;
} meshweld_face_counts;

/* Faces that count from 0. */
typedef struct meshweld_polygons {
  const uint32_t* indices;
  uint64_t face_count;
  const uint64_t* offsets; /* If set, face f is corners offsets[f] up to offsets[f + 1]. Otherwise all are triangles. */
  uint64_t corner_count;
} meshweld_polygons;

/* Faces to shade, and room for the result. Start from MESHWELD_NORMALS_JOB_INIT; it grows as the options do. */
typedef struct meshweld_normals_job {
  size_t size;

  meshweld_view positions;
  meshweld_polygons faces;
  double angle;             /* Edges that bend by less are smooth, in degrees. */
  const uint32_t* clusters; /* If set, a number that the vertices at one position share: pass a weld's anchors. */
  const uint32_t* groups;   /* If set, a smoothing group for each face. */

  uint32_t* new_indices; /* One for each corner. They may be the faces' own. */
  /* These have room for as many new vertices as there are old vertices and corners together. */
  float* normals;
  uint32_t* sources;
} meshweld_normals_job;

/* clang-format off */
#define MESHWELD_NORMALS_JOB_INIT {sizeof(meshweld_normals_job), {NULL, 0, 0, 0, 0}, {NULL, 0, NULL, 0}, 30, NULL, NULL, NULL, NULL, NULL}
/* clang-format on */

typedef struct meshweld_topology_counts {
  uint64_t edges;
  uint64_t open_edges;
  uint64_t non_manifold_edges;
  uint64_t parts;
} meshweld_topology_counts;

/* Each table has room for an entry for each position; `sources` and `anchors` may be NULL. */
MESHWELD_API meshweld_status meshweld_weld(const meshweld_view* positions, uint32_t* remap, uint32_t* sources,
                                           uint32_t* anchors, uint64_t* count, const meshweld_options* options);

/* Writes the `count` new vertices of a weld that had these positions and options. `to` is a list in host memory: the
 * positions' destination, and then one for each attribute. Without attributes, the sources do as the anchors. */
MESHWELD_API meshweld_status meshweld_apply(const meshweld_view* positions, const uint32_t* sources,
                                            const uint32_t* anchors, uint64_t count, const meshweld_destination* to,
                                            const meshweld_options* options);

/* The same with means. `kinds` is a list in host memory, with a MESHWELD_MEAN_... for each attribute. */
MESHWELD_API meshweld_status meshweld_apply_means(const meshweld_view* positions, const uint32_t* remap,
                                                  const uint32_t* sources, const uint32_t* anchors, uint64_t count,
                                                  const int32_t* kinds, const meshweld_destination* to,
                                                  const meshweld_options* options);

/* `count` gets the number of new vertices. Gather the positions and attributes by the sources. */
MESHWELD_API meshweld_status meshweld_find_normals(const meshweld_normals_job* job, uint64_t* count,
                                                   const meshweld_options* options);

MESHWELD_API meshweld_status meshweld_topology(const meshweld_polygons* faces, uint64_t vertex_count,
                                               meshweld_topology_counts* counts, const meshweld_options* options);

/* Shrinks each run of corners at one position to its first corner, and drops the faces that collapse. */
MESHWELD_API meshweld_status meshweld_clean_faces(const meshweld_faces* faces, meshweld_face_counts* counts,
                                                  const meshweld_options* options);

/* Copies row `rows[i]` of `from` to row `i` of `to`, whose rows are `to_stride` bytes apart (0 means packed). */
MESHWELD_API meshweld_status meshweld_gather(const meshweld_view* from, const uint32_t* rows, uint64_t row_count,
                                             void* to, size_t to_stride, const meshweld_options* options);

/* Writes `remap[index]` for each index to `to`, packed and in the indices' own type. `to` may be the indices. */
MESHWELD_API meshweld_status meshweld_reindex(const meshweld_view* indices, const uint32_t* remap,
                                              uint64_t vertex_count, void* to, const meshweld_options* options);

MESHWELD_API meshweld_status meshweld_bounds(const meshweld_view* positions, meshweld_box* box,
                                             const meshweld_options* options);

/* A workspace that holds `limit` bytes at most; 0 means what is free. Destroying NULL does nothing. */
MESHWELD_API meshweld_status meshweld_workspace_create(uint64_t limit, meshweld_workspace** workspace);
MESHWELD_API void meshweld_workspace_destroy(meshweld_workspace* workspace);

/* Why this thread's last call failed, or "" if it did not. Valid until that thread's next call. */
MESHWELD_API const char* meshweld_last_error(void);

MESHWELD_API const char* meshweld_version(void);

#ifdef __cplusplus
}
#endif

#endif
