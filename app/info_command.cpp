#include <cmath>

#include "base/print.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "formats/input.hpp"
#include "formats/text/decode.hpp"
#include "json.hpp"
#include "preview/preview.hpp"

namespace meshweld::app {
namespace {

constexpr std::size_t most_listed = 20;

/// A count, and those of its kinds that occur.
std::string with_kinds(u64 count, std::initializer_list<std::pair<u64, const char*>> kinds) {
  const std::string listed = list_counts(kinds);
  return with_commas(count) + (listed.empty() ? "" : " (" + listed + ")");
}

std::string topology_text(const Topology& t) {
  return with_commas(t.open_edges) + " open and " + with_commas(t.non_manifold_edges) + " non-manifold edges, " +
         with_commas(t.parts) + (t.parts == 1 ? " part, " : " parts, ") +
         (t.watertight() ? "watertight" : "not watertight");
}

std::string text_of(const Info& info, bool verbose) {
  std::string text = printable(info.input + ": " + info.format + (info.text ? ", ascii, " : ", binary, ") +
                               info.precision + " positions") +
                     "\n";
  const auto add = [&](const std::string& label, const std::string& words) {
    text += printable(row(label, words)) + "\n";
  };
  const auto add_list = [&](const char* label, const auto& items, const auto& describe) {
    const std::size_t shown = verbose ? items.size() : std::min(items.size(), most_listed);
    for (std::size_t k = 0; k < shown; ++k) add(k == 0 ? label : "", describe(items[k]));
    if (shown < items.size()) add("", "and " + with_commas(items.size() - shown) + " more, which --verbose lists");
  };
  const bool cloud = info.faces + info.lines + info.points == 0;
  add("vertices", with_kinds(info.vertices, {{cloud ? 0 : info.unused_vertices, "unused"},
                                             {info.vertices - info.bounds.count, "not finite"}}));
  add("faces", with_kinds(info.faces, {{info.faces - info.triangles, "not triangles"},
                                       {info.degenerate_faces, "degenerate"},
                                       {info.duplicate_faces, "duplicate"}}));
  if (info.lines != 0) add("lines", with_commas(info.lines));
  if (info.points != 0) add("points", with_commas(info.points));
  add("duplicates", info.duplicate_vertices == 0
                        ? "none"
                        : with_commas(info.duplicate_vertices) + " vertices repeat a position; a weld merges " +
                              with_commas(info.mergeable_vertices));
  add_list("attributes", info.attributes, [](const Info::Attribute& a) {
    return a.name + ": " + (a.components ? std::to_string(*a.components) + " x " : "a list of ") + a.type +
           " for each " + a.on;
  });
  add_list("materials", info.materials, [](const std::string& name) { return name; });

  const Bounds& b = info.bounds;
  add("bounds", box_text(b));
  for (int c = 0; c < 3 && !b.empty(); ++c) {
    add("", std::string(1, "xyz"[c]) + " spans " + rounded(b.max[c] - b.min[c], 7) + ", from vertex " +
                std::to_string(b.min_index[c]) + " to vertex " + std::to_string(b.max_index[c]));
  }
  if (!b.empty()) add("centroid", point_text(b.centroid));
  if (info.objects.size() > 1 || !info.objects[0].name.empty()) {
    add_list("objects", info.objects, [](const Info::Object& o) {
      return (o.name.empty() ? "(no name)" : o.name) + ": " + with_commas(o.faces) +
             (o.faces == 1 ? " face, " : " faces, ") + box_text(o.bounds);
    });
  }
  if (info.faces != 0) {
    add("topology", topology_text(info.stored));
    if (info.merged != info.stored) add("", "with equal positions merged: " + topology_text(info.merged));
    add("tolerance", "auto would choose " + to_text(info.auto_tolerance));
  }
  add("fingerprint", info.fingerprint);
  return text;
}

}  // namespace

int info_command(const Options& options) {
  check_side_files(options, options.inputs);
  Info info;
  info.input = options.inputs[0];
  Runner runner(options, info.journal);
  std::optional<OutputFile> picture;
  Mesh mesh;
  runner.stage("read", 0.2, "", [&] {
    io::Input input(io::Source(info.input, runner.with_warnings(options.read)));
    if (!options.preview.empty()) picture.emplace(options.preview);
    info.format = input.extension();
    mesh = input.read();
    info.text = io::origin_of(mesh).text || input.format() == io::Format::gltf ||
                (input.format() == io::Format::scene && io::looks_like_text(input.source().bytes()));
  });
  Mesh merged;
  runner.stage("survey", picture ? 0.6 : 1, info.input,
               [&] { merged = survey(mesh, options.weld.weld.execution, info); });
  if (picture) {
    runner.stage("preview", 1, "", [&] {
      Preview preview;
      preview.add("as stored", mesh);
      preview.add("equal positions merged", merged);
      picture->write(preview.png());
      picture->commit();
    });
  }

  if (options.json) {
    print_data(to_json(info));
  } else if (!options.quiet) {
    print_data(text_of(info, options.verbose));
    if (options.verbose) print_line(row("time", info.journal.times(true)));
  }
  return 0;
}

}  // namespace meshweld::app
