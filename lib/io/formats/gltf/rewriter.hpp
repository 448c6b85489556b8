#pragma once

#include <map>
#include <set>
#include <vector>

#include "formats/gltf/pack.hpp"

namespace meshweld::io {

/// Replaces the data of accessors. Extensions that we do not know may name accessors and buffer views by number, so no
/// entry ever changes its number: new data takes over the entries that the old data leaves free.
class AccessorRewriter {
 public:
  /// It keeps the accessors of animations, skins and instances.
  explicit AccessorRewriter(GltfDocument& document);

  /// Keeps those that a part of the tree names, such as a primitive that stays as it is.
  void keep_accessors_in(const Json& tree);

  /// `users` are the places in the tree that are to name the new data. All hold the number of the old, or null, and
  /// have to stay where they are until `commit`. Others that shared the accessor go on sharing it if their data is the
  /// same.
  void replace(std::vector<Json*> users, PackedAccessor packed);

  void commit();

 private:
  struct Replacement {
    std::optional<u64> old_accessor;
    PackedAccessor packed;
    std::vector<Json*> users;
    u64 buffer = 0;
    u64 accessor = 0;
  };

  void choose_buffers();
  void number_accessors();
  [[nodiscard]] std::set<u64> used_views() const;
  void drop_bytes_of(const std::set<u64>& free_views);
  void compact_buffer(std::size_t buffer, const std::set<std::pair<u64, u64>>& live_views);
  void write_views(std::set<u64> free_views);
  void set_view(u64 number, Json view);

  GltfDocument& document_;
  std::set<u64> kept_accessors_;
  std::vector<Replacement> replacements_;
  /// By the old accessor and a hash of the new data.
  std::multimap<std::pair<u64, u64>, std::size_t> replacements_of_accessor_;
};

}  // namespace meshweld::io
