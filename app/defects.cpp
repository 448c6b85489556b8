#include "defects.hpp"

#include <fmt/format.h>

#include "text.hpp"

namespace meshweld::app {
namespace {

constexpr std::array<std::pair<Requirement, const char*>, 5> requirement_names{{{Requirement::watertight, "watertight"},
                                                                                {Requirement::manifold, "manifold"},
                                                                                {Requirement::solid, "solid"},
                                                                                {Requirement::clean, "clean"},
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

std::string place_of(const Defect& defect) {
  const std::string point = point_text(defect.position);
  return defect.size != 0 ? fmt::format("{} and {:.3g} wide", point, defect.size) : point;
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

std::string advise_steps(const Diagnosis& diagnosis, const MeshWeldOptions& given) {
  const Remedy& remedy = diagnosis.remedy;
  std::vector<std::string> flags;
  std::vector<std::string> effects;
  const auto add = [&](bool helps, const char* flag, const char* effect) {
    if (!helps) return;
    flags.emplace_back(flag);
    effects.emplace_back(effect);
  };
  add(remedy.repair, "--repair", "drop the repeated or hidden faces");
  add(remedy.stitch && !given.stitch, "--stitch",
      diagnosis.crack_vertices != 0 ? "close the cracks" : "close the T-junctions");
  add(remedy.orient && !given.orient, "--orient", "turn the faces that face the wrong way");
  add(remedy.manifold && !given.manifold, "--manifold", "separate the surfaces that touch");
  if (flags.empty()) return "";
  return fmt::format("{} would {}", flags.size() == 1 ? flags.front() : "--repair", join(effects, ", and "));
}

std::string advise_filling(const Remedy& remedy, const MeshWeldOptions& given) {
  if (remedy.fill_holes == FillHoles::none || given.fill_holes == FillHoles::all) return "";
  if (remedy.fill_holes == FillHoles::automatic && given.fill_holes == FillHoles::none)
    return "--fill-holes auto would fill the holes";
  return "--fill-holes all would close the openings, if they are not meant";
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
  kinds.push_back({Defect::Kind::self_intersection, diagnosis.self_intersections.value_or(0), "self-intersecting face",
                   "self-intersecting faces"});

  std::vector<std::string> lines;
  for (const KindOfDefect& kind : kinds) {
    std::vector<std::string> places;
    for (const Defect& defect : diagnosis.defects) {
      if (defect.kind == kind.kind && (verbose || places.empty())) places.push_back(place_of(defect));
    }
    if (kind.count == 0 || places.empty()) continue;
    const char* which = kind.kind == Defect::Kind::hole ? ", the widest" : ", first";
    const bool is_estimate = diagnosis.is_estimate && kind.kind <= Defect::Kind::t_junction;
    lines.push_back(fmt::format("{}{}{} at {}", is_estimate ? "about " : "",
                                counted(kind.count, kind.one, kind.several), kind.count > places.size() ? which : "",
                                join(places)));
  }
  return lines;
}

std::string explain_unmet(Requirement requirement, const Diagnosis& diagnosis) {
  Diagnosis relevant = diagnosis;
  if (!includes(requirement, Requirement::clean)) relevant.self_intersections.reset();
  const std::vector<std::string> places = describe_defects(relevant, false);
  Requirement unmet = Requirement::none;
  for (const auto& [one, name] : requirement_names) {
    if (includes(requirement, one) && !diagnosis.meets(one)) unmet = unmet | one;
  }
  return fmt::format("not {}: {}", name_of(unmet),
                     places.empty() ? list_defects(diagnosis.topology) : join(places, "; "));
}

std::string advise(const Diagnosis& diagnosis, const MeshWeldOptions& given) {
  const Remedy& remedy = diagnosis.remedy;
  if (remedy.max_gap != 0) return fmt::format("--repair --max-gap {:.3g} would close wider gaps too", remedy.max_gap);
  const bool has_repaired = given.repair || given.fill_holes != FillHoles::none;
  const std::string steps = has_repaired ? "" : advise_steps(diagnosis, given);
  const std::string filling = advise_filling(remedy, given);
  return steps.empty() || filling.empty() ? steps + filling : fmt::format("{}; {}", steps, filling);
}

}  // namespace meshweld::app
