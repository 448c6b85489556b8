#include "base/text.hpp"
#include "meshweld/compare.hpp"

namespace meshweld {
namespace {

constexpr std::size_t most_shown = 5;
constexpr std::array<const char*, 3> nouns{"face", "line", "point"};

std::string describe(const Mismatch& m, const std::string& a, const std::string& b) {
  const std::string noun = nouns[static_cast<int>(m.element)];
  const std::string own =
      m.index_a ? message("{} {} of {}", noun, *m.index_a, a) : message("{} {} of {}", noun, m.index_b.value_or(0), b);
  const std::string subject = message("{}, at {},", own, point_text(m.position));
  const std::string other = message("{} {} of {}", noun, m.index_b.value_or(0), b);
  const std::string amount = m.deviation != 0 ? message(" by {:.6g}", m.deviation) : "";
  switch (m.kind) {
    case Mismatch::Kind::moved: return message("{} moved{} from {}", subject, amount, other);
    case Mismatch::Kind::flipped: return message("{} is flipped from {}", subject, other);
    case Mismatch::Kind::attribute: return message("{} differs in {}{} from {}", subject, m.attribute, amount, other);
    default: return message("{} is not in {}", subject, m.index_a ? b : a);
  }
}

}  // namespace

std::string explain(const Comparison& result, const std::string& name_a, const std::string& name_b) {
  std::string text;
  const auto line = [&](const std::string& words) { text += (text.empty() ? "" : "  ") + one_line(words) + "\n"; };
  line(message("{} and {} {}", name_a, name_b, result.same() ? "are the same mesh" : "differ"));
  int kind = 0;
  for (const auto count : {&Comparison::Counts::faces, &Comparison::Counts::lines, &Comparison::Counts::points}) {
    const auto share = [&](const Comparison::Side& side, const std::string& name) {
      return message("{} of {} in {}", with_commas(side.unmatched.*count), with_commas(side.compared.*count), name);
    };
    const std::string noun = nouns[kind++];
    if (result.a.unmatched.*count + result.b.unmatched.*count != 0)
      line(message("{}s that differ: {}, {}", noun, share(result.a, name_a), share(result.b, name_b)));
  }
  if (!result.a.extra_attributes.empty()) line(message("only {} has: {}", name_a, join(result.a.extra_attributes)));
  if (!result.b.extra_attributes.empty()) line(message("only {} has: {}", name_b, join(result.b.extra_attributes)));

  std::vector<std::string> deviations;
  if (result.largest_deviation != 0) deviations.push_back(message("position {:.6g}", result.largest_deviation));
  for (const auto& [name, deviation] : result.attribute_deviations) {
    if (deviation != 0) deviations.push_back(message("{} {:.6g}", name, deviation));
  }
  if (!deviations.empty()) line(message("largest deviation: {}", join(deviations)));
  for (std::size_t k = 0; k < std::min(result.mismatches.size(), most_shown); ++k)
    line(describe(result.mismatches[k], name_a, name_b));
  if (result.mismatches.size() > most_shown) line("and more");
  for (const std::string& note : result.notes) line(message("note: {}", note));
  return text;
}

}  // namespace meshweld
