#include <nlohmann/json.hpp>

#include "report.hpp"

namespace meshweld::app {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Topology& t) {
  return {{"open_edges", t.open_edges},
          {"non_manifold_edges", t.non_manifold_edges},
          {"parts", t.parts},
          {"watertight", t.watertight()}};
}

/// Bytes that are not UTF-8 become U+FFFD, and numbers that are not finite become null.
std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string to_json(const Report& r) {
  Json stages;
  for (const auto& [name, seconds] : r.stages) stages[name] = seconds;
  return text_of({
      {"inputs", r.inputs},
      {"output", r.output},
      {"vertices",
       {{"before", r.vertices.before},
        {"after", r.vertices.after},
        {"written", r.written.vertices},
        {"unused", r.weld.unused_vertices}}},
      {"faces",
       {{"before", r.faces.before},
        {"after", r.faces.after},
        {"written", r.written.faces},
        {"degenerate", r.weld.degenerate_faces},
        {"duplicate", r.weld.duplicate_faces}}},
      {"tolerance", r.tolerance},
      {"largest_move", r.weld.largest_move},
      {"kept_apart", {{"vertices", r.weld.kept_apart}, {"attributes", r.weld.kept_apart_by}}},
      {"bounds", r.bounds.empty() ? Json() : Json{{"min", r.bounds.min}, {"max", r.bounds.max}}},
      {"topology",
       r.topology ? Json{{"before", describe(r.topology->before)}, {"after", describe(r.topology->after)}} : Json()},
      {"device", r.device},
      {"seconds", r.seconds()},
      {"stages", stages},
      {"warnings", r.warnings},
  });
}

}  // namespace meshweld::app
