#include "formats/threemf/threemf.hpp"

#include "formats/threemf/geometry.hpp"
#include "ops/solid_objects.hpp"

namespace meshweld::io {
namespace {

/// An archive lists the names of its entries as plain text.
bool claims_package(const Clues& clues) {
  if (!threemf::is_archive(clues.bytes)) return false;
  const auto holds = [&](std::string_view name) { return clues.bytes.find(name) != std::string_view::npos; };
  return clues.named == &threemf_codec || (holds(threemf::root_relationships_name) && holds(".model"));
}

/// A model part that has been taken out of its package.
bool claims_bare_model(const Clues& clues) {
  const std::string_view opening = clues.opening();
  return opening.starts_with('<') && opening.find(threemf::core_namespace) != std::string_view::npos;
}

}  // namespace

const Codec threemf_codec{
    .traits = {.name = "3mf",
               .polygons = false,
               .material_colours = ColourSpace::srgb,
               .normals_on = NormalsOn::nothing,
               .values_on_corners = true,
               .manifold = true,
               .only_finite = true,
               .frame = {.metres_per_unit = threemf::metres_per_millimetre, .up = UpAxis::z},
               .declares_frame = true},
    .claims_bytes = claims_package,
    .claims_text = claims_bare_model,
    .open = threemf::open_package,
    .write = threemf::write_new_file,
    .fit =
        [](Mesh& mesh, const WriteOptions& /*options*/) {
          join_objects_of_one_solid(mesh, Contact::by_index);
          return threemf::make_valid(mesh);
        },
    .number_meshes = number_objects,
};

}  // namespace meshweld::io
