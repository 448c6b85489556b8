#include "file/decode.hpp"
#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "formats/text/batches.hpp"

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
    return read_binary_facets(source_, facets_of(stretch), origin);
  }

  [[nodiscard]] bool rereads_positions() const override { return true; }

  void reread_positions(u64 stretch, u64 offset, std::span<std::byte> to) const override {
    constexpr u64 vector_size = 3 * sizeof(float);
    const Range facets = facets_of(stretch);
    const u64 first_byte = stl_first_facet + facets.begin * stl_facet_size;
    const char* first_corner = source_.bytes().data() + first_byte + vector_size;  // The normal comes first.
    for (u64 k = 0; k < to.size() / vector_size; ++k) {
      const u64 corner = offset / vector_size + k;
      std::memcpy(&to[k * vector_size], first_corner + corner / 3 * stl_facet_size + corner % 3 * vector_size,
                  vector_size);
    }
    source_.release(first_byte, first_byte + facets.size() * stl_facet_size);
  }

 private:
  [[nodiscard]] Range facets_of(u64 stretch) const {
    return overlap_of({stretch * facets_in_stretch_, (stretch + 1) * facets_in_stretch_}, {0, facets_});
  }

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
