// libzip brings a cryptography library along, and loading the two takes about as long as a whole weld of a small file.
// So it is loaded when an archive is first needed.
#pragma once

#include <zip.h>

#include <string>

#include "system/shared_library.hpp"

namespace meshweld::io::threemf {

/// The functions of libzip that we call.
class Libzip {
  template <class Function>
  Function bind(const char* symbol) {
    void* address = library_.loaded() ? library_.find(symbol) : nullptr;
    if (address == nullptr) problem_ = "3MF needs the library " MESHWELD_ZIP_NAME ", version 1.7 or later";
    return reinterpret_cast<Function>(address);
  }

  SharedLibrary library_{MESHWELD_ZIP_NAME};
  std::string problem_;

 public:
  /// Why the functions cannot be called, or nothing.
  [[nodiscard]] const std::string& problem() const { return problem_; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define MESHWELD_ZIP_FUNCTION(name) decltype(&::name) name = bind<decltype(&::name)>(#name)
  MESHWELD_ZIP_FUNCTION(zip_close);
  MESHWELD_ZIP_FUNCTION(zip_delete);
  MESHWELD_ZIP_FUNCTION(zip_discard);
  MESHWELD_ZIP_FUNCTION(zip_error_fini);
  MESHWELD_ZIP_FUNCTION(zip_error_init);
  MESHWELD_ZIP_FUNCTION(zip_error_strerror);
  MESHWELD_ZIP_FUNCTION(zip_fclose);
  MESHWELD_ZIP_FUNCTION(zip_file_add);
  MESHWELD_ZIP_FUNCTION(zip_file_set_dostime);
  MESHWELD_ZIP_FUNCTION(zip_file_strerror);
  MESHWELD_ZIP_FUNCTION(zip_fopen_index);
  MESHWELD_ZIP_FUNCTION(zip_fread);
  MESHWELD_ZIP_FUNCTION(zip_get_name);
  MESHWELD_ZIP_FUNCTION(zip_get_num_entries);
  MESHWELD_ZIP_FUNCTION(zip_open_from_source);
  MESHWELD_ZIP_FUNCTION(zip_register_cancel_callback_with_state);
  MESHWELD_ZIP_FUNCTION(zip_register_progress_callback_with_state);
  MESHWELD_ZIP_FUNCTION(zip_set_file_compression);
  MESHWELD_ZIP_FUNCTION(zip_source_buffer_create);
  MESHWELD_ZIP_FUNCTION(zip_source_error);
  MESHWELD_ZIP_FUNCTION(zip_source_free);
  MESHWELD_ZIP_FUNCTION(zip_source_keep);
  MESHWELD_ZIP_FUNCTION(zip_source_open);
  MESHWELD_ZIP_FUNCTION(zip_source_read);
  MESHWELD_ZIP_FUNCTION(zip_stat_index);
  MESHWELD_ZIP_FUNCTION(zip_strerror);
#undef MESHWELD_ZIP_FUNCTION
};

inline const Libzip& libzip() {
  static const Libzip functions;
  return functions;
}

}  // namespace meshweld::io::threemf
