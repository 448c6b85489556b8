#pragma once

#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "formats/threemf/libzip.hpp"
#include "platform/portable.hpp"

namespace meshweld::io::threemf {

/// How much is read from libzip at a time.
inline constexpr u64 zip_piece_size = u64{1} << 20;

/// Where libzip 1.7 appends to an archive, it frees the buffer even if that was only lent. So it gets one to own.
inline zip_source_t* copy_for_libzip(std::string_view bytes) {
  void* copy = std::malloc(bytes.size());
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, bytes.data(), bytes.size());
  zip_source_t* source = libzip().zip_source_buffer_create(copy, bytes.size(), 1, nullptr);
  if (source == nullptr) std::free(copy);
  return source;
}

/// An archive in memory. Changes go to a buffer of libzip's own.
struct MemoryArchive {
  std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> bytes{nullptr, libzip().zip_source_free};
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive{nullptr, libzip().zip_discard};
  std::string error;  ///< Why there is no archive.

  MemoryArchive(std::string_view original, int flags) {
    const bool is_edited = (flags & ZIP_RDONLY) == 0 && !original.empty();
    bytes.reset(is_edited ? copy_for_libzip(original)
                          : libzip().zip_source_buffer_create(original.data(), original.size(), 0, nullptr));
    if (!bytes) throw std::bad_alloc();
    zip_error_t cause;
    libzip().zip_error_init(&cause);
    archive.reset(libzip().zip_open_from_source(bytes.get(), flags, &cause));
    if (archive) {
      libzip().zip_source_keep(bytes.get());  // The archive has taken over one reference.
    } else {
      error = libzip().zip_error_strerror(&cause);
    }
    libzip().zip_error_fini(&cause);
  }
};

}  // namespace meshweld::io::threemf
