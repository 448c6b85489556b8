#include "defects.hpp"

#include <fmt/format.h>

#include "text.hpp"

namespace meshweld::app {
namespace {

constexpr std::array<std::pair<Requirement, const char*>, 4> requirement_names{{{Requirement::watertight, "watertight"},
                                                                                {Requirement::manifold, "manifold"},
                                                                                {Requirement::solid, "solid"},
                                                                                {Requirement::lossless, "lossless"}}};

struct KindOfDefect {
  Defect::Kind kind;
  std::uint64_t count;
  const char* one;
  const char* several;
};

std::vector<KindOfDefect> kinds_in(const MeshTopology& topology) {
  using Kind = Defect::Kind;
  return {{Kind::non_manifold_edge, topology.non_manifold_edges, "non-manifold edge", "non-manifold edges"},
          {Kind::non_manifold_vertex, topology.non_manifold_vertices, "non-manifold vertex", "non-manifold vertices"},
          {Kind::flipped_edge, topology.flipped_edges, "flipped edge", "flipped edges"},
          {Kind::inverted_part, topology.inverted_parts, "part inside out", "parts inside out"}};
}

/// As in "3 open edges, 1 part inside out". Empty for a solid.
std::string list_defects(const MeshTopology& topology) {
  std::vector<std::string> found;
  if (topology.open_edges != 0) found.push_back(counted(topology.open_edges, "open edge", "open edges"));
  for (const KindOfDefect& kind : kinds_in(topology)) {
    if (kind.count != 0) found.push_back(counted(kind.count, kind.one, kind.several));
  }
  if (!found.empty() || topology.solid()) return join(found);
  return topology.edges == 0 ? "no faces that could be checked" : "no volume";
}

}  // namespace

std::string name_of(Requirement requirement) {
  std::vector<std::string> names;
  for (const auto& [one, name] : requirement_names) {
    if (includes(requirement, one)) names.emplace_back(name);
  }
  return join(names, " and ");
}

std::vector<std::string> describe_defects(const Diagnosis& diagnosis, bool verbose) {
  std::vector<KindOfDefect> kinds{
      {Defect::Kind::hole, diagnosis.real_holes, "hole", "holes"},
      {Defect::Kind::crack, diagnosis.crack_vertices, "vertex on a crack", "vertices on cracks"},
      {Defect::Kind::t_junction, diagnosis.t_junctions, "T-junction", "T-junctions"}};
  for (const KindOfDefect& kind : kinds_in(diagnosis.topology)) kinds.push_back(kind);

  std::vector<std::string> lines;
  for (const KindOfDefect& kind : kinds) {
    std::vector<std::string> places;
    for (const Defect& defect : diagnosis.defects) {
      if (defect.kind == kind.kind && (verbose || places.empty())) places.push_back(point_text(defect.position));
    }
    if (kind.count == 0 || places.empty()) continue;
    lines.push_back(fmt::format("{}{} at {}", counted(kind.count, kind.one, kind.several),
                                kind.count > places.size() ? ", first" : "", join(places)));
  }
  return lines;
}

std::string explain_unmet(Requirement requirement, const Diagnosis& diagnosis) {
  const std::vector<std::string> places = describe_defects(diagnosis, false);
  Requirement unmet = Requirement::none;
  for (const auto& [one, name] : requirement_names) {
    if (includes(requirement, one) && !diagnosis.topology.meets(one)) unmet = unmet | one;
  }
  return fmt::format("not {}: {}", name_of(unmet),
                     places.empty() ? list_defects(diagnosis.topology) : join(places, "; "));
}

std::string advise(const Diagnosis& diagnosis, const MeshWeldOptions& given, bool output_has_indices) {
  const Remedy& remedy = diagnosis.remedy;
  if (remedy.max_gap != 0) return fmt::format("--repair --max-gap {:.3g} would close wider gaps too", remedy.max_gap);
  if (given.repair) return "";
  std::vector<std::string> flags;
  std::vector<std::string> effects;
  const auto add = [&](bool helps, const char* flag, const char* effect) {
    if (!helps) return;
    flags.emplace_back(flag);
    effects.emplace_back(effect);
  };
  add(remedy.repair, "--repair", "drop the repeated faces");
  add(remedy.stitch && !given.stitch, "--stitch",
      diagnosis.crack_vertices != 0 ? "close the cracks" : "close the T-junctions");
  add(remedy.orient && !given.orient, "--orient", "turn the faces that face the wrong way");
  add(remedy.manifold && !given.manifold, "--manifold",
      output_has_indices ? "separate the surfaces that touch"
                         : "separate the surfaces that touch (in 3MF, OBJ or PLY, not in STL)");
  if (flags.empty()) return "";
  return fmt::format("{} would {}", flags.size() == 1 ? flags.front() : "--repair", join(effects, ", and "));
}

}  // namespace meshweld::app
