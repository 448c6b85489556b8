// 3MF, the 3D Manufacturing Format.
#pragma once

#include <memory>

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec threemf_codec;

namespace threemf {

std::unique_ptr<Contents> open_package(std::shared_ptr<Input> input);
void write_new_file(Mesh& mesh, Target& target);

}  // namespace threemf
}  // namespace meshweld::io
