#include "formats/threemf/threemf.hpp"

#include "formats/scene/scene.hpp"

namespace meshweld::io {
namespace {

bool claims_threemf(const Clues& clues) {
  return clues.bytes.starts_with("PK\3\4") && clues.bytes.find("3D/3dmodel.model") != std::string_view::npos;
}

}  // namespace

const Codec threemf_codec{
    .traits = {.name = "3mf"},
    .round_trips = false,
    .claims_bytes = claims_threemf,
    .read = [](Source& source, Origin& origin) { return read_scene(source, "3mf", origin); },
};

}  // namespace meshweld::io
