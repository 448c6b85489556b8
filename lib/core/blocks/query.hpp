// Questions about rows go to the blocks that can answer them, and the answers come back. Since a block reads its mail
// in the order of the senders, it sees the questions in input order.
#pragma once

#include <numeric>

#include "base/hash.hpp"
#include "blocks/mail.hpp"
#include "meshweld/view.hpp"

namespace meshweld::blocks {

/// Its three calls are three steps of a job.
class Query {
 public:
  Query(const Blocks& blocks, u64 question_size, u64 answer_size)
      : blocks_(blocks),
        question_size_(question_size),
        answer_size_(answer_size),
        questions_(blocks),
        answers_(blocks),
        row_of_question_(blocks.count()) {}

  /// Asks block `receiver_of(row)` about each of `count` rows, unless that is `no_index`. `write(row, to)` makes the
  /// question.
  template <class ReceiverOf, class Write>
  void ask(u32 block, u64 count, const ReceiverOf& receiver_of, const Write& write) {
    ask_about(
        block, count, [](u32 k) { return k; }, receiver_of, write);
  }

  /// The same for the rising rows `chosen_row(0)` to `chosen_row(count - 1)`.
  template <class ChosenRow, class ReceiverOf, class Write>
  void ask_about(u32 block, u64 count, const ChosenRow& chosen_row, const ReceiverOf& receiver_of, const Write& write) {
    struct Question {
      u32 row;
      u32 receiver;
    };
    Array<Question> asked(count);
    Array<u64> firsts(blocks_.count() + 1, 0);
    u64 asked_count = 0;
    for (u32 k = 0; k < count; ++k) {
      const u32 row = chosen_row(k);
      const u32 receiver = receiver_of(row);
      if (receiver == no_index) continue;
      asked[asked_count++] = {row, receiver};
      ++firsts[receiver + 1];
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());

    // A counting sort by receiver.
    Array<u64> next = firsts;
    Array<u32> rows(asked_count);
    RawBytes bytes(asked_count * question_size_);
    std::byte* const questions = bytes.data();
    const u64 size = question_size_;
    for (const auto [row, receiver] : std::span(asked).first(asked_count)) {
      const u64 place = next[receiver]++;
      rows[place] = row;
      write(row, questions + place * size);
    }
    for (u64& first : firsts) first *= size;
    row_of_question_[block] = blocks_.keep(std::move(rows));
    questions_.post(block, 0, std::move(firsts), std::move(bytes));
  }

  /// Collective. `reply(block, inbox, answers)` answers each question in an inbox of about `most_bytes` at most.
  void answer(u64 most_bytes, Callback<u32, const Inbox&, std::byte*> reply);

  /// Calls `use(row, answer)` for each row that a block has asked about.
  template <class Use>
  void for_each_answer(u32 block, const Use& use) {
    const Loaded<u32> rows = row_of_question_[block].take();
    answers_.read(block, unlimited, [&](const Inbox& inbox) {
      const std::byte* answer = inbox.bytes.data();
      const u64 size = answer_size_;
      for (const u32 row : rows) {
        use(row, answer);
        answer += size;
      }
    });
  }

 private:
  const Blocks& blocks_;
  u64 question_size_;
  u64 answer_size_;
  Mail questions_;
  Mail answers_;
  PerBlock<u32> row_of_question_;
};

/// The block that is in charge of a hash. It goes by other bits than the engines' tables and a `CellFilter` do.
inline u32 block_of_hash(u64 hash, const Blocks& blocks) {
  return static_cast<u32>(u64{Hasher().add(hash).finish()} * blocks.count() >> 32);
}

/// For questions that end in the asker's own number for the row, of 32 bits: each row's number among all blocks.
Array<u64> numbers_of_questions(const Inbox& inbox, u64 question_size, const Starts& starts);

/// Asks the owner of each of the `numbers` that another block holds. The question is the owner's own number for it.
void ask_owners(Query& query, u32 block, std::span<const u64> numbers, const Starts& starts);

/// Collective. For each block, the rows of a table that its `numbers` name. For `no_row`, each byte is `blank`.
PerBlock<std::byte> look_up_rows(const Blocks& blocks, const RowTable& table, const PerBlock<u64>& numbers,
                                 std::byte blank = {});

/// The same for a table of numbers, in which `no_row` stays what it is.
PerBlock<u64> look_up_numbers(const Blocks& blocks, const PerBlock<u64>& table, const Starts& starts,
                              const PerBlock<u64>& numbers);

/// Collective. The other way round: a table in which the row that each of the `numbers` names has that one's value, and
/// all others have `no_row`. A row that is named twice gets either.
PerBlock<u64> scatter_numbers(const Blocks& blocks, const Starts& starts, const PerBlock<u64>& numbers,
                              const PerBlock<u64>& values);

}  // namespace meshweld::blocks
