/* From file to file, for C99 and later. It is part of meshweld::io, and weld_file.hpp states the contract. */
#ifndef MESHWELD_MESHWELD_FILES_H
#define MESHWELD_MESHWELD_FILES_H

#include "meshweld/meshweld_repair.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MESHWELD_MODE_WRITE, MESHWELD_MODE_IN_PLACE, MESHWELD_MODE_CHECK };
enum { MESHWELD_ENCODING_KEEP, MESHWELD_ENCODING_ASCII, MESHWELD_ENCODING_BINARY };
enum { MESHWELD_PRECISION_KEEP, MESHWELD_PRECISION_FLOAT, MESHWELD_PRECISION_DOUBLE };
enum { MESHWELD_MERGE_FIRST, MESHWELD_MERGE_MEAN };
enum { MESHWELD_OFF = -1 }; /* For a switch that is on by default. */
enum {
  MESHWELD_REQUIRE_NONE = 0,
  MESHWELD_REQUIRE_WATERTIGHT = 1,
  MESHWELD_REQUIRE_MANIFOLD = 2,
  MESHWELD_REQUIRE_SOLID = 4,
  MESHWELD_REQUIRE_LOSSLESS = 8,
  MESHWELD_REQUIRE_CLEAN = 16
};

/* Start from MESHWELD_FILE_OPTIONS_INIT, or pass NULL. Zero is every field's default, and later releases only add
 * fields at the end. */
typedef struct meshweld_file_options {
  size_t size;
  const meshweld_options* weld; /* Its tolerance, chain and order, and where the weld runs. */

  /* What merges. */
  const char* tolerance; /* Such as "0.01%" or "auto", in place of the distance in `weld`. */
  const char* const* ignore;
  size_t ignore_count;
  const double* normal_angle;
  const char* const* attribute_tolerance_names;
  const double* attribute_tolerances;
  size_t attribute_tolerance_count;
  int32_t per_object;
  int32_t boundary_only;
  int32_t keep_degenerate;
  int32_t drop_duplicate_faces;
  int32_t drop_unused;

  /* What is read and written. */
  int32_t mode; /* MESHWELD_MODE_...; only _WRITE takes an output. */
  const char* format;
  int32_t encoding;        /* MESHWELD_ENCODING_... */
  int32_t precision;       /* MESHWELD_PRECISION_... */
  int32_t copy_references; /* On unless MESHWELD_OFF. */
  int32_t allow_outside_references;
  int32_t topology;
  const char* remap;
  const char* preview;

  /* Repair. */
  int32_t repair_steps;      /* MESHWELD_STEP_... */
  int32_t across_primitives; /* On unless MESHWELD_OFF. */
  const char* max_gap;       /* Such as "0.05" or "0.2%". */
  int32_t require;           /* MESHWELD_REQUIRE_..., joined with | */
  const double* view;        /* Three numbers: the direction from which the preview is drawn. */

  /* Appearance. */
  const char* normals; /* Such as "30", "flat" or "drop". */
  int32_t merge;       /* MESHWELD_MERGE_... */
  double scale;        /* 0 is 1. */
  const char* up;      /* Such as "z:y". */

  /* Beyond memory. */
  uint64_t memory_limit; /* In bytes. */
  const char* temp_dir;
} meshweld_file_options;

/* clang-format off */
#define MESHWELD_FILE_OPTIONS_INIT {sizeof(meshweld_file_options), NULL, NULL, NULL, 0, NULL, NULL, NULL, 0, 0, 0, 0, 0, 0, \
                                    0, NULL, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, NULL, 0, NULL, NULL, 0, 0, NULL, 0, NULL}
/* clang-format on */

/* The library makes it, so later releases may add fields at the end. */
typedef struct meshweld_file_report {
  uint64_t vertices_before;
  uint64_t vertices_after;
  uint64_t faces_before;
  uint64_t faces_after;
  double tolerance;
  int32_t changed; /* Whether a file was written or, in a check, would be. */
  size_t loss_count;
  const char* json;        /* All of the report, with its losses and warnings, as docs/json.md describes it. */
  int32_t requirement_met; /* 1 too if nothing was required. */
} meshweld_file_report;

/* Several inputs are joined. If `report` is not NULL it gets one to destroy, or after an error NULL. */
MESHWELD_API meshweld_status meshweld_weld_file(const char* const* inputs, size_t input_count, const char* output,
                                                const meshweld_file_options* options, meshweld_file_report** report);

/* Destroying NULL does nothing. */
MESHWELD_API void meshweld_file_report_destroy(meshweld_file_report* report);

#ifdef __cplusplus
}
#endif

#endif
