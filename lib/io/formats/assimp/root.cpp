#include "formats/assimp/root.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "base/text.hpp"

namespace meshweld::io {
namespace {

/// The unit as the file spelled it, before it became a float. 0 if it is none.
double unit_from_float(double metres) {
  constexpr int float_digits = 6;
  if (!(metres > 0) || !std::isfinite(metres)) return 0;
  const std::string digits = message("{:.{}g}", metres, float_digits);
  std::from_chars(digits.data(), digits.data() + digits.size(), metres);
  return metres;
}

std::optional<double> scene_number(const aiScene& scene, std::string_view key) {
  const aiMetadata* data = scene.mMetaData;
  for (unsigned k = 0; data != nullptr && k < data->mNumProperties; ++k) {
    const aiMetadataEntry& entry = data->mValues[k];
    if (key != data->mKeys[k].C_Str()) continue;
    if (entry.mType == AI_INT32) return *static_cast<const std::int32_t*>(entry.mData);
    if (entry.mType == AI_FLOAT) return *static_cast<const float*>(entry.mData);
    if (entry.mType == AI_DOUBLE) return *static_cast<const double*>(entry.mData);
  }
  return std::nullopt;
}

Frame fbx_frame(const aiScene& scene) {
  constexpr double centimetre = 0.01;
  constexpr std::array axes{UpAxis::x, UpAxis::y, UpAxis::z};
  Frame frame{unit_from_float(scene_number(scene, "UnitScaleFactor").value_or(0) * centimetre)};
  const double axis = scene_number(scene, "UpAxis").value_or(-1);
  const bool points_up = scene_number(scene, "UpAxisSign").value_or(1) > 0;
  if (points_up && axis >= 0 && axis <= 2) frame.up = axes[static_cast<std::size_t>(axis)];
  return frame;
}

/// The root's second row is the file's up axis, one unit long.
Frame collada_frame(const Placement& root) {
  const auto& up = root.rows[1];
  const UpAxis axis = up[0] != 0 ? UpAxis::x : up[2] != 0 ? UpAxis::z : UpAxis::y;
  return {unit_from_float(up[0] + up[1] + up[2]), axis};
}

/// For formats that have Z up by definition, which Assimp gives a quarter turn about X.
SceneRoot without_quarter_turn(Placement root) {
  constexpr double rounding = 1e-6;
  const auto up = root.rows[1];
  const auto front = root.rows[2];
  const bool is_turned = up[2] > 0 && front[1] < 0 && std::abs(up[1]) < rounding * up[2];
  if (!is_turned) return {root, {}};
  root.rows[1] = {0 - front[0], -front[1], 0, 0 - front[3]};
  root.rows[2] = {up[0], 0, up[2], up[3]};
  return {root, {.up = UpAxis::z}};
}

}  // namespace

Placement placement_of(const aiNode& node) {
  const aiMatrix4x4& m = node.mTransformation;
  return {{{{m.a1, m.a2, m.a3, m.a4}, {m.b1, m.b2, m.b3, m.b4}, {m.c1, m.c2, m.c3, m.c4}}}};
}

SceneRoot root_of(const aiScene& scene, std::string_view extension, std::string_view file) {
  const Placement root = placement_of(*scene.mRootNode);
  // In FBX and COLLADA the root has no transform of its own.
  if (extension == "fbx") return {{}, fbx_frame(scene)};
  if (extension == "zae") return {{}, collada_frame(root)};
  if (extension == "dae") {
    Frame frame = collada_frame(root);
    if (file.find("<unit") == std::string_view::npos) frame.metres_per_unit = 0;
    if (file.find("<up_axis") == std::string_view::npos) frame.up = UpAxis::unknown;
    return {{}, frame};
  }
  if (is_one_of(extension, {"3ds", "prj", "ase", "ask", "dxf", "ifc", "ifczip", "md3", "md5mesh", "mdc"}))
    return without_quarter_turn(root);
  return {root, {}};
}

}  // namespace meshweld::io
