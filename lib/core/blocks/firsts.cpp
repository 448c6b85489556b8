// The exact weld, partitioned by hash.
//
// 1. Each block merges its own duplicates, so that no key swamps the block that it goes to.
// 2. Those that are left, and on the frontier, go to the block that is in charge of their hash.
// 3. That block has all of a key in input order, so its weld finds the first.
#include "base/message.hpp"
#include "blocks/frontier.hpp"
#include "blocks/leaders.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld::blocks {
namespace {

bool is_loose(const Attribute& attribute) {
  return attribute.match == Match::distance || attribute.match == Match::angle;
}

class FirstSearch {
 public:
  FirstSearch(const Blocks& blocks, const VertexTable& table, const Execution& execution)
      : blocks_(blocks),
        table_(table),
        options_{.execution = execution},
        key_size_(key_size_of(table.layout)),
        frontier_(blocks, table, 0),
        query_(blocks, key_size_ + sizeof(u32), sizeof(u64)),
        candidate_of_row_(blocks.count()),
        row_of_candidate_(blocks.count()),
        survivors_(blocks.count()) {}

  PerBlock<u64> run() {
    blocks_.for_each([&](u32 block) { drop_own_duplicates(block); });
    if (!frontier_.is_everywhere()) {
      frontier_.exchange();
      blocks_.for_each([&](u32 block) { ask(block, table_.rows[block].load(), row_of_candidate_[block].load()); });
    }
    query_.answer(blocks_.resources().largest_mail,
                  [&](u32 block, const Inbox& inbox, std::byte* answers) { reply(block, inbox, answers); });
    return blocks_.keep_each([&](u32 block) { return firsts_of(block); });
  }

 private:
  struct Survivors {
    Kept<std::byte> questions;
    Kept<u64> numbers;
  };

  static u64 key_size_of(const VertexLayout& layout) {
    u64 size = layout.position_size();
    for (const auto& [offset, attribute] : layout.fields) size = std::max(size, offset + attribute.values.row_size());
    return size;
  }

  [[nodiscard]] bool has_loose_attributes() const {
    return std::ranges::any_of(table_.layout.fields, is_loose, &VertexLayout::Field::attribute);
  }

  /// So few cost less to send than to keep track of. Even if all blocks' had one key, they would fill only a few
  /// blocks.
  [[nodiscard]] bool has_few_duplicates(const LocalWeld& weld) const {
    constexpr u64 blocks_that_one_key_may_fill = 4;
    constexpr u64 least_rows_for_each_duplicate = 16;
    const u64 rows_for_each = std::max(least_rows_for_each_duplicate, blocks_.count() / blocks_that_one_key_may_fill);
    return (weld.remap.size() - weld.sources.size()) * rows_for_each < weld.remap.size();
  }

  void drop_own_duplicates(u32 block) {
    const Loaded<std::byte> rows = table_.rows[block].load();
    Vertices vertices = table_.layout.vertices_in(rows, table_.row_size);
    for (Attribute& attribute : vertices.attributes) {
      if (is_loose(attribute)) attribute = {attribute.values};
    }
    LocalWeld weld(vertices, options_);
    if (frontier_.is_everywhere() && has_few_duplicates(weld)) {
      std::iota(weld.remap.begin(), weld.remap.end(), 0U);
      return ask(block, rows, weld.remap);
    }
    const std::span<const u32> candidates = weld.sources;
    if (frontier_.is_everywhere()) {
      ask(block, rows, candidates);
    } else {
      frontier_.add(block, vertices.positions, candidates);
    }
    candidate_of_row_[block] = blocks_.keep(std::move(weld.remap));
    row_of_candidate_[block] = blocks_.keep(std::move(weld.sources));
  }

  void ask(u32 block, ByteSpan rows, std::span<const u32> candidates) {
    const Vertices vertices = table_.layout.vertices_in(rows, table_.row_size);
    const bool asks_all = frontier_.is_everywhere();
    const Array<u32> on_frontier = asks_all ? Array<u32>() : frontier_.find(block, vertices.positions, candidates);
    std::vector<Stream> exact;
    for (const Attribute& attribute : vertices.attributes) {
      if (attribute.match == Match::exact) exact.push_back(stream_of(attribute.values));
    }
    // Candidates that are near in their attributes have yet to merge, even inside the block.
    const bool keeps_rest_here = !asks_all && has_loose_attributes();
    const bool asks_only_frontier = !asks_all && !keeps_rest_here;
    const u64 count = asks_only_frontier ? on_frontier.size() : candidates.size();
    const auto chosen = [&](u32 k) { return asks_only_frontier ? on_frontier[k] : k; };

    with_points(vertices.positions, [&]<class T>(const Points<T> points) {
      const Key<T> key{points, {exact.data(), static_cast<u32>(exact.size())}};
      const auto receiver_of = [&](u32 candidate) {
        if (keeps_rest_here && !std::ranges::binary_search(on_frontier, candidate)) return block;
        const u32 row = candidates[candidate];
        return block_of_hash(key.hasher(row, key.position(row)).wide(), blocks_);
      };
      with_known_size(key_size_, [&](auto size) {
        query_.ask_about(block, count, chosen, receiver_of, [&](u32 candidate, std::byte* to) {
          const u32 row = candidates[candidate];
          std::memcpy(to, points.address(row), size);
          store(to + size, row);
        });
      });
    });
  }

  /// Mail that comes in batches is welded behind the survivors of the batches before.
  void reply(u32 block, const Inbox& inbox, std::byte* answers) {
    const u64 question_size = key_size_ + sizeof(u32);
    Array<u64> numbers = numbers_of_questions(inbox, question_size, table_.starts);
    Survivors& earlier = survivors_[block];
    const u64 first_asked = earlier.numbers.size();
    RawBytes joined = earlier.questions.release();
    if (first_asked != 0) {
      joined.insert(joined.end(), inbox.bytes.begin(), inbox.bytes.end());
      const Loaded<u64> earlier_numbers = earlier.numbers.take();
      numbers.insert(numbers.begin(), earlier_numbers.begin(), earlier_numbers.end());
    }
    const ByteSpan questions = first_asked != 0 ? joined : inbox.bytes;

    const LocalWeld weld(table_.layout.vertices_in(questions, question_size), options_);
    Array<u64> firsts(weld.sources.size());
    parallel_for(firsts.size(), [&](u64 k) { firsts[k] = numbers[weld.sources[k]]; });
    parallel_for(numbers.size() - first_asked,
                 [=, keys = weld.remap.data() + first_asked, first_of_key = firsts.data()](u64 k) {
                   store(answers + k * sizeof(u64), first_of_key[keys[k]]);
                 });
    if (inbox.is_whole) return;

    // Hashes spread keys evenly, but values that may differ are no part of the hash.
    if (has_loose_attributes() && weld.sources.size() * question_size > blocks_.resources().largest_mail) {
      fail(ErrorCode::too_large,
           "so many different vertices share one position that `memory_limit` leaves no room to compare their "
           "attributes within a tolerance");
    }
    earlier.questions = blocks_.keep(pick_rows(questions, question_size, weld.sources));
    earlier.numbers = blocks_.keep(std::move(firsts));
  }

  Array<u64> firsts_of(u32 block) {
    const Loaded<u32> rows = row_of_candidate_[block].take();
    Array<u64> first_of_row(table_.starts.count(block));
    u64* const firsts = first_of_row.data();
    const bool has_asked_about_all = rows.empty();
    if (has_asked_about_all) {
      query_.for_each_answer(block, [=](u32 row, const std::byte* first) { firsts[row] = load<u64>(first); });
      return first_of_row;
    }

    // Candidates get their firsts, and then the other rows copy their candidates'.
    parallel_for(rows.size(),
                 [=, rows = rows.data(), start = table_.starts[block]](u64 k) { firsts[rows[k]] = start + rows[k]; });
    query_.for_each_answer(block, [&](u32 k, const std::byte* first) { firsts[rows[k]] = load<u64>(first); });
    const Loaded<u32> candidates = candidate_of_row_[block].take();
    parallel_for(candidates.size(), [=, rows = rows.data(), candidates = candidates.data()](u64 row) {
      const u32 candidates_row = rows[candidates[row]];
      if (candidates_row != row) firsts[row] = firsts[candidates_row];
    });
    return first_of_row;
  }

  const Blocks& blocks_;
  const VertexTable& table_;
  WeldOptions options_;
  u64 key_size_;
  Frontier frontier_;
  Query query_;
  PerBlock<u32> candidate_of_row_;  ///< A candidate is the first of its key in its block. Empty if every row is one.
  PerBlock<u32> row_of_candidate_;
  std::vector<Survivors> survivors_;
};

}  // namespace

PerBlock<u64> find_firsts(const Blocks& blocks, const VertexTable& table, const Execution& execution) {
  return FirstSearch(blocks, table, execution).run();
}

}  // namespace meshweld::blocks
