#include "meshweld/json.hpp"

#include <nlohmann/json.hpp>

namespace meshweld {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json describe(const Topology& t) {
  return {{"open_edges", t.open_edges},
          {"non_manifold_edges", t.non_manifold_edges},
          {"parts", t.parts},
          {"watertight", t.watertight()}};
}

Json describe(const Bounds& b) { return b.empty() ? Json() : Json{{"min", b.min}, {"max", b.max}}; }

Json with_journal(Json json, const Journal& journal) {
  json["seconds"] = journal.seconds();
  json["stages"] = Json::object();
  for (const auto& [name, seconds] : journal.stages) json["stages"][name] = seconds;
  json["warnings"] = journal.warnings;
  json["losses"] = Json::array();
  for (const Loss& loss : journal.losses) json["losses"].push_back({{"file", loss.file}, {"what", loss.what}});
  return json;
}

Json describe(const FileReport& r) {
  if (!r.error.empty()) return {{"inputs", r.inputs}, {"error", r.error}};
  const auto written = [&](std::uint64_t count) { return r.output.empty() ? Json() : Json(count); };
  return with_journal(
      {
          {"inputs", r.inputs},
          {"output", or_null(r.output)},
          {"changed", or_null(r.changed)},
          {"vertices",
           {{"before", r.vertices.before},
            {"after", r.vertices.after},
            {"written", written(r.written.vertices)},
            {"unused", r.weld.unused_vertices}}},
          {"faces",
           {{"before", r.faces.before},
            {"after", r.faces.after},
            {"written", written(r.written.faces)},
            {"degenerate", r.weld.degenerate_faces},
            {"duplicate", r.weld.duplicate_faces}}},
          {"tolerance", r.weld.tolerance},
          {"largest_move", r.weld.largest_move},
          {"kept_apart", {{"vertices", r.weld.kept_apart}, {"attributes", r.weld.kept_apart_by}}},
          {"bounds", describe(r.bounds)},
          {"topology", r.topology
                           ? Json{{"before", describe(r.topology->before)}, {"after", describe(r.topology->after)}}
                           : Json()},
          {"device", r.device},
      },
      r);
}

Json describe(const Comparison::Counts& c) { return {{"faces", c.faces}, {"lines", c.lines}, {"points", c.points}}; }

Json describe(const Comparison::Side& side) {
  return {{"compared", describe(side.compared)},
          {"unmatched", describe(side.unmatched)},
          {"extra_attributes", side.extra_attributes}};
}

Json describe(const Mismatch& m) {
  constexpr std::array elements{"face", "line", "point"};
  constexpr std::array kinds{"moved", "flipped", "attribute", "missing"};
  return {{"element", elements[static_cast<int>(m.element)]},
          {"kind", kinds[static_cast<int>(m.kind)]},
          {"index_a", or_null(m.index_a)},
          {"index_b", or_null(m.index_b)},
          {"position", m.position},
          {"deviation", m.deviation},
          {"attribute", or_null(m.attribute)}};
}

Json describe(const MeshInfo::Attribute& a) {
  return {{"name", a.name}, {"on", a.on}, {"type", a.type}, {"components", or_null(a.components)}};
}
Json describe(const MeshInfo::Object& o) {
  return {{"name", o.name}, {"faces", o.faces}, {"bounds", describe(o.bounds)}};
}

template <class T>
Json describe_all(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(describe(item));
  return list;
}

std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string to_json(const FileReport& report) { return text_of(describe(report)); }

std::string to_json(const BatchReport& report) {
  return text_of({{"files", describe_all(report.files)},
                  {"files_changed", report.changed},
                  {"files_failed", report.failed},
                  {"seconds", report.seconds}});
}

std::string to_json(const FileInfo& info) {
  Json box = describe(info.bounds);
  if (!info.bounds.empty())
    box.update({{"min_index", info.bounds.min_index},
                {"max_index", info.bounds.max_index},
                {"centroid", info.bounds.centroid}});
  return text_of(with_journal(
      {
          {"inputs", Json::array({info.input})},
          {"format", info.format},
          {"encoding", info.text ? "ascii" : "binary"},
          {"precision", info.precision},
          {"vertices",
           {{"count", info.vertices},
            {"unused", info.unused_vertices},
            {"not_finite", info.vertices - info.bounds.count},
            {"duplicate", info.duplicate_vertices},
            {"mergeable", info.mergeable_vertices}}},
          {"faces",
           {{"count", info.faces},
            {"triangles", info.triangles},
            {"degenerate", info.degenerate_faces},
            {"duplicate", info.duplicate_faces}}},
          {"lines", Json::object({{"count", info.lines}})},
          {"points", Json::object({{"count", info.points}})},
          {"attributes", describe_all(info.attributes)},
          {"materials", info.materials},
          {"bounds", box},
          {"objects", describe_all(info.objects)},
          {"topology", {{"stored", describe(info.stored)}, {"merged", describe(info.merged)}}},
          {"auto_tolerance", info.auto_tolerance},
          {"fingerprint", info.fingerprint},
      },
      info));
}

std::string to_json(const FileComparison& result) {
  return text_of(with_journal(
      {
          {"inputs", result.inputs},
          {"same", result.same()},
          {"tolerance", result.tolerance},
          {"a", describe(result.a)},
          {"b", describe(result.b)},
          {"largest_deviation", result.largest_deviation},
          {"attribute_deviations", result.attribute_deviations},
          {"mismatches", describe_all(result.mismatches)},
          {"notes", result.notes},
      },
      result));
}

std::string error_json(const std::string& message) { return text_of(Json::object({{"error", message}})); }

}  // namespace meshweld
