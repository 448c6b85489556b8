// The first step of a job in parts: each small input, and each stretch of a large one, is read and put aside.
#pragma once

#include "file/notes.hpp"
#include "formats/stretches.hpp"
#include "jobs/in_parts/budget.hpp"
#include "jobs/in_parts/kept_mesh.hpp"
#include "jobs/in_parts/refusal.hpp"

namespace meshweld::io {

/// What every rank knows of every slice.
struct Slice {
  u32 input = 0;
  u32 stretch = 0;
  bool is_whole = true;
  bool vertices_count_through_file = false;
  bool corner_values_count_through_file = false;
  u64 memory = 0;  ///< As in `InputSize`.

  // Once it has been read.
  u64 vertices = 0;
  u64 faces = 0;
  u64 corners = 0;
  bool has_indexed_corner_values = false;
  Tally tally{};
  u64 note_count = 0;
};

struct Slices {
  blocks::Blocks readers;  ///< A block for each slice.
  std::vector<Slice> all{};
  std::vector<KeptMesh> kept{};  ///< One for each slice. Those of other ranks are empty.
  std::vector<Mesh> outlines{};  ///< For each input, all but the rows. Its parts count the rows of the whole input.
};

struct SliceReading {
  blocks::Team& team;
  blocks::Resources resources;
  const Budget& budget;
  bool allow_outside_references;
  std::shared_ptr<Notes> notes;
  Paging paging;  ///< For the inputs that are larger than a block.
  bool drops_normals;
};

/// Collective.
Slices read_slices(const std::vector<std::string>& inputs, const std::vector<InputSize>& sizes,
                   const SliceReading& how);

}  // namespace meshweld::io
