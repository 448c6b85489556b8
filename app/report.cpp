#include "report.hpp"

#include "console.hpp"
#include "core/text.hpp"
#include "io/text/print.hpp"

namespace meshweld::app {
namespace {

void print_row(std::string label, const std::string& text) {
  label.resize(11, ' ');
  print_line("  " + label + text);
}

std::string arrow(std::uint64_t before, std::uint64_t after) {
  return with_commas(before) + " -> " + with_commas(after);
}

std::string dropped(std::initializer_list<std::pair<std::uint64_t, const char*>> counts) {
  std::vector<std::string> parts;
  for (const auto& [count, kind] : counts) {
    if (count != 0) parts.push_back(with_commas(count) + " " + kind);
  }
  return parts.empty() ? "" : " (dropped " + join(parts) + ")";
}

std::string point(const std::array<double, 3>& p) {
  return "(" + rounded(p[0], 7) + ", " + rounded(p[1], 7) + ", " + rounded(p[2], 7) + ")";
}

std::string duration(double seconds) {
  return seconds < 1 ? rounded(seconds * 1000, 3) + " ms" : rounded(seconds, 4) + " s";
}

void print_topology(const Change<Topology>& t) {
  const auto yes_no = [](bool holds) { return std::string(holds ? "yes" : "no"); };
  print_row("edges", "open " + arrow(t.before.open_edges, t.after.open_edges) + ", non-manifold " +
                         arrow(t.before.non_manifold_edges, t.after.non_manifold_edges));
  print_row("parts", arrow(t.before.parts, t.after.parts));
  print_row("watertight", yes_no(t.before.watertight()) + " -> " + yes_no(t.after.watertight()));
}

}  // namespace

double Report::seconds() const {
  double total = 0;
  for (const auto& stage : stages) total += stage.second;
  return total;
}

void print_summary(const Report& r, const Options& options) {
  print_line(join(r.inputs) + " -> " + r.output);
  const auto written = [](std::uint64_t count, std::uint64_t after, const char* why) {
    return count > after ? "; " + with_commas(count) + " written, " + why : "";
  };
  print_row("vertices", arrow(r.vertices.before, r.vertices.after) + dropped({{r.weld.unused_vertices, "unused"}}) +
                            written(r.written.vertices, r.vertices.after, "as the format splits them at seams"));
  print_row("faces", arrow(r.faces.before, r.faces.after) +
                         dropped({{r.weld.degenerate_faces, "degenerate"}, {r.weld.duplicate_faces, "duplicate"}}) +
                         written(r.written.faces, r.faces.after, "as triangles"));
  if (r.tolerance != 0 || options.tolerance.kind != Tolerance::Kind::distance) {
    print_row("tolerance", (r.tolerances_differ ? "one for each primitive, up to " : "") + io::to_text(r.tolerance) +
                               "; the largest move was " + rounded(r.weld.largest_move, 3));
  }
  if (r.topology) print_topology(*r.topology);
  print_row("bounds", r.bounds.empty() ? "empty" : point(r.bounds.min) + " to " + point(r.bounds.max));
  print_row("device", r.device);
  std::vector<std::string> stages;
  for (const auto& [name, seconds] : r.stages) stages.push_back(name + " " + duration(seconds));
  print_row("time", duration(r.seconds()) + (options.verbose ? " (" + join(stages) + ")" : ""));
  if (r.weld.kept_apart != 0) {
    const bool one = r.weld.kept_apart == 1;
    print_line(
        with_commas(r.weld.kept_apart) +
        (one ? " more vertex shares a position but differs in " : " more vertices share a position but differ in ") +
        join(r.weld.kept_apart_by, " or ") + "; --ignore " + join(r.weld.kept_apart_by, ",") +
        (one ? " merges it" : " merges them"));
  }
}

}  // namespace meshweld::app
