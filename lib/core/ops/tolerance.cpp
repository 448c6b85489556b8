#include "ops/tolerance.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/arguments.hpp"
#include "base/print.hpp"
#include "base/text.hpp"
#include "base/vec3.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/cuda.hpp"
#include "ops/topology/pinches.hpp"
#include "platform/parallel.hpp"
#include "platform/progress.hpp"
#include "weld/crack_search.hpp"

namespace meshweld {
namespace {

// Of the work of a search.
constexpr double crack_search_share = 0.7;
constexpr double bounds_share = 0.05;

/// The box is scaled by a power of two, which changes no digit, so that huge coordinates do not overflow.
double share_of_diagonal(double share, const Bounds& box) {
  const auto half_extent = [&](int axis) { return box.max[axis] / 2 - box.min[axis] / 2; };
  int power = 0;
  std::frexp(std::max({half_extent(0), half_extent(1), half_extent(2)}), &power);
  const auto scaled = [&](int axis) { return std::ldexp(half_extent(axis), -power); };
  return std::ldexp(share * length(Vec3<double>{scaled(0), scaled(1), scaled(2)}), power + 1);
}

}  // namespace

Tolerance Tolerance::parse(std::string_view text) {
  if (same_word(text, "auto")) return automatic();
  const bool is_percentage = text.ends_with('%');
  const char* digits_end = text.data() + text.size() - (is_percentage ? 1 : 0);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), digits_end, value);
  if (error != std::errc() || end != digits_end || !is_finite(value) || value < 0) {
    fail(ErrorCode::invalid_argument, "`tolerance` takes a finite distance of 0 or more, a percentage or auto, not {}",
         quote(text));
  }
  return {is_percentage ? Kind::percent : Kind::distance, std::abs(value)};
}

std::string Tolerance::text() const {
  if (kind_ == Kind::automatic) return "auto";
  return to_text(value_) + (kind_ == Kind::percent ? "%" : "");
}

double Tolerance::distance_for(const View& positions, const FaceView& faces, const Execution& execution) const {
  check_tolerance(value_, "the tolerance");
  if (kind_ == Kind::distance) return value_;
  if (kind_ == Kind::automatic) return crack_tolerance(positions, faces, execution);
  double distance = 0;
  with_threads(execution.threads, [&] { distance = share_of_diagonal(value_ / 100, bounds(positions)); });
  return distance;
}

WeldOptions resolve_tolerance(const Mesh& mesh, const MeshWeldOptions& options) {
  WeldOptions how = options.weld;
  if (options.tolerance.is_exact()) return how;
  const Stage stage(options.tolerance.kind() == Tolerance::Kind::automatic ? crack_search_share : bounds_share);
  how.tolerance = options.tolerance.distance_for(mesh.positions.view(), mesh.faces.view(), how.execution);
  return how;
}

// The engines search for cracks, in weld/pipeline/cracks.hpp. The test for pinches needs an `Adjacency`, and so comes
// from here.

double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution) {
  return search_cracks(positions, faces, merging_pinches, {}, execution).tolerance;
}

double cuda::crack_tolerance(const View& positions, const FaceView& faces, Workspace& workspace, Stream stream) {
  return search_cracks(positions, faces, merging_pinches, workspace, stream);
}

Weld weld_cracks(const View& positions, const FaceView& faces, WeldOptions& how) {
  // What is never touched takes no memory.
  Weld made{Array<u32>(positions.count), Array<u32>(positions.count), Array<u32>(positions.count)};
  const WeldBuffers out{made.remap.data(), made.sources.data(), made.anchors.data()};
  const FoundCracks found = in_stage(
      crack_search_share, [&] { return search_cracks(positions, faces, merging_pinches, out, how.execution); });
  how.tolerance = found.tolerance;
  if (found.welded_vertices == 0) return weld({positions}, how);
  made.sources.resize(found.welded_vertices);
  made.anchors.resize(found.welded_vertices);
  return made;
}

}  // namespace meshweld
