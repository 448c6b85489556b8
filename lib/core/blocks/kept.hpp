// Arrays that are put aside between the steps of a job: in memory, or under a memory limit, on the disk.
#pragma once

#include <cstring>
#include <memory>
#include <span>

#include "blocks/team.hpp"

namespace meshweld::blocks {

/// Bytes in a store. Their room is free again when this goes.
class Extent {
 public:
  Extent() = default;
  Extent(const Extent&) = delete;
  Extent& operator=(const Extent&) = delete;
  virtual ~Extent() = default;

  virtual void read(u64 offset, std::span<std::byte> to) const = 0;
};

/// Any thread may use it, and it has to outlive its extents.
class Store {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  virtual std::shared_ptr<const Extent> put(ByteSpan bytes) = 0;
};

/// Items that are in memory for as long as this lives.
template <class T>
struct Loaded : std::span<const T> {
  Loaded() = default;
  Loaded(std::span<const T> items, std::shared_ptr<const void> items_owner)
      : std::span<const T>(items), owner(std::move(items_owner)) {}
  explicit Loaded(Array<T> items) {
    auto shared = std::make_shared<const Array<T>>(std::move(items));
    *this = Loaded(*shared, shared);
  }

  std::shared_ptr<const void> owner;
};

/// An array that no longer changes. Copies share it.
template <class T>
class Kept {
 public:
  Kept() = default;

  /// With no store, it stays in memory.
  Kept(Store* store, Array<T> items) : size_(items.size()) {
    if (items.empty()) return;
    if (store != nullptr) {
      extent_ = store->put(std::as_bytes(std::span(items)));
    } else {
      const auto shared = std::make_shared<Array<T>>(std::move(items));
      in_memory_ = {*shared, shared};
      movable_ = shared.get();
    }
  }

  /// Items that a store of the caller's own holds, or makes when they are read.
  Kept(std::shared_ptr<const Extent> extent, u64 size) : size_(size), extent_(std::move(extent)) {}

  /// The caller's memory, which has to outlive it.
  static Kept borrowed(std::span<const T> items) {
    Kept kept;
    kept.size_ = items.size();
    kept.in_memory_ = {items, nullptr};
    return kept;
  }

  [[nodiscard]] u64 size() const { return size_; }

  void read(u64 first, std::span<T> to) const {
    if (to.empty()) return;
    if (extent_) return extent_->read(first * sizeof(T), std::as_writable_bytes(to));
    std::memcpy(to.data(), in_memory_.data() + first, to.size_bytes());
  }

  [[nodiscard]] Array<T> copy() const {
    Array<T> items(size_);
    read(0, items);
    return items;
  }

  [[nodiscard]] Loaded<T> load() const { return extent_ ? Loaded<T>(copy()) : in_memory_; }

  /// Loads it for the last time.
  Loaded<T> take() { return std::exchange(*this, Kept()).load(); }

  /// The same as an array of the caller's own, which is a copy only if others share it.
  Array<T> release() {
    const Kept last = std::exchange(*this, Kept());
    const bool is_only_user = last.movable_ != nullptr && last.in_memory_.owner.use_count() == 1;
    return is_only_user ? std::move(*last.movable_) : last.copy();
  }

  /// The same bytes as items of another type, for which they have to be aligned.
  template <class Other>
  [[nodiscard]] Kept<Other> as() const {
    Kept<Other> other;
    other.size_ = size_ * sizeof(T) / sizeof(Other);
    other.extent_ = extent_;
    if (!extent_)
      other.in_memory_ = {{reinterpret_cast<const Other*>(in_memory_.data()), other.size_}, in_memory_.owner};
    return other;
  }

 private:
  template <class>
  friend class Kept;

  u64 size_ = 0;
  Loaded<T> in_memory_;
  Array<T>* movable_ = nullptr;  ///< What `in_memory_` lies in, if that is an array of these items.
  std::shared_ptr<const Extent> extent_;
};

/// An array for each block of the team. Those of other ranks' blocks are empty.
template <class T>
using PerBlock = std::vector<Kept<T>>;

}  // namespace meshweld::blocks
