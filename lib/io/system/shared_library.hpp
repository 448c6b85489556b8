#pragma once

#include <dlfcn.h>

namespace meshweld {

/// A library that is loaded at run time, keeps its symbols to itself, and stays until the process ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL)) {}

  [[nodiscard]] bool loaded() const { return handle_ != nullptr; }

  /// Null if it has no such symbol.
  [[nodiscard]] void* find(const char* symbol) const { return dlsym(handle_, symbol); }

 private:
  void* handle_;
};

}  // namespace meshweld
