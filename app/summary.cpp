#include "summary.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

void print_row(const std::string& label, const std::string& text) { print_line(row(label, text)); }

std::string arrow(std::uint64_t before, std::uint64_t after) {
  return fmt::format("{} -> {}", with_commas(before), with_commas(after));
}

std::string dropped(Counts counts) {
  const std::string listed = list_counts(counts);
  return listed.empty() ? "" : fmt::format(" (dropped {})", listed);
}

std::string vertex_counts(const FileReport& report) {
  return arrow(report.vertices.before, report.vertices.after) + dropped({{report.weld.unused_vertices, "unused"}});
}

std::string face_counts(const FileReport& report) {
  return arrow(report.faces.before, report.faces.after) +
         dropped({{report.weld.degenerate_faces, "degenerate"}, {report.weld.duplicate_faces, "duplicate"}});
}

std::string more_written(std::uint64_t written, std::uint64_t welded, const char* why) {
  return written > welded ? fmt::format("; {} written, {}", with_commas(written), why) : "";
}

std::string inputs_text(const std::vector<std::string>& inputs) {
  constexpr std::size_t most_named = 4;
  if (inputs.size() > most_named) return fmt::format("{} files", with_commas(inputs.size()));
  return inputs.size() == 1 && inputs[0] == "-" ? "standard input" : join(inputs);
}

std::string heading(const FileReport& report, const Options& options) {
  const std::string inputs = inputs_text(report.inputs);
  if (!report.changed) return fmt::format("{} -> {}", inputs, report.output);
  if (!*report.changed) return fmt::format("{} needs no change", inputs);
  return fmt::format("{} {}", inputs, options.check ? "would change" : "changed");
}

void print_tolerance(const FileReport& report) {
  print_row("tolerance", fmt::format("{}{}; the largest move was {:.3g}",
                                     report.tolerances_differ ? "one for each mesh, up to " : "",
                                     Tolerance(report.weld.tolerance).text(), report.weld.largest_move));
}

void print_topology(const Topology& before, const Topology& after) {
  const auto yes_or_no = [](bool holds) { return holds ? "yes" : "no"; };
  print_row("edges", fmt::format("open {}, non-manifold {}", arrow(before.open_edges, after.open_edges),
                                 arrow(before.non_manifold_edges, after.non_manifold_edges)));
  print_row("parts", arrow(before.parts, after.parts));
  print_row("watertight", fmt::format("{} -> {}", yes_or_no(before.watertight()), yes_or_no(after.watertight())));
}

void print_hints(const FileReport& report, const Options& options) {
  const auto& topology = report.topology;
  const bool made_non_manifold = topology && topology->after.non_manifold_edges > topology->before.non_manifold_edges;
  if (made_non_manifold && !options.weld.mesh.per_object)
    print_line("the weld made non-manifold edges; if solids touch, --per-object keeps them apart");

  const MeshWeldReport& weld = report.weld;
  if (weld.kept_apart == 0) return;
  const bool one = weld.kept_apart == 1;
  print_line(fmt::format("{} more {} in {}; --ignore {} merges {}", with_commas(weld.kept_apart),
                         one ? "vertex shares a position but differs" : "vertices share a position but differ",
                         join(weld.kept_apart_by, " or "), join(weld.kept_apart_by, ","), one ? "it" : "them"));
}

std::string one_line_summary(const FileReport& report, const Options& options) {
  std::string line =
      fmt::format("{}: vertices {}, faces {}", heading(report, options), vertex_counts(report), face_counts(report));
  const MeshWeldReport& weld = report.weld;
  if (weld.kept_apart != 0)
    line += fmt::format(", {} kept apart by {}", with_commas(weld.kept_apart), join(weld.kept_apart_by, " or "));
  if (const auto& topology = report.topology)
    line += fmt::format(", open edges {}", arrow(topology->before.open_edges, topology->after.open_edges));
  const bool same_counts = report.vertices.before == report.vertices.after && report.faces.before == report.faces.after;
  if (report.changed && same_counts) line += " (in order, corners, values or encoding)";
  return line;
}

}  // namespace

void print_summary(const FileReport& report, const Options& options) {
  print_line(heading(report, options));
  print_row("vertices", vertex_counts(report) + more_written(report.written.vertices, report.vertices.after,
                                                             "as the format splits them at seams"));
  print_row("faces", face_counts(report) + more_written(report.written.faces, report.faces.after, "as triangles"));
  if (report.weld.tolerance != 0 || options.weld.mesh.tolerance.kind() != Tolerance::Kind::distance)
    print_tolerance(report);
  if (report.topology) print_topology(report.topology->before, report.topology->after);
  print_row("bounds", box_text(report.bounds));
  print_row("device", report.device);
  print_row("time", times(report, options.verbose));
  print_hints(report, options);
}

void print_outcome(const FileReport& report, const Options& options) {
  if (!report.error.empty()) return print_error(report.error);
  if (options.quiet || options.json) return;
  if (options.verbose) return print_summary(report, options);
  if (report.changed.value_or(true)) print_line(one_line_summary(report, options));
}

void print_totals(const BatchReport& report, const Options& options) {
  const std::uint64_t total = report.files.size();
  const char* changed = "written";
  if (options.in_place) changed = "changed";
  if (options.check) changed = "would change";
  const char* unchanged = options.check ? "would not change" : "unchanged";
  const std::string counts = list_counts(
      {{report.changed, changed}, {total - report.changed - report.failed, unchanged}, {report.failed, "failed"}});
  print_line(fmt::format("{} {} in {}: {}", with_commas(total), total == 1 ? "file" : "files", duration(report.seconds),
                         counts));
}

}  // namespace meshweld::app
