/* The C interface, for C99 and later and for other languages. It is part of meshweld::weld. The C++ headers weld.hpp,
 * remap.hpp, bounds.hpp and cuda.hpp state each call's contract. Any call may run on several threads at once. */
#ifndef MESHWELD_MESHWELD_H
#define MESHWELD_MESHWELD_H

#include <stddef.h>
#include <stdint.h>

#define MESHWELD_C_API __attribute__((visibility("default")))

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
 * the end, so `size` lets programs and libraries of different releases work together. */
typedef struct meshweld_options {
  size_t size;

  /* What merges: for meshweld_weld. */
  double tolerance;
  int32_t chain;
  int32_t order;                        /* MESHWELD_ORDER_... */
  const meshweld_attribute* attributes; /* The list itself is always in host memory. */
  size_t attribute_count;
  const uint32_t* labels; /* One for each vertex: only equal labels merge. */
  int32_t one_based;      /* meshweld_weld and meshweld_bounds give indices from 1; the others refuse it. */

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

/* Each table has room for an entry for each position; `sources` and `anchors` may be NULL. */
MESHWELD_C_API meshweld_status meshweld_weld(const meshweld_view* positions, uint32_t* remap, uint32_t* sources,
                                             uint32_t* anchors, uint64_t* count, const meshweld_options* options);

/* Copies row `rows[i]` of `from` to row `i` of `to`, whose rows are `to_stride` bytes apart (0 means packed). */
MESHWELD_C_API meshweld_status meshweld_gather(const meshweld_view* from, const uint32_t* rows, uint64_t row_count,
                                               void* to, size_t to_stride, const meshweld_options* options);

/* Writes `remap[index]` for each index to `to`, packed and in the indices' own type. `to` may be the indices. */
MESHWELD_C_API meshweld_status meshweld_reindex(const meshweld_view* indices, const uint32_t* remap,
                                                uint64_t vertex_count, void* to, const meshweld_options* options);

MESHWELD_C_API meshweld_status meshweld_bounds(const meshweld_view* positions, meshweld_box* box,
                                               const meshweld_options* options);

/* A workspace that holds `limit` bytes at most; 0 means what is free. Destroying NULL does nothing. */
MESHWELD_C_API meshweld_status meshweld_workspace_create(uint64_t limit, meshweld_workspace** workspace);
MESHWELD_C_API void meshweld_workspace_destroy(meshweld_workspace* workspace);

/* Why this thread's last call failed, or "" if it did not. Valid until that thread's next call. */
MESHWELD_C_API const char* meshweld_last_error(void);

MESHWELD_C_API const char* meshweld_version(void);

#ifdef __cplusplus
}
#endif

#endif
