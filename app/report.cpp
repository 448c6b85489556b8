#include "report.hpp"

#include "base/print.hpp"
#include "base/text.hpp"
#include "console.hpp"

namespace meshweld::app {
namespace {

void print_row(const std::string& label, const std::string& text) { print_line(row(label, text)); }

std::string arrow(std::uint64_t before, std::uint64_t after) {
  return with_commas(before) + " -> " + with_commas(after);
}

std::string dropped(std::initializer_list<std::pair<std::uint64_t, const char*>> counts) {
  const std::string listed = list_counts(counts);
  return listed.empty() ? "" : " (dropped " + listed + ")";
}

void print_topology(const Change<Topology>& t) {
  const auto yes_no = [](bool holds) { return std::string(holds ? "yes" : "no"); };
  print_row("edges", "open " + arrow(t.before.open_edges, t.after.open_edges) + ", non-manifold " +
                         arrow(t.before.non_manifold_edges, t.after.non_manifold_edges));
  print_row("parts", arrow(t.before.parts, t.after.parts));
  print_row("watertight", yes_no(t.before.watertight()) + " -> " + yes_no(t.after.watertight()));
}

std::string vertex_counts(const Report& r) {
  return arrow(r.vertices.before, r.vertices.after) + dropped({{r.weld.unused_vertices, "unused"}});
}

std::string face_counts(const Report& r) {
  return arrow(r.faces.before, r.faces.after) +
         dropped({{r.weld.degenerate_faces, "degenerate"}, {r.weld.duplicate_faces, "duplicate"}});
}

std::string heading(const Report& r, const Options& options) {
  const std::string inputs = r.inputs.size() > 4                         ? with_commas(r.inputs.size()) + " files"
                             : r.inputs == std::vector<std::string>{"-"} ? "standard input"
                                                                         : join(r.inputs);
  if (!r.changed) return inputs + " -> " + r.output;
  return inputs + (!*r.changed ? " needs no change" : options.check ? " would change" : " changed");
}

}  // namespace

std::string list_counts(std::initializer_list<std::pair<std::uint64_t, const char*>> counts) {
  std::vector<std::string> parts;
  for (const auto& [count, kind] : counts) {
    if (count != 0) parts.push_back(with_commas(count) + " " + kind);
  }
  return join(parts);
}

std::string box_text(const Bounds& box) {
  return box.empty() ? "empty" : point_text(box.min) + " to " + point_text(box.max);
}

void print_summary(const Report& r, const Options& options) {
  print_line(heading(r, options));
  const auto written = [](std::uint64_t count, std::uint64_t after, const char* why) {
    return count > after ? "; " + with_commas(count) + " written, " + why : "";
  };
  print_row("vertices",
            vertex_counts(r) + written(r.written.vertices, r.vertices.after, "as the format splits them at seams"));
  print_row("faces", face_counts(r) + written(r.written.faces, r.faces.after, "as triangles"));
  if (r.tolerance != 0 || options.tolerance.kind() != Tolerance::Kind::distance) {
    print_row("tolerance", (r.tolerances_differ ? "one for each primitive, up to " : "") + to_text(r.tolerance) +
                               "; the largest move was " + rounded(r.weld.largest_move, 3));
  }
  if (r.topology) print_topology(*r.topology);
  print_row("bounds", box_text(r.bounds));
  print_row("device", r.device);
  print_row("time", r.journal.times(options.verbose));
  if (r.topology && r.topology->after.non_manifold_edges > r.topology->before.non_manifold_edges &&
      !options.weld.per_object) {
    print_line("the weld made non-manifold edges; if solids touch, --per-object keeps them apart");
  }
  if (r.weld.kept_apart != 0) {
    const bool one = r.weld.kept_apart == 1;
    print_line(
        with_commas(r.weld.kept_apart) +
        (one ? " more vertex shares a position but differs in " : " more vertices share a position but differ in ") +
        join(r.weld.kept_apart_by, " or ") + "; --ignore " + join(r.weld.kept_apart_by, ",") +
        (one ? " merges it" : " merges them"));
  }
}

void print_outcome(const Report& r, const Options& options) {
  if (!options.quiet) std::ranges::for_each(r.journal.warnings, print_warning);
  if (!r.error.empty()) return print_error(r.error);
  if (options.quiet || options.json) return;
  if (options.verbose) return print_summary(r, options);
  if (!r.changed.value_or(true)) return;
  std::string line = heading(r, options) + ": vertices " + vertex_counts(r) + ", faces " + face_counts(r);
  if (r.weld.kept_apart != 0)
    line += ", " + with_commas(r.weld.kept_apart) + " kept apart by " + join(r.weld.kept_apart_by, " or ");
  if (r.topology) line += ", open edges " + arrow(r.topology->before.open_edges, r.topology->after.open_edges);
  if (r.changed && r.vertices.before == r.vertices.after && r.faces.before == r.faces.after)
    line += " (in order, corners, values or encoding)";
  print_line(line);
}

void print_totals(const BatchReport& r, const Options& options) {
  const std::uint64_t total = r.files.size();
  const char* verb = options.check ? "would change" : options.in_place ? "changed" : "written";
  print_line(with_commas(total) + (total == 1 ? " file in " : " files in ") + duration(r.seconds) + ": " +
             list_counts({{r.changed, verb},
                          {total - r.changed - r.failed, options.check ? "would not change" : "unchanged"},
                          {r.failed, "failed"}}));
}

}  // namespace meshweld::app
