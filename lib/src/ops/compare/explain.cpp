#include "base/text.hpp"
#include "meshweld/compare.hpp"

namespace meshweld {
namespace {

constexpr std::size_t most_shown = 5;
constexpr std::array<const char*, 3> nouns{"face", "line", "point"};

std::string describe(const Mismatch& m, const std::string& a, const std::string& b) {
  const std::string noun = nouns[static_cast<int>(m.element)];
  const auto called = [&](std::uint64_t number, const std::string& mesh) {
    return noun + " " + std::to_string(number) + " of " + mesh;
  };
  const std::string subject =
      (m.index_a ? called(*m.index_a, a) : called(m.index_b.value_or(0), b)) + ", at " + point_text(m.position) + ", ";
  const std::string other = called(m.index_b.value_or(0), b);
  switch (m.kind) {
    case Mismatch::Kind::moved: return subject + "moved by " + rounded(m.deviation, 6) + " from " + other;
    case Mismatch::Kind::flipped: return subject + "is flipped from " + other;
    case Mismatch::Kind::attribute:
      return subject + "differs in " + m.attribute + (m.deviation != 0 ? " by " + rounded(m.deviation, 6) : "") +
             " from " + other;
    default: return subject + "is not in " + (m.index_a ? b : a);
  }
}

}  // namespace

std::string explain(const Comparison& result, const std::string& name_a, const std::string& name_b) {
  std::string text;
  const auto line = [&](const std::string& words) { text += (text.empty() ? "" : "  ") + one_line(words) + "\n"; };
  line(name_a + " and " + name_b + (result.same() ? " are the same mesh" : " differ"));
  int kind = 0;
  for (const auto count : {&Comparison::Counts::faces, &Comparison::Counts::lines, &Comparison::Counts::points}) {
    const auto share = [&](const Comparison::Side& side, const std::string& name) {
      return with_commas(side.unmatched.*count) + " of " + with_commas(side.compared.*count) + " in " + name;
    };
    const std::string noun = nouns[kind++];
    if (result.a.unmatched.*count + result.b.unmatched.*count != 0)
      line(noun + "s that differ: " + share(result.a, name_a) + ", " + share(result.b, name_b));
  }
  if (!result.a.extra_attributes.empty()) line("only " + name_a + " has: " + join(result.a.extra_attributes));
  if (!result.b.extra_attributes.empty()) line("only " + name_b + " has: " + join(result.b.extra_attributes));

  std::vector<std::string> deviations;
  if (result.largest_deviation != 0) deviations.push_back("position " + rounded(result.largest_deviation, 6));
  for (const auto& [name, deviation] : result.attribute_deviations) {
    if (deviation != 0) deviations.push_back(name + " " + rounded(deviation, 6));
  }
  if (!deviations.empty()) line("largest deviation: " + join(deviations));
  for (std::size_t k = 0; k < std::min(result.mismatches.size(), most_shown); ++k)
    line(describe(result.mismatches[k], name_a, name_b));
  if (result.mismatches.size() > most_shown) line("and more");
  for (const std::string& note : result.notes) line("note: " + note);
  return text;
}

}  // namespace meshweld
