#include "file/decode.hpp"
#include "formats/ply/body.hpp"
#include "formats/ply/ply.hpp"
#include "formats/text/batches.hpp"

namespace meshweld::io {
namespace {

class PlyStretches final : public Stretches {
 public:
  PlyStretches(Source& source, const Cutting& cutting)
      : Stretches(From::file, From::stretch), source_(source), header_(read_ply_header(source)) {
    if (header_.encoding == PlyEncoding::ascii) {
      trim_padding(source);
      cut_lines(cutting);
    } else {
      cut_binary(cutting);
    }
    if (stretches_.empty()) stretches_.push_back({{header_.size, header_.size}, {0, 0}});
  }

  [[nodiscard]] u64 count() const override { return stretches_.size(); }

  Mesh read(u64 stretch, Origin& origin, Tally& /*tally*/) const override {
    return read_ply_stretch(source_, header_, stretches_[stretch], origin);
  }

 private:
  void cut_lines(const Cutting& cutting) {
    const std::vector<Range> ranges = cut_text(source_, header_.size, cutting.stretch_bytes, cuts_anywhere);
    const std::vector<Tally> lines = cutting.tally_each(ranges.size(), [&](u64 k) {
      const Tally tally{count_lines(source_, ranges[k])};
      source_.release(ranges[k].begin, ranges[k].end);
      return tally;
    });
    for (std::size_t k = 0; k < ranges.size(); ++k) add(ranges[k], lines[k][0]);
    check_line_count(source_, header_, rows_);
  }

  void cut_binary(const Cutting& cutting) {
    std::optional<u64> at = header_.size;
    for (const PlyElement& element : header_.elements) {
      if (element.properties.empty() || element.rows == 0 || !at) continue;
      const std::optional<u64> end = cut_uniform(element, *at, cutting);
      at = end ? end : cut_ragged(element, *at, cutting.stretch_bytes);
    }
    if (at) report_bytes_after_rows(source_, *at);
  }

  [[nodiscard]] std::optional<u64> row_end(const PlyElement& element, u64 at) const {
    return end_of_binary_row(source_.bytes(), header_.encoding, element, at);
  }

  /// Returns where the element ends, or nothing unless all its rows have one size.
  std::optional<u64> cut_uniform(const PlyElement& element, u64 begin, const Cutting& cutting) {
    const std::optional<u64> first_end = row_end(element, begin);
    if (!first_end) return std::nullopt;
    const u64 row_size = *first_end - begin;
    if (element.rows > (source_.bytes().size() - begin) / row_size) return std::nullopt;
    const u64 end = begin + element.rows * row_size;
    const u64 stretch_size = divide_up(cutting.stretch_bytes, row_size) * row_size;
    const u64 count = divide_up(end - begin, stretch_size);
    const auto bytes_of = [&](u64 k) {
      return Range{begin + k * stretch_size, std::min(end, begin + (k + 1) * stretch_size)};
    };

    const auto count_misfit = [&](u64 k) {
      const Range bytes = bytes_of(k);
      u64 at = bytes.begin;
      while (at < bytes.end && row_end(element, at) == at + row_size) at += row_size;
      source_.release(bytes.begin, bytes.end);
      return Tally{at < bytes.end ? 1U : 0U};
    };
    const bool has_lists = std::ranges::any_of(element.properties, &PlyProperty::list);
    if (has_lists && sum_of_tallies(cutting.tally_each(count, count_misfit))[0] != 0) return std::nullopt;
    for (u64 k = 0; k < count; ++k) add(bytes_of(k), (bytes_of(k).end - bytes_of(k).begin) / row_size);
    return end;
  }

  /// Walks all rows. A bad one ends the last stretch, whose reader will say what is wrong; then it returns nothing.
  std::optional<u64> cut_ragged(const PlyElement& element, u64 begin, u64 stretch_bytes) {
    for (u64 rows_left = element.rows; rows_left != 0;) {
      u64 rows = 0;
      std::optional<u64> end = begin;
      for (; end && rows < rows_left && *end - begin < stretch_bytes; ++rows) end = row_end(element, *end);
      add({begin, end.value_or(source_.bytes().size())}, rows);
      if (!end) return std::nullopt;
      source_.release(begin, *end);
      begin = *end;
      rows_left -= rows;
    }
    return begin;
  }

  void add(Range bytes, u64 rows) {
    stretches_.push_back({bytes, {rows_, rows_ + rows}});
    rows_ += rows;
  }

  const Source& source_;
  PlyHeader header_;
  std::vector<PlyStretch> stretches_;
  u64 rows_ = 0;
};

}  // namespace

std::unique_ptr<Stretches> cut_ply(Source& source, const Cutting& cutting) {
  return std::make_unique<PlyStretches>(source, cutting);
}

}  // namespace meshweld::io
