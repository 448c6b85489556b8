#pragma once

#include <memory>

namespace meshweld {

/// A borrowed callable.
template <class... Args>
class Callback {
 public:
  template <class F>
  Callback(const F& f)  // NOLINT(google-explicit-constructor)
      : target_(std::addressof(f)),
        call_([](const void* target, Args... args) { (*static_cast<const F*>(target))(args...); }) {}
  void operator()(Args... args) const { call_(target_, args...); }

 private:
  const void* target_;
  void (*call_)(const void*, Args...);
};

}  // namespace meshweld
