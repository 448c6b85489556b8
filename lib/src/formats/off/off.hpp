#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec off_codec;

}  // namespace meshweld::io
