#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec threemf_codec;

}  // namespace meshweld::io
