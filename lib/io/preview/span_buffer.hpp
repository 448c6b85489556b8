// A span buffer: the last long spans painted in one row, which hide later ones without a look at their samples.
#pragma once

#include <optional>

#include "preview/depth_buffer.hpp"
#include "preview/screen_triangle.hpp"

namespace meshweld::io {

struct Span {
  Interval columns{};
  /// Of a span to be painted, no depth is above this. Of a painted one, each is at most a step below it.
  DepthLine ceiling{};
  std::optional<PackedColour> even_colour{};
};

class SpanBuffer {
 public:
  void add(const Span& painted) {
    std::move_backward(painted_.begin(), painted_.end() - 1, painted_.end());
    painted_.front() = painted;
  }

  /// Calls `use` with runs of columns, which leave out only samples that the span would not change.
  template <class Use>
  void for_each_exposed(Span span, const Use& use, std::size_t first = 0) const {
    for (std::size_t k = first; k < painted_.size() && !span.columns.empty(); ++k) {
      const Interval hidden = hidden_part(span, painted_[k]);
      if (hidden.empty()) continue;
      if (span.columns.begin < hidden.begin)
        for_each_exposed({{span.columns.begin, hidden.begin}, span.ceiling, span.even_colour}, use, k + 1);
      span.columns.begin = hidden.end;
    }
    if (!span.columns.empty()) use(span.columns);
  }

 private:
  static Interval hidden_part(const Span& span, const Span& cover) {
    const Interval both{std::max(span.columns.begin, cover.columns.begin),
                        std::min(span.columns.end, cover.columns.end)};
    if (both.empty()) return {};
    const bool loses_ties = span.even_colour && cover.even_colour && *span.even_colour <= *cover.even_colour;
    const DepthLine lead{span.ceiling.at_zero - cover.ceiling.at_zero + (loses_ties ? 0 : 1),
                         span.ceiling.slope - cover.ceiling.slope};
    const auto is_hidden = [&](int column) { return lead.at(column) < 0; };
    const bool starts_hidden = is_hidden(both.begin);
    if (starts_hidden == is_hidden(both.end - 1)) return starts_hidden ? both : Interval{};
    const auto is_like_start = [&](u64 k) { return is_hidden(both.begin + static_cast<int>(k)) == starts_hidden; };
    const int change = both.begin + static_cast<int>(first_not(both.size(), is_like_start));
    return starts_hidden ? Interval{both.begin, change} : Interval{change, both.end};
  }

  std::array<Span, 6> painted_{};  ///< The newest first.
};

}  // namespace meshweld::io
