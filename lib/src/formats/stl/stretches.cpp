#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "formats/text/batches.hpp"
#include "formats/text/decode.hpp"

namespace meshweld::io {
namespace {

class BinaryStlStretches final : public Stretches {
 public:
  BinaryStlStretches(const Source& source, u64 stretch_bytes)
      : Stretches(From::stretch, From::stretch),
        source_(source),
        facets_(count_stl_facets(source)),
        facets_in_stretch_(divide_up(stretch_bytes, stl_facet_size)) {}

  [[nodiscard]] u64 count() const override { return std::max<u64>(1, divide_up(facets_, facets_in_stretch_)); }

  Mesh read(u64 stretch, Origin& origin, Tally& /*tally*/) const override {
    const u64 first = stretch * facets_in_stretch_;
    return read_binary_facets(source_, {first, std::min(facets_, first + facets_in_stretch_)}, origin);
  }

 private:
  const Source& source_;
  u64 facets_;
  u64 facets_in_stretch_;
};

class TextStlStretches final : public Stretches {
 public:
  TextStlStretches(const Source& source, u64 stretch_bytes)
      : Stretches(From::stretch, From::stretch),
        source_(source),
        ranges_(cut_text(source, 0, stretch_bytes, starts_facet)) {}

  [[nodiscard]] u64 count() const override { return ranges_.size(); }

  Mesh read(u64 stretch, Origin& origin, Tally& tally) const override {
    return read_text_facets(source_, ranges_[stretch], origin, tally);
  }

  void finish(std::span<const Tally> tallies) const override { finish_text_stl(source_, tallies); }

 private:
  const Source& source_;
  std::vector<Range> ranges_;
};

}  // namespace

std::unique_ptr<Stretches> cut_stl(Source& source, const Cutting& cutting) {
  if (!reads_as_text_stl(source.bytes())) return std::make_unique<BinaryStlStretches>(source, cutting.stretch_bytes);
  trim_padding(source);
  return std::make_unique<TextStlStretches>(source, cutting.stretch_bytes);
}

}  // namespace meshweld::io
