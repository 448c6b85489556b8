#include <memory>

#include "call.hpp"
#include "meshweld/json.hpp"
#include "meshweld/meshweld_files.h"

namespace meshweld::c {
namespace {

static_assert(static_cast<int>(ErrorCode::io_failure) == MESHWELD_IO_FAILURE &&
              static_cast<int>(ErrorCode::bad_file) == MESHWELD_BAD_FILE &&
              static_cast<int>(Encoding::binary) == MESHWELD_ENCODING_BINARY &&
              static_cast<int>(Precision::float64) == MESHWELD_PRECISION_DOUBLE &&
              static_cast<int>(FileDestination::Kind::check) == MESHWELD_MODE_CHECK &&
              static_cast<int>(Merge::mean) == MESHWELD_MERGE_MEAN &&
              static_cast<int>(Requirement::solid) == MESHWELD_REQUIRE_SOLID &&
              static_cast<int>(Requirement::lossless) == MESHWELD_REQUIRE_LOSSLESS &&
              static_cast<int>(Requirement::clean) == MESHWELD_REQUIRE_CLEAN);

constexpr Requirement all_requirements =
    Requirement::watertight | Requirement::manifold | Requirement::solid | Requirement::lossless | Requirement::clean;

/// A report with the text that it points at.
struct OwningReport : meshweld_file_report {
  std::string text;
};

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> texts_of(const char* const* texts, std::size_t count, const char* name) {
  std::vector<std::string> copies;
  copies.reserve(count);
  for (std::size_t k = 0; k < count; ++k) copies.emplace_back(&given((&given(texts, name))[k], name));
  return copies;
}

meshweld_file_options read_file_options(const meshweld_file_options* from) {
  if (from == nullptr) return {};
  return initialised(from, "options", "MESHWELD_FILE_OPTIONS_INIT");
}

MeshWeldOptions mesh_options_of(const meshweld_file_options& from) {
  MeshWeldOptions options{.weld = weld_options_of(read_options(from.weld))};
  if (from.tolerance != nullptr) {
    options.weld.tolerance = 0;
    options.tolerance = Tolerance::parse(from.tolerance);
  }
  options.ignore = texts_of(from.ignore, from.ignore_count, "ignore");
  if (from.normal_angle != nullptr) options.normal_angle = *from.normal_angle;
  const std::vector<std::string> names =
      texts_of(from.attribute_tolerance_names, from.attribute_tolerance_count, "attribute_tolerance_names");
  for (std::size_t k = 0; k < names.size(); ++k)
    options.attribute_tolerances[names[k]] = (&given(from.attribute_tolerances, "attribute_tolerances"))[k];
  options.per_object = from.per_object != 0;
  options.boundary_only = from.boundary_only != 0;
  options.keep_degenerate = from.keep_degenerate != 0;
  options.drop_duplicate_faces = from.drop_duplicate_faces != 0;
  options.drop_unused = from.drop_unused != 0;
  set_repair_steps(from.repair_steps, from.max_gap, options);
  options.across_primitives = from.across_primitives != MESHWELD_OFF;
  if (from.normals != nullptr) options.normals = Normals::parse(from.normals);
  options.merge = choice(from.merge, Merge::mean, "merge");
  if (from.scale != 0) options.scale = from.scale;
  if (from.up != nullptr) options.up = UpChange::parse(from.up);
  return options;
}

FileWeldOptions file_options_of(const meshweld_file_options& from) {
  return {.mesh = mesh_options_of(from),
          .format = text_or_empty(from.format),
          .encoding = choice(from.encoding, Encoding::binary, "encoding"),
          .precision = choice(from.precision, Precision::float64, "precision"),
          .copy_references = from.copy_references != MESHWELD_OFF,
          .allow_outside_references = from.allow_outside_references != 0,
          .topology = from.topology != 0,
          .remap = text_or_empty(from.remap),
          .preview = text_or_empty(from.preview),
          .require = choice(from.require, all_requirements, "require"),
          .view = from.view != nullptr ? ViewDirection({from.view[0], from.view[1], from.view[2]}) : std::nullopt,
          .memory_limit = from.memory_limit,
          .temp_dir = text_or_empty(from.temp_dir)};
}

FileDestination destination_of(int mode, const char* output) {
  const FileDestination::Kind kind = choice(mode, FileDestination::Kind::check, "mode");
  if (kind == FileDestination::Kind::path) return &given(output, "output");
  if (output != nullptr) fail(ErrorCode::invalid_argument, "in place and in a check, the output must be NULL");
  return kind == FileDestination::Kind::check ? FileDestination::check() : FileDestination::in_place();
}

meshweld_file_report* new_report(const FileReport& from) {
  auto report = std::make_unique<OwningReport>();
  report->vertices_before = from.vertices.before;
  report->vertices_after = from.vertices.after;
  report->faces_before = from.faces.before;
  report->faces_after = from.faces.after;
  report->tolerance = from.weld.tolerance;
  report->changed = from.changed.value_or(true) ? 1 : 0;
  report->loss_count = from.losses.size();
  report->requirement_met = from.requirement_met.value_or(true) ? 1 : 0;
  report->text = to_json(from);
  report->json = report->text.c_str();
  return report.release();
}

}  // namespace
}  // namespace meshweld::c

meshweld_status meshweld_weld_file(const char* const* inputs, size_t input_count, const char* output,
                                   const meshweld_file_options* options, meshweld_file_report** report) {
  using namespace meshweld::c;
  return guarded([&] {
    if (report != nullptr) *report = nullptr;
    const meshweld_file_options known = read_file_options(options);
    const std::vector<std::string> names = texts_of(inputs, input_count, "inputs");
    const std::vector<std::filesystem::path> paths(names.begin(), names.end());
    const meshweld::FileReport result =
        meshweld::weld_file(paths, destination_of(known.mode, output), file_options_of(known));
    if (report != nullptr) *report = new_report(result);
  });
}

void meshweld_file_report_destroy(meshweld_file_report* report) {
  delete static_cast<meshweld::c::OwningReport*>(report);
}
