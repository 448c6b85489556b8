#include "meshweld/json.hpp"

#include <nlohmann/json.hpp>

#include "ops/report_fields.hpp"

namespace meshweld {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// Adds the fields of a table to an object.
template <class Fields, class Report>
Json with_fields(Json json, const Fields& fields, const Report& report) {
  for_each_field(fields, [&](const auto& field) {
    json[Json::json_pointer(std::string("/") + field.key)] = std::invoke(field.member, report);
  });
  return json;
}

Json describe(const MeshTopology& topology) { return with_fields({}, topology_fields, topology); }

Json describe(const Diagnosis& diagnosis) {
  Json json = with_fields(Json::object({{"topology", describe(diagnosis.topology)}}), diagnosis_fields, diagnosis);
  json["remedy"] = Json::array();
  for_each_field(remedy_fields, [&](const auto& step) {
    if (diagnosis.remedy.*step.member) json["remedy"].push_back(step.key);
  });
  json["remedy_max_gap"] = diagnosis.remedy.max_gap != 0 ? Json(diagnosis.remedy.max_gap) : Json();
  json["remedy_fill_holes"] = Json();
  if (diagnosis.remedy.fill_holes != FillHoles::none)
    json["remedy_fill_holes"] = diagnosis.remedy.fill_holes == FillHoles::all ? "all" : "auto";
  return json;
}

Json describe_defects(const Diagnosis& diagnosis) {
  Json list = Json::array();
  for (const Defect& defect : diagnosis.defects)
    list.push_back({{"kind", name_of(defect.kind)}, {"position", defect.position}, {"size", defect.size}});
  return list;
}

Json describe(const InPartsReport& r) {
  return {{"blocks", r.blocks}, {"memory_limit", r.memory_limit}, {"temporary_bytes", r.temporary_bytes}};
}

Json describe(const Bounds& b) { return b.empty() ? Json() : Json{{"min", b.min}, {"max", b.max}}; }

Json describe(const SkippedFile& skipped) { return {{"file", skipped.file}, {"reason", skipped.reason}}; }

Json describe(const Losses& losses) {
  Json list = Json::array();
  for (const Loss& loss : losses) list.push_back({{"file", loss.file}, {"what", loss.what}});
  return list;
}

Json with_journal(Json json, const Journal& journal) {
  json["seconds"] = journal.seconds();
  json["stages"] = Json::object();
  for (const auto& [name, seconds] : journal.stages) json["stages"][name] = seconds;
  json["warnings"] = journal.warnings;
  json["losses"] = describe(journal.losses);
  return json;
}

Json describe(const FileReport& r) {
  if (!r.error.empty()) return {{"inputs", r.inputs}, {"error", r.error}};
  const auto written = [&](std::uint64_t count) { return r.output.empty() ? Json() : Json(count); };
  const auto of_whole = [&](bool finding) { return r.in_parts ? Json() : Json(finding); };
  const auto counts = [&](const BeforeAndAfter<std::uint64_t>& count, std::uint64_t stored) {
    return Json{{"before", count.before}, {"after", count.after}, {"written", written(stored)}};
  };
  Json json = with_fields({{"inputs", r.inputs},
                           {"output", or_null(r.output)},
                           {"changed", or_null(r.changed)},
                           {"vertices", counts(r.vertices, r.written.vertices)},
                           {"faces", counts(r.faces, r.written.faces)}},
                          weld_fields, r.weld);
  json.update({
      {"bounds", describe(r.bounds)},
      {"topology",
       r.topology ? Json{{"before", describe(r.topology->before)}, {"after", describe(r.topology->after)}} : Json()},
      {"repair", with_fields({}, repair_fields, r.weld.repair)},
      {"diagnosis", r.diagnosis ? describe(*r.diagnosis) : Json()},
      {"defects", r.diagnosis ? describe_defects(*r.diagnosis) : Json()},
      {"self_intersections", r.diagnosis ? or_null(r.diagnosis->self_intersections) : Json()},
      {"requirement_met", or_null(r.requirement_met)},
      {"passed_through", describe(r.passed_through)},
      {"made_non_manifold", of_whole(r.made_non_manifold)},
      {"surface_spans_objects", r.surface_spans_objects},
      {"across_primitives_would_help", r.across_primitives_would_help},
      {"flat_shaded", of_whole(r.flat_shaded)},
      {"bytes", {{"before", r.bytes.before}, {"after", written(r.bytes.after)}}},
      {"device", r.device},
      {"in_parts", r.in_parts ? describe(*r.in_parts) : Json()},
  });
  return with_journal(std::move(json), r);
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

Json describe(const FileInfo& info) {
  if (!info.error.empty()) return {{"inputs", Json::array({info.input})}, {"error", info.error}};
  Json box = describe(info.bounds);
  if (!info.bounds.empty())
    box.update({{"min_index", info.bounds.min_index},
                {"max_index", info.bounds.max_index},
                {"centroid", info.bounds.centroid}});
  return with_journal(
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
          {"diagnosis", describe(info.diagnosis)},
          {"defects", describe_defects(info.diagnosis)},
          {"self_intersections", or_null(info.diagnosis.self_intersections)},
          {"requirement_met", or_null(info.requirement_met)},
          {"stored_diagnosis", info.stored_diagnosis ? describe(*info.stored_diagnosis) : Json()},
          {"stored_defects", info.stored_diagnosis ? describe_defects(*info.stored_diagnosis) : Json()},
          {"auto_tolerance", info.auto_tolerance},
          {"fingerprint", info.fingerprint},
      },
      info);
}

std::string text_of(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string to_json(const FileReport& report) { return text_of(describe(report)); }

std::string to_json(const BatchReport& report) {
  return text_of({{"files", describe_all(report.files)},
                  {"files_changed", report.changed},
                  {"files_failed", report.failed},
                  {"files_unmet", report.unmet},
                  {"files_solid", or_null(report.solid)},
                  {"skipped", describe_all(report.skipped)},
                  {"seconds", report.seconds}});
}

std::string to_json(const MeshTopology& topology) { return text_of(describe(topology)); }

std::string to_json(const FileInfo& info) { return text_of(describe(info)); }

std::string to_json(const std::vector<FileInfo>& batch) {
  Json files = Json::array();
  std::uint64_t failed = 0;
  std::uint64_t unmet = 0;
  for (const FileInfo& info : batch) {
    files.push_back(describe(info));
    failed += info.error.empty() ? 0 : 1;
    unmet += info.requirement_met.value_or(true) ? 0 : 1;
  }
  return text_of({{"files", files}, {"files_failed", failed}, {"files_unmet", unmet}});
}

std::string to_json(const FileDiff& result) {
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
