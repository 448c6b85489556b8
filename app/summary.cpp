#include "summary.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "defects.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

constexpr const char* objects_are_stored_apart =
    "a surface spans several objects or groups, which this format stores apart; 3MF, PLY or OBJ keeps it whole";

void print_row(const std::string& label, const std::string& text) { print_line(row(label, text)); }

std::string arrow(std::uint64_t before, std::uint64_t after) {
  return fmt::format("{} -> {}", with_commas(before), with_commas(after));
}

std::string dropped(Counts counts) {
  const std::string listed = list_counts(counts);
  return listed.empty() ? "" : fmt::format(" (dropped {})", listed);
}

std::string vertex_counts(const FileReport& report) {
  return arrow(report.vertices.before, report.vertices.after) + dropped({{report.weld.unused_vertices, "unused"}}) +
         (report.weld.crease_vertices != 0
              ? fmt::format(", {} of them split off at creases", with_commas(report.weld.crease_vertices))
              : "");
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

std::string name_of_result(const FileReport& report) {
  return report.output.empty() ? inputs_text(report.inputs) : report.output;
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

void print_repair(const RepairReport& repair) {
  std::vector<std::string> done;
  const auto add = [&](const char* verb, std::uint64_t count, const char* one, const char* several) {
    if (count != 0) done.push_back(fmt::format("{} {}", verb, counted(count, one, several)));
  };
  add("stitched", repair.stitched_vertices, "vertex", "vertices");
  add("cut", repair.cut_edges, "edge", "edges");
  add("turned", repair.turned_faces, "face", "faces");
  add("split off", repair.split_vertices, "vertex", "vertices");
  add("moved apart", repair.separated_vertices, "vertex", "vertices");
  add("dropped", repair.hidden_faces, "hidden face", "hidden faces");
  if (repair.filled_holes == 0) add("added", repair.added_faces, "back face", "back faces");
  const std::string gap = repair.widest_gap != 0 ? fmt::format("; the widest gap was {:.3g}", repair.widest_gap) : "";
  if (!done.empty()) print_row("repair", join(done) + gap);
  if (repair.filled_holes == 0) return;
  print_row("filled", fmt::format("{}, {}{:.3g} wide, with {}", counted(repair.filled_holes, "hole", "holes"),
                                  repair.filled_holes == 1 ? "" : "up to ", repair.widest_filled_hole,
                                  counted(repair.added_faces, "face", "faces")));
}

/// The creases of new normals split vertices on purpose. By indices they would look like damage, so they are closed.
const MeshTopology& topology_to_show(const FileReport& report) {
  return report.weld.crease_vertices != 0 ? report.diagnosis->topology : report.topology->after;
}

/// That on the stored file. The input was surveyed by its indices, so it is left out where seams make a difference.
void print_verdict(const FileReport& report, Requirement requirement) {
  const auto yes_or_no = [&](const MeshTopology& topology) { return topology.meets(requirement) ? "yes" : "no"; };
  const MeshTopology& stored = report.diagnosis->topology;
  const bool seams_matter = stored.meets(requirement) != topology_to_show(report).meets(requirement);
  print_row(name_of(requirement), seams_matter
                                      ? yes_or_no(stored)
                                      : fmt::format("{} -> {}", yes_or_no(report.topology->before), yes_or_no(stored)));
}

void print_seams(const FileReport& report) {
  const std::uint64_t by_indices = report.topology->after.open_edges;
  const std::uint64_t shown = report.diagnosis->topology.open_edges;
  if (by_indices <= shown) return;
  print_row("seams", fmt::format("{} at creases and other seams are open by index only, and count as closed",
                                 counted(by_indices - shown, "edge", "edges")));
}

void print_topology(const FileReport& report, bool verbose) {
  const MeshTopology& before = report.topology->before;
  const MeshTopology& after = topology_to_show(report);
  std::string edges = fmt::format("open {}, non-manifold {}", arrow(before.open_edges, after.open_edges),
                                  arrow(before.non_manifold_edges, after.non_manifold_edges));
  if (before.flipped_edges + after.flipped_edges != 0)
    edges += ", flipped " + arrow(before.flipped_edges, after.flipped_edges);
  print_row("edges", edges);
  print_seams(report);
  if (before.non_manifold_vertices + after.non_manifold_vertices != 0)
    print_row("bow-ties",
              arrow(before.non_manifold_vertices, after.non_manifold_vertices) + " (non-manifold vertices)");
  print_row("parts", arrow(before.parts, after.parts));
  print_verdict(report, Requirement::watertight);
  print_verdict(report, Requirement::solid);
  if (report.diagnosis->self_intersections)
    print_row("clean", report.diagnosis->meets(Requirement::clean) ? "yes" : "no");
  const MeshTopology& seamless = report.diagnosis->topology;
  if (seamless.watertight()) print_row("volume", fmt::format("{:.7g}", seamless.volume));
  const char* label = "defects";
  for (const std::string& line : describe_defects(*report.diagnosis, verbose))
    print_row(std::exchange(label, ""), line);
}

/// What merging across an attribute would spoil, or nothing if that is for the user to know.
const char* cost_of_ignoring(const std::string& attribute) {
  if (attribute == "uv") return "smears textures along their seams";
  if (attribute == "color") return "blurs the borders between colours";
  return attribute == "tangent" ? "spoils normal maps" : nullptr;
}

bool moves_the_mesh(const std::string& attribute) {
  return attribute.starts_with("joints_") || attribute.starts_with("weights_") || attribute.starts_with("target_");
}

/// It never advises ignoring normals, which would give a corner the normal of another face, nor a skin or
/// morph targets, which would tear the mesh when it moves.
std::string describe_kept_apart(const FileReport& report) {
  const MeshWeldReport& weld = report.weld;
  const bool one = weld.kept_apart == 1;
  std::string text = fmt::format("{} more {} in {}", with_commas(weld.kept_apart),
                                 one ? "vertex shares a position but differs" : "vertices share a position but differ",
                                 join(weld.kept_apart_by, " or "));
  std::vector<std::string> names = weld.kept_apart_by;
  const bool by_normals = std::erase(names, "normal") != 0;
  if (by_normals && !report.flat_shaded) text += "; hard edges need that, and --normals DEGREES sets them anew";
  std::erase_if(names, moves_the_mesh);
  if (names.empty()) return text;
  std::vector<std::string> costs;
  for (const std::string& name : names) {
    const char* cost = cost_of_ignoring(name);
    if (cost != nullptr && std::ranges::find(costs, cost) == costs.end()) costs.emplace_back(cost);
  }
  const char* merged = one ? "it" : "them";
  text += fmt::format("; --ignore {} merges {}", join(names, ","), names != weld.kept_apart_by ? "some" : merged);
  return costs.empty() ? text : fmt::format("{}, but {}", text, join(costs, " and "));
}

/// After a stitch, or where the output opens the surface, `-t auto` is not why edges are open.
bool auto_closed_nothing(const FileReport& report, const MeshWeldOptions& given) {
  const bool chose_zero = given.tolerance.kind() == Tolerance::Kind::automatic && report.weld.tolerance == 0;
  const bool is_open = report.diagnosis && report.diagnosis->topology.open_edges != 0;
  return chose_zero && is_open && !given.stitch && !given.repair && given.fill_holes == FillHoles::none &&
         !report.surface_spans_objects;
}

/// Separate triangles that an exact weld has left nearly as they were, and that no other hint speaks of.
bool stays_a_soup(const FileReport& report, const MeshWeldOptions& given) {
  constexpr std::uint64_t fewest_faces = 4;
  constexpr double vertices_for_each_face = 2.7;
  return report.faces.after >= fewest_faces && report.weld.kept_apart == 0 && !report.diagnosis &&
         given.tolerance.is_exact() && !given.per_object && report.weld.crease_vertices == 0 &&
         static_cast<double>(report.vertices.after) >=
             vertices_for_each_face * static_cast<double>(report.faces.after) &&
         report.vertices.after <= 3 * report.faces.after;
}

void print_hints(const FileReport& report, const Options& options) {
  MeshWeldOptions given = options.weld.mesh;
  if (report.made_non_manifold) {
    print_line("the weld made non-manifold edges or vertices where surfaces touch; --manifold keeps them apart");
    given.manifold = true;
  }
  const bool error_follows = !report.requirement_met.value_or(true);
  if (report.surface_spans_objects && !error_follows) print_line(objects_are_stored_apart);
  if (auto_closed_nothing(report, given)) {
    const Remedy& remedy = report.diagnosis->remedy;
    const bool advice_follows = remedy.stitch || remedy.max_gap != 0;
    print_line(
        fmt::format("-t auto chose 0, since no distance closes open edges without harming the mesh{}",
                    advice_follows ? "" : "; if the holes are wide cracks, try --stitch with a larger --max-gap"));
  }
  if (report.diagnosis) {
    const std::string advice = advise(*report.diagnosis, given);
    if (!advice.empty()) print_line(advice);
  }
  if (stays_a_soup(report, given))
    print_line(
        "the faces share hardly any vertices; where they should meet, their positions differ slightly, and -t auto "
        "merges those");
  if (report.across_primitives_would_help)
    print_line("there are cracks between the primitives of a mesh, which --no-across-primitives leaves open");

  if (report.flat_shaded)
    print_line("the mesh is flat-shaded; --normals 30 would smooth it, and keep its creases sharp");
  if (report.weld.kept_apart != 0) print_line(describe_kept_apart(report));
}

std::string describe_parts(const InPartsReport& parts) {
  std::string blocks = counted(parts.blocks, "block", "blocks");
  if (parts.temporary_bytes == 0) return blocks;
  return fmt::format("{}, with {} of temporary files", blocks, size_text(parts.temporary_bytes));
}

std::string one_line_summary(const FileReport& report, const Options& options) {
  std::string line =
      fmt::format("{}: vertices {}, faces {}", heading(report, options), vertex_counts(report), face_counts(report));
  const MeshWeldReport& weld = report.weld;
  if (weld.kept_apart != 0)
    line += fmt::format(", {} kept apart by {}", with_commas(weld.kept_apart), join(weld.kept_apart_by, " or "));
  if (const auto& topology = report.topology)
    line += fmt::format(", open edges {}", arrow(topology->before.open_edges, topology_to_show(report).open_edges));
  const bool same_counts = report.vertices.before == report.vertices.after && report.faces.before == report.faces.after;
  if (report.made_non_manifold) line += ", made non-manifold";
  if (report.surface_spans_objects) line += ", stored as separate objects";
  if (report.weld.repair.turned_faces != 0)
    line += ", turned " + counted(report.weld.repair.turned_faces, "face", "faces");
  if (report.weld.repair.filled_holes != 0)
    line += ", filled " + counted(report.weld.repair.filled_holes, "hole", "holes");
  if (report.changed && same_counts && report.weld.repair.turned_faces == 0)
    line += " (in order, corners, values or encoding)";
  return line;
}

}  // namespace

void print_summary(const FileReport& report, const Options& options) {
  print_line(heading(report, options));
  print_row("vertices", vertex_counts(report) + more_written(report.written.vertices, report.vertices.after,
                                                             "as the format splits them at seams or between objects"));
  print_row("faces", face_counts(report) + more_written(report.written.faces, report.faces.after, "as triangles"));
  if (report.weld.tolerance != 0 || options.weld.mesh.tolerance.kind() != Tolerance::Kind::distance)
    print_tolerance(report);
  print_repair(report.weld.repair);
  if (report.topology) print_topology(report, options.verbose);
  print_row("bounds", box_text(report.bounds));
  if (!report.output.empty())
    print_row("size", fmt::format("{} -> {}", size_text(report.bytes.before), size_text(report.bytes.after)));
  if (report.in_parts) print_row("in parts", describe_parts(*report.in_parts));
  print_row("device", report.device);
  print_row("time", times(report, options.verbose));
  print_hints(report, options);
}

void print_outcome(const FileReport& report, const Options& options) {
  if (!report.error.empty()) return print_error(report.error);
  const bool is_told = !options.quiet && !options.json;
  if (is_told && options.verbose) {
    print_summary(report, options);
  } else if (is_told && report.changed.value_or(true)) {
    print_line(one_line_summary(report, options));
  }
  print_unmet_requirement(report, options);
}

void print_unmet_requirement(const FileReport& report, const Options& options) {
  if (report.requirement_met.value_or(true)) return;
  const std::string file = name_of_result(report);
  const Requirement required = options.weld.require;
  if (report.diagnosis && !report.diagnosis->meets(required)) {
    std::string text = explain_unmet(required, *report.diagnosis);
    if (report.made_non_manifold) text += " (the weld joins surfaces that only touch; add --manifold)";
    if (report.surface_spans_objects) text += fmt::format(" ({})", objects_are_stored_apart);
    print_error(fmt::format("{}: {}", file, text));
  }
  if (!includes(required, Requirement::lossless)) return;
  Losses lost = report.passed_through;
  if (report.changed != false) lost.insert(lost.end(), report.losses.begin(), report.losses.end());
  for (const Loss& loss : lost) print_error(fmt::format("{}: not lossless: {}", file, loss.what));
}

void print_totals(const BatchReport& report, const Options& options) {
  const std::uint64_t total = report.files.size();
  const char* changed = "written";
  if (options.in_place) changed = "changed";
  if (options.check) changed = "would change";
  const char* unchanged = options.check ? "would not change" : "unchanged";
  const std::string unmet = fmt::format("not {}", name_of(options.weld.require));
  const std::string counts = list_counts({{report.changed, changed},
                                          {total - report.changed - report.failed, unchanged},
                                          {report.failed, "failed"},
                                          {report.unmet, unmet.c_str()}});
  const std::string skipped = list_counts({{report.skipped.size(), "more skipped"}});
  print_line(fmt::format("{} in {}: {}{}{}", counted(total, "file", "files"), duration(report.seconds), counts,
                         skipped.empty() ? "" : "; ", skipped));
  if (!report.solid) return;
  print_line(fmt::format("{} of {} solid", with_commas(*report.solid),
                         counted(total - report.failed, "result is", "results are")));
  for (const FileReport& file : report.files) {
    if (!file.error.empty() || !file.diagnosis || file.diagnosis->topology.solid()) continue;
    print_line(fmt::format("  {}: {}", name_of_result(file), explain_unmet(Requirement::solid, *file.diagnosis)));
  }
}

}  // namespace meshweld::app
