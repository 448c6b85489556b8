// The two lists are merged by their sources, a block of new faces at a time.
#include "ops/repair/face_edits.hpp"

#include <algorithm>

#include "mesh/bulk.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {
namespace {

/// How many faces at the starts of two ranges are the same.
u64 count_same_faces(const FaceView& one, std::pair<u64, u64> range, const FaceView& other,
                     std::pair<u64, u64> other_range) {
  const u64 most = std::min(range.second - range.first, other_range.second - other_range.first);
  const auto corners_of = [most](const FaceView& faces, u64 first) {
    return faces.indices.subspan(faces.start(first), faces.start(first + most) - faces.start(first));
  };
  const std::span<const u32> corners = corners_of(one, range.first);
  if (one.offsets.empty() && other.offsets.empty())
    return (std::ranges::mismatch(corners, corners_of(other, other_range.first)).in1 - corners.begin()) / 3;
  u64 same = 0;
  while (same < most && std::ranges::equal(one[range.first + same], other[other_range.first + same])) ++same;
  return same;
}

/// Runs of faces that are the same in two lists. Their sources only guide the search.
std::vector<FaceEdits::Run> find_same_faces(const CleanFaces& before, const CleanFaces& after) {
  const auto compare_block = [&](u64 begin, u64 end) {
    const FaceView old_faces{before.indices, before.offsets};
    const FaceView new_faces{after.indices, after.offsets};
    const auto first_old_for = [&](u64 face) -> u64 {
      if (face == new_faces.size()) return old_faces.size();
      const u64 source = input_face_of(after.face_sources[face]);
      return std::ranges::lower_bound(before.face_sources, source, {}, input_face_of) - before.face_sources.begin();
    };
    std::vector<FaceEdits::Run> runs;
    const u64 old_end = first_old_for(end);
    for (u64 old = first_old_for(begin), face = begin; old < old_end && face < end;) {
      const u64 same = count_same_faces(old_faces, {old, old_end}, new_faces, {face, end});
      if (same != 0) {
        runs.push_back({static_cast<u32>(old_faces.start(old)), static_cast<u32>(new_faces.start(face)),
                        static_cast<u32>(old_faces.start(old + same) - old_faces.start(old))});
        old += same;
        face += same;
      } else if (input_face_of(before.face_sources[old]) < input_face_of(after.face_sources[face])) {
        ++old;
      } else {
        ++face;
      }
    }
    return runs;
  };
  std::vector<FaceEdits::Run> runs;
  for (const auto& more : map_blocks(after.face_sources.size(), compare_block))
    runs.insert(runs.end(), more.begin(), more.end());
  return runs;
}

}  // namespace

FaceEdits edits_between(const CleanFaces& before, const CleanFaces& after, u64 place_count) {
  FaceEdits edits{find_same_faces(before, after), filled<u8>(place_count, 0)};
  const auto touch_between_runs = [&](const Array<u32>& places, u32 FaceEdits::Run::*start) {
    u64 corner = 0;
    for (const FaceEdits::Run& run : edits.runs) {
      for (; corner < run.*start; ++corner) edits.is_touched[places[corner]] = 1;
      corner += run.size;
    }
    for (; corner < places.size(); ++corner) edits.is_touched[places[corner]] = 1;
  };
  touch_between_runs(before.indices, &FaceEdits::Run::old_corner);
  touch_between_runs(after.indices, &FaceEdits::Run::new_corner);
  return edits;
}

}  // namespace meshweld::repair
