#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"
#include "formats/obj/read.hpp"
#include "formats/text/batches.hpp"
#include "formats/text/decode.hpp"

namespace meshweld::io {
namespace {

/// Indices can count back from their line, or name what comes later, so a first pass counts the values of each stretch.
class ObjStretches final : public Stretches {
 public:
  ObjStretches(const Source& source, const Cutting& cutting)
      : Stretches(From::file, From::file),
        source_(source),
        ranges_(cut_text(source, 0, cutting.stretch_bytes, not_continued)) {
    const std::vector<Tally> tallies = cutting.tally_each(ranges_.size(), [&](u64 k) {
      const ObjCounts counts = count_obj_values(source, ranges_[k]);
      source.release(ranges_[k].begin, ranges_[k].end);
      return Tally{counts[position_pool], counts[uv_pool], counts[normal_pool]};
    });
    for (const Tally& tally : tallies) {
      before_.push_back(total_);
      for (const ObjPool pool : obj_pools) total_[pool] += tally[pool];
    }
    source.check_count(std::ranges::max(total_), "vertices");
  }

  [[nodiscard]] u64 count() const override { return ranges_.size(); }

  Mesh read(u64 stretch, Origin& origin, Tally& tally) const override {
    return read_obj_stretch(source_, ranges_[stretch], {before_[stretch], total_}, origin, tally);
  }

  void finish(std::span<const Tally> tallies) const override {
    report_obj_oddities(source_, sum_of_tallies(tallies), total_[position_pool]);
  }

 private:
  const Source& source_;
  std::vector<Range> ranges_;
  std::vector<ObjCounts> before_;
  ObjCounts total_{};
};

}  // namespace

std::unique_ptr<Stretches> cut_obj(Source& source, const Cutting& cutting) {
  trim_padding(source);
  return std::make_unique<ObjStretches>(source, cutting);
}

}  // namespace meshweld::io
