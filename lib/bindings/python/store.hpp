// Who owns a mesh. Python's documents, their meshes, and the NumPy arrays that share a column may end in any order.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "meshweld/document.hpp"
#include "module.hpp"

namespace meshweld::python {

/// A document, and the record of who uses it. All its calls but the constructor need the interpreter's lock.
class Store : public std::enable_shared_from_this<Store> {
 public:
  /// Marks the store as in use while a call runs. Throws if another thread's use rules that out.
  class Use {
   public:
    enum class Kind { shared, exclusive };

    Use(Store& store, Kind kind);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    Store& store_;
  };

  explicit Store(Document document);

  Document& document() { return document_; }
  [[nodiscard]] std::span<Mesh> meshes() const { return meshes_; }

  /// An array in the column's own memory, which stays valid for as long as the array lives.
  Numpy lend(Column& column);

  /// Must precede whatever frees or replaces a column's memory. Arrays keep that memory, and the column gets a copy.
  void end_loan(Column& column);

  /// Must precede whatever rebuilds the meshes.
  void start_revision();
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

 private:
  /// What arrays hold: at first the store, and once the loan has ended, the memory itself.
  struct Loan {
    std::shared_ptr<Store> store;
    Array<std::byte> memory{};
  };

  Document document_;
  std::span<Mesh> meshes_;
  std::map<const std::byte*, std::weak_ptr<Loan>> loan_of_memory_;
  std::uint64_t revision_ = 0;
  std::size_t users_ = 0;
  bool is_exclusive_ = false;
};

/// Python's `Document`.
struct DocumentHandle {
  std::shared_ptr<Store> store;

  /// Runs `work(document)` without the interpreter's lock.
  template <class Work>
  [[nodiscard]] auto use(const Work& work) const {
    const Store::Use use(*store, Store::Use::Kind::exclusive);
    return unlocked([&] { return work(store->document()); });
  }
};

/// Python's `Mesh`: one of a document's, or the only one of a document that nothing else sees.
struct MeshHandle {
  std::shared_ptr<Store> store;
  Mesh* mesh = nullptr;

  /// Needs no lock.
  static MeshHandle owning(Mesh mesh);

  /// Runs `work(mesh)` without the interpreter's lock.
  template <class Work>
  [[nodiscard]] auto read(const Work& work) const {
    const Store::Use use(*store, Store::Use::Kind::shared);
    return unlocked([&] { return work(std::as_const(*mesh)); });
  }
};

/// An owner for a NumPy array, which deletes `owned` when the array ends.
template <class T>
nb::capsule capsule_of(std::unique_ptr<T> owned) {
  nb::capsule capsule(owned.get(), [](void* object) noexcept { delete static_cast<T*>(object); });
  static_cast<void>(owned.release());  // NOLINT(bugprone-unused-return-value)
  return capsule;
}

}  // namespace meshweld::python
