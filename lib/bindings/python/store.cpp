#include "store.hpp"

namespace meshweld::python {

Store::Use::Use(Store& store, Kind kind) : store_(store) {
  if (store.users_ != 0 && (store.is_exclusive_ || kind == Kind::exclusive))
    throw Error(ErrorCode::invalid_argument, "another thread is using this mesh or its document");
  store.is_exclusive_ = kind == Kind::exclusive;
  ++store.users_;
}

Store::Use::~Use() { --store_.users_; }

Store::Store(Document document) : document_(std::move(document)), meshes_(document_.meshes()) {}

Numpy Store::lend(Column& column) {
  std::weak_ptr<Loan>& entry = loan_of_memory_[column.data.data()];
  std::shared_ptr<Loan> loan = entry.lock();
  if (!loan) {
    loan = std::make_shared<Loan>(Loan{shared_from_this()});
    entry = loan;
  }
  const nb::capsule owner = capsule_of(std::make_unique<std::shared_ptr<Loan>>(loan));
  return {column.data.data(), {column.rows(), column.components}, owner, {}, dtype_of(column.type)};
}

void Store::end_loan(Column& column) {
  const auto entry = loan_of_memory_.find(column.data.data());
  if (entry == loan_of_memory_.end()) return;
  if (const std::shared_ptr<Loan> loan = entry->second.lock()) {
    loan->memory = column.data;
    loan->memory.swap(column.data);
    loan->store.reset();
  }
  loan_of_memory_.erase(entry);
}

void Store::start_revision() {
  ++revision_;
  for (Mesh& mesh : meshes_) {
    end_loan(mesh.positions);
    for (Column& column : mesh.attributes) end_loan(column);
  }
}

MeshHandle MeshHandle::owning(Mesh mesh) {
  const auto store = std::make_shared<Store>(Document(std::move(mesh)));
  return {store, &store->meshes().front()};
}

}  // namespace meshweld::python
