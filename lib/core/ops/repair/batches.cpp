#include "ops/repair/batches.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "mesh/bulk.hpp"
#include "ops/report_fields.hpp"

namespace meshweld::repair {
namespace {

/// Faces or places that follow each other, and are in one batch.
struct Run {
  u32 batch;
  u32 begin;
  u32 end;
};

template <class BatchOf>
std::vector<Run> find_runs(u64 count, const BatchOf& batch_of) {
  return collect_blocks<Run>(count, [&](u64 item, std::vector<Run>& runs) {
    const u32 batch = batch_of(item);
    if (runs.empty() || runs.back().batch != batch)
      runs.push_back({batch, static_cast<u32>(item), static_cast<u32>(item)});
    ++runs.back().end;
  });
}

std::vector<std::vector<Run>> by_batch(const std::vector<Run>& runs, u32 batch_count) {
  std::vector<std::vector<Run>> lists(batch_count);
  for (const Run& run : runs) {
    if (run.batch != no_index) lists[run.batch].push_back(run);
  }
  return lists;
}

/// Some faces that follow each other, and where they go.
struct FaceRange {
  const CleanFaces* from;
  u64 begin;
  u64 end;
  u32 batch;
  u64 first_face = 0;
  u64 first_corner = 0;
};

/// `place_for(range, place)` and `source_for(range, source)` translate each corner.
template <class PlaceFor, class SourceFor>
CleanFaces join_ranges(std::vector<FaceRange>& ranges, bool has_offsets, const PlaceFor& place_for,
                       const SourceFor& source_for) {
  const auto view_of_range = [](const FaceRange& range) { return FaceView{range.from->indices, range.from->offsets}; };
  u64 faces = 0;
  u64 corners = 0;
  for (FaceRange& range : ranges) {
    range.first_face = std::exchange(faces, faces + range.end - range.begin);
    const FaceView view = view_of_range(range);
    range.first_corner = std::exchange(corners, corners + view.start(range.end) - view.start(range.begin));
  }
  CleanFaces joined{.indices = Array<u32>(corners),
                    .offsets = Array<u64>(has_offsets ? faces + 1 : 0),
                    .face_sources = Array<u64>(faces),
                    .corner_sources = Array<u64>(corners)};
  if (has_offsets) joined.offsets.back() = corners;
  const auto copy_ranges = [&](u64 first, u64 last) {
    for (const FaceRange& range : std::span(ranges).subspan(first, last - first)) {
      const FaceView view = view_of_range(range);
      const u64 shift = range.first_corner - view.start(range.begin);
      for (u64 corner = view.start(range.begin), end = view.start(range.end); corner < end; ++corner) {
        joined.indices[corner + shift] = place_for(range, view.indices[corner]);
        joined.corner_sources[corner + shift] = source_for(range, range.from->corner_sources[corner]);
      }
      for (u64 face = range.begin; face < range.end; ++face) {
        joined.face_sources[range.first_face + face - range.begin] = range.from->face_sources[face];
        if (has_offsets) joined.offsets[range.first_face + face - range.begin] = view.start(face) + shift;
      }
    }
  };
  parallel_blocks(ranges.size(), copy_ranges, 1 + ranges.size() / (1 + faces / block_size()));
  return joined;
}

struct Edited {
  std::optional<Surface> surface;  ///< Empty if it has not changed.
  Array<u32> places;
  u64 first_blend = 0;  ///< The number in the whole of the first that it has added.
};

class Batches {
 public:
  Batches(Surface& whole, std::span<const u32> batch_of_place, u32 count)
      : whole_(whole),
        old_blends_(whole.blends.size()),
        face_runs_(find_runs(whole.view().size(),
                             [=, faces = whole.view()](u64 face) { return batch_of_place[faces[face][0]]; })),
        faces_of_batch_(by_batch(face_runs_, count)),
        places_of_batch_(
            by_batch(find_runs(whole.place_count(), [=](u64 place) { return batch_of_place[place]; }), count)),
        number_in_batch_(whole.place_count()),
        edited_(count) {}

  /// The largest go first. One that would keep the other threads waiting gets them all.
  void edit_all(Callback<const Batch&> edit) {
    std::vector<u64> faces(edited_.size(), 0);
    for (const Run& run : face_runs_) {
      if (run.batch != no_index) faces[run.batch] += run.end - run.begin;
    }
    std::vector<u32> order(edited_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](u32 batch) { return faces[batch]; });
    u64 faces_left = std::accumulate(faces.begin(), faces.end(), u64{0});
    std::span<const u32> left = order;
    constexpr u64 blocks_worth_threads = 8;
    for (; !left.empty() && faces[left[0]] > std::max(blocks_worth_threads * block_size(), faces_left / thread_count());
         left = left.subspan(1)) {
      faces_left -= faces[left[0]];
      edit_one(left[0], edit);
    }
    parallel_tasks(left.size(), [&](u64 k) { edit_one(left[k], edit); });
  }

  void put_back() {
    if (std::ranges::none_of(edited_, [](const Edited& batch) { return batch.surface.has_value(); })) return;
    add_new_places();
    for (Edited& batch : edited_) {
      if (batch.surface) take_records(batch, *batch.surface);
    }
    parallel_tasks(edited_.size(), [&](u64 k) {
      if (const Edited& batch = edited_[k]; batch.surface) take_places(batch, *batch.surface);
    });
    std::vector<FaceRange> ranges;
    ranges.reserve(face_runs_.size());
    for (const Run& run : face_runs_) ranges.push_back(range_for(run));
    const auto place_for = [&](const FaceRange& range, u32 place) {
      return range.batch == no_index ? place : edited_[range.batch].places[place];
    };
    const auto source_for = [&](const FaceRange& range, u64 source) {
      return range.batch == no_index ? source : source_in_whole(edited_[range.batch], source);
    };
    whole_.set_faces(join_ranges(ranges, !whole_.faces.offsets.empty(), place_for, source_for));
  }

 private:
  void edit_one(u32 number, Callback<const Batch&> edit) {
    Array<u32>& places = edited_[number].places;
    for (const Run& run : places_of_batch_[number]) {
      for (u32 place = run.begin; place < run.end; ++place) {
        number_in_batch_[place] = static_cast<u32>(places.size());
        places.push_back(place);
      }
    }
    std::vector<FaceRange> ranges;
    for (const Run& run : faces_of_batch_[number]) ranges.push_back({&whole_.faces, run.begin, run.end, number});
    Surface surface(whole_, places,
                    join_ranges(
                        ranges, !whole_.faces.offsets.empty(),
                        [&](const FaceRange& /*range*/, u32 place) { return number_in_batch_[place]; },
                        [](const FaceRange& /*range*/, u64 source) { return source; }));
    edit({number, surface, places});
    surface.clear_cache();
    if (!surface.is_as_welded()) edited_[number].surface.emplace(std::move(surface));
  }

  [[nodiscard]] u64 source_in_whole(const Edited& batch, u64 source) const {
    return source < whole_.input_corners + old_blends_ ? source : source - old_blends_ + batch.first_blend;
  }

  void add_new_places() {
    std::vector<u32> originals;
    for (Edited& batch : edited_) {
      while (batch.surface && batch.places.size() < batch.surface->place_count()) {
        originals.push_back(batch.places[0]);
        batch.places.push_back(static_cast<u32>(whole_.place_count() + originals.size() - 1));
      }
    }
    if (!originals.empty()) whole_.copy_places(originals);
  }

  void take_records(Edited& batch, const Surface& surface) {
    batch.first_blend = whole_.blends.size();
    for (Blend blend : std::span(surface.blends).subspan(old_blends_)) {
      for (u32* source : {&blend.from, &blend.to}) *source = static_cast<u32>(source_in_whole(batch, *source));
      whole_.add_blend(blend);
    }
    for (const u32 place : surface.cut_at) whole_.cut_at.push_back(batch.places[place]);
    whole_.repeats.insert(whole_.repeats.end(), surface.repeats.begin(), surface.repeats.end());
    whole_.hidden.insert(whole_.hidden.end(), surface.hidden.begin(), surface.hidden.end());
    add_fields(repair_fields, whole_.report, surface.report);
  }

  void take_places(const Edited& batch, const Surface& surface) {
    const Positions positions = surface.positions();
    for (u32 own = 0; own < batch.places.size(); ++own) {
      whole_.merged_into[batch.places[own]] = batch.places[surface.merged_into[own]];
      if (positions[own] != whole_.positions()[batch.places[own]]) whole_.move(batch.places[own], positions[own]);
      if (!surface.objects.empty()) whole_.objects[batch.places[own]] = surface.objects[own];
    }
  }

  /// What has become of a run of faces: those of its batch whose sources come after that of the face before it.
  [[nodiscard]] FaceRange range_for(const Run& run) const {
    if (run.batch == no_index) return {&whole_.faces, run.begin, run.end, no_index};
    const std::optional<Surface>& surface = edited_[run.batch].surface;
    if (!surface) return {&whole_.faces, run.begin, run.end, no_index};
    const Array<u64>& sources = surface->faces.face_sources;
    const auto first_after = [&](u32 face) -> u64 {
      return std::ranges::upper_bound(sources, whole_.input_face(face), {}, input_face_of) - sources.begin();
    };
    return {&surface->faces, run.begin == 0 ? 0 : first_after(run.begin - 1), first_after(run.end - 1), run.batch};
  }

  Surface& whole_;
  u64 old_blends_;
  std::vector<Run> face_runs_;
  std::vector<std::vector<Run>> faces_of_batch_;
  std::vector<std::vector<Run>> places_of_batch_;
  Array<u32> number_in_batch_;
  std::vector<Edited> edited_;
};

}  // namespace

void edit_in_batches(Surface& whole, std::span<const u32> batch_of_place, u32 batch_count,
                     Callback<const Batch&> edit) {
  if (batch_count == 0) return;
  Batches batches(whole, batch_of_place, batch_count);
  batches.edit_all(edit);
  batches.put_back();
}

}  // namespace meshweld::repair
