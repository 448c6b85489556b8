#include "system/digest.hpp"

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1  // GCC cannot follow them at -Og.
#include <xxhash.h>

namespace meshweld {

std::string Digest::text() const {
  std::string digits;
  for (const u64 half : {high, low}) {
    for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[half >> shift & 15];
  }
  return digits;
}

Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

DigestStream::DigestStream() : state_(std::make_shared<XXH3_state_t>()) {
  XXH3_128bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void DigestStream::add(std::string_view bytes) {
  XXH3_128bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

Digest DigestStream::finish() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(static_cast<const XXH3_state_t*>(state_.get()));
  return {hash.high64, hash.low64};
}

}  // namespace meshweld
