#include <fmt/format.h>

#include <algorithm>

#include "commands.hpp"
#include "defects.hpp"
#include "listener.hpp"
#include "meshweld/json.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

/// A count, and those of its kinds that occur.
std::string with_kinds(std::uint64_t count, Counts kinds) {
  const std::string listed = list_counts(kinds);
  return listed.empty() ? with_commas(count) : fmt::format("{} ({})", with_commas(count), listed);
}

std::string describe(const MeshTopology& topology) {
  return fmt::format("{} open and {}, {}, {}, {}", with_commas(topology.open_edges),
                     counted(topology.non_manifold_edges, "non-manifold edge", "non-manifold edges"),
                     counted(topology.parts, "part", "parts"), topology.watertight() ? "watertight" : "not watertight",
                     topology.solid() ? "solid" : "not solid");
}

std::string describe(const MeshInfo::Attribute& attribute) {
  const std::string shape = attribute.components ? fmt::format("{} x", *attribute.components) : "a list of";
  return fmt::format("{}: {} {} for each {}", attribute.name, shape, attribute.type, attribute.on);
}

std::string describe(const MeshInfo::Object& object) {
  return fmt::format("{}: {} {}, {}", object.name.empty() ? "(no name)" : object.name, with_commas(object.faces),
                     object.faces == 1 ? "face" : "faces", box_text(object.bounds));
}

std::string describe(const std::string& material) { return material; }

class InfoText {
 public:
  InfoText(const FileInfo& info, Requirement requirement, bool verbose) : info_(info), verbose_(verbose) {
    add_line(fmt::format("{}: {}, {}, {} positions", info.input, info.format, info.text ? "ascii" : "binary",
                         info.precision));
    add_counts();
    add_list("attributes", info.attributes);
    add_list("materials", info.materials);
    add_bounds();
    if (info.objects.size() > 1 || !info.objects[0].name.empty()) add_list("objects", info.objects);
    if (info.faces != 0) add_topology();
    if (info.requirement_met) add_verdict(requirement);
    add("fingerprint", info.fingerprint);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(const std::string& line) { text_ += printable(line) + "\n"; }
  void add(const std::string& label, const std::string& words) { add_line(row(label, words)); }

  template <class Item>
  void add_list(const char* label, const std::vector<Item>& items) {
    constexpr std::size_t most_listed = 20;
    const std::size_t shown = verbose_ ? items.size() : std::min(items.size(), most_listed);
    for (std::size_t k = 0; k < shown; ++k) add(k == 0 ? label : "", describe(items[k]));
    if (shown < items.size())
      add("", fmt::format("and {} more, which --verbose lists", with_commas(items.size() - shown)));
  }

  void add_counts() {
    const bool is_cloud = info_.faces + info_.lines + info_.points == 0;
    add("vertices", with_kinds(info_.vertices, {{is_cloud ? 0 : info_.unused_vertices, "unused"},
                                                {info_.vertices - info_.bounds.count, "not finite"}}));
    add("faces", with_kinds(info_.faces, {{info_.faces - info_.triangles, "not triangles"},
                                          {info_.degenerate_faces, "degenerate"},
                                          {info_.duplicate_faces, "duplicate"}}));
    if (info_.lines != 0) add("lines", with_commas(info_.lines));
    if (info_.points != 0) add("points", with_commas(info_.points));
    if (info_.duplicate_vertices == 0) return add("duplicates", "none");
    add("duplicates", fmt::format("{} vertices repeat a position; a weld merges {}",
                                  with_commas(info_.duplicate_vertices), with_commas(info_.mergeable_vertices)));
  }

  void add_bounds() {
    const Bounds& box = info_.bounds;
    add("bounds", box_text(box));
    if (box.empty()) return;
    for (int axis = 0; axis < 3; ++axis) {
      add("", fmt::format("{} spans {:.7g}, from vertex {} to vertex {}", "xyz"[axis], box.max[axis] - box.min[axis],
                          box.min_index[axis], box.max_index[axis]));
    }
    add("centroid", point_text(box.centroid));
  }

  void add_topology() {
    const MeshTopology& stored = info_.stored_diagnosis ? info_.stored_diagnosis->topology : info_.stored;
    const MeshTopology& diagnosed = info_.diagnosis.topology;
    add("topology", describe(stored));
    if (describe(diagnosed) != describe(stored)) add("", "with equal positions merged: " + describe(diagnosed));
    if (diagnosed.watertight()) add("volume", fmt::format("{:.7g}", diagnosed.volume));
    const char* label = "defects";
    for (const std::string& line : describe_defects(info_.diagnosis, verbose_)) add(std::exchange(label, ""), line);
    const std::string advice = advise(info_.diagnosis);
    if (!advice.empty() && !stored.solid()) add("remedy", advice);
    add("tolerance", "auto would choose " + Tolerance(info_.auto_tolerance).text());
  }

  void add_verdict(Requirement requirement) {
    add("required", fmt::format("{}: {}", name_of(requirement), info_.requirement_met == true ? "yes" : "no"));
  }

  const FileInfo& info_;
  bool verbose_;
  std::string text_;
};

bool meets_requirement(const FileInfo& info) { return info.requirement_met.value_or(true); }

void print_unmet_requirement(const FileInfo& info, Requirement requirement) {
  if (!info.stored_diagnosis || meets_requirement(info)) return;
  const char* note = info.merged.meets(requirement) && !info.stored_diagnosis->topology.meets(requirement)
                         ? " (as one mesh with equal positions merged, it would be)"
                         : "";
  print_error(fmt::format("{}: {}{}", info.input, explain_unmet(requirement, *info.stored_diagnosis), note));
}

void print_info(const FileInfo& info, const Options& options) {
  if (!info.error.empty()) return print_error(info.error);
  if (!options.json && !options.quiet) {
    print_data(InfoText(info, options.weld.require, options.verbose).text());
    if (options.verbose) print_line(row("time", times(info, true)));
  }
  print_unmet_requirement(info, options.weld.require);
}

int describe_batch(const Options& options, const InspectOptions& job) {
  const std::vector<std::filesystem::path> inputs(options.inputs.begin(), options.inputs.end());
  const std::vector<FileInfo> infos =
      inspect_batch(inputs, job, [&](const FileInfo& info) { print_info(info, options); });
  if (options.json) print_json(to_json(infos));
  if (!std::ranges::all_of(infos, &std::string::empty, &FileInfo::error)) return status_error;
  return std::ranges::all_of(infos, meets_requirement) ? 0 : status_differs;
}

}  // namespace

int info_command(const Options& options) {
  InspectOptions job = inspect_options_of(options.weld);
  const Listener listener(options, job, job.execution);
  std::error_code error;
  if (options.inputs.size() > 1 || std::filesystem::is_directory(options.inputs[0], error))
    return describe_batch(options, job);
  const FileInfo info = inspect_file(options.inputs[0], job);
  if (options.json) print_json(to_json(info));
  print_info(info, options);
  return meets_requirement(info) ? 0 : status_differs;
}

}  // namespace meshweld::app
