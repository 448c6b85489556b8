#pragma once

#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "formats/threemf/libzip.hpp"
#include "platform/portable.hpp"

namespace meshweld::io::threemf {

/// How much is read from libzip at a time.
inline constexpr u64 zip_piece_size = u64{1} << 20;

/// An archive in memory. Changes go to a buffer of libzip's own.
struct MemoryArchive {
  std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> bytes{nullptr, libzip().zip_source_free};
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive{nullptr, libzip().zip_discard};
  std::string error;  ///< Why there is no archive.

  MemoryArchive(std::string_view original, int flags) {
    bytes.reset(libzip().zip_source_buffer_create(original.data(), original.size(), 0, nullptr));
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
