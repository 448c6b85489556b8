#include "meshweld/compare.hpp"

#include "base/message.hpp"
#include "compare/pairing.hpp"
#include "mesh/parts.hpp"
#include "mesh/validate.hpp"
#include "platform/call.hpp"

namespace meshweld {

Comparison compare_meshes(Mesh a, Mesh b, const CompareOptions& options) {
  return compare_meshes(std::move(a), std::move(b), Tolerance(options.tolerance), options);
}

Comparison compare_meshes(Mesh a, Mesh b, const Tolerance& tolerance, const CompareOptions& options) {
  if (tolerance.kind() == Tolerance::Kind::automatic)
    fail(ErrorCode::invalid_argument, "in a comparison, `tolerance` takes a distance or a percentage, not 'auto'");
  Comparison result;
  comparing::MeshPair meshes{std::move(a), std::move(b)};
  ProgressScope progress(options.execution.on_progress);
  with_threads(options.execution.threads, [&] {
    for (const Mesh& mesh : meshes) check_mesh(mesh);
    const Execution inner = without_handler(options.execution);
    const double float_slack = comparing::level_frames(meshes, result.notes);
    for (const Mesh& mesh : meshes)
      result.tolerance = std::max(result.tolerance, tolerance.distance_for(mesh.positions.view(), {}, inner));
    const comparing::Rounding rounding = comparing::level_formats(meshes, result.notes);
    const comparing::Channels channels(meshes, options, result);
    const auto is_material = [](const comparing::Channel& channel) {
      return channel.name == "material" && channel.hashed;
    };
    if (std::ranges::any_of(channels.of(0), is_material))
      result.notes.emplace_back("materials are compared by name, not by their colours or textures");

    constexpr std::array counts{&Comparison::Counts::faces, &Comparison::Counts::lines, &Comparison::Counts::points};
    for (std::size_t kind = 0; kind < element_kinds.size(); ++kind) {
      const auto elements = element_kinds[kind].elements;
      const comparing::Shapes shapes{static_cast<Mismatch::Element>(kind),
                                     {(meshes[0].*elements).view(), (meshes[1].*elements).view()},
                                     {Positions(meshes[0].positions.view()), Positions(meshes[1].positions.view())},
                                     channels.of(kind),
                                     result.tolerance + float_slack,
                                     rounding};
      if (shapes.elements[0].size() + shapes.elements[1].size() == 0) continue;
      const comparing::Unmatched unmatched = comparing::find_unmatched(shapes, inner);
      for (int s = 0; s < 2; ++s) {
        Comparison::Side& side = s == 0 ? result.a : result.b;
        side.compared.*counts[kind] = shapes.elements[s].size();
        side.unmatched.*counts[kind] = unmatched.elements[s].size();
      }
      comparing::diagnose(shapes, unmatched, inner, result);
    }
    if (float_slack != 0 && result.largest_deviation > result.tolerance)
      result.notes.push_back(message("corners may be {:.3g} apart, for the floats that one file holds", float_slack));
  });
  progress.finish();
  return result;
}

}  // namespace meshweld
