#include "formats/off/off.hpp"

#include "formats/scene/scene.hpp"

namespace meshweld::io {
namespace {

bool claims_off(const Clues& clues) {
  std::string_view opening = clues.opening();
  return is_one_of(take_word(opening), {"off", "coff", "noff", "cnoff"});
}

}  // namespace

const Codec off_codec{
    .traits = {.name = "off"},
    .round_trips = false,
    .claims_bytes = claims_off,
    .read = [](Source& source, Origin& origin) { return read_scene(source, "off", origin); },
};

}  // namespace meshweld::io
