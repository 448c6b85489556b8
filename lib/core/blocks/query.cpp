#include "blocks/query.hpp"

#include "weld/copy_rows.hpp"

namespace meshweld::blocks {
namespace {

std::span<const u32> asked_rows(const Inbox& inbox) {
  return {reinterpret_cast<const u32*>(inbox.bytes.data()), inbox.bytes.size() / sizeof(u32)};
}

}  // namespace

void Query::answer(u64 most_bytes, Callback<u32, const Inbox&, std::byte*> reply) {
  questions_.deliver();
  blocks_.for_each([&](u32 block) {
    questions_.read(block, most_bytes, [&](const Inbox& inbox) {
      if (inbox.bytes.empty()) return;
      Array<u64> offsets;
      for (const u64 offset : inbox.offsets) offsets.push_back(offset / question_size_ * answer_size_);
      RawBytes answers(offsets.back());
      reply(block, inbox, answers.data());
      answers_.post(block, inbox.first_sender, std::move(offsets), std::move(answers));
    });
  });
  questions_ = Mail(blocks_);
  answers_.deliver();
}

Array<u64> numbers_of_questions(const Inbox& inbox, u64 question_size, const Starts& starts) {
  Array<u64> numbers(inbox.bytes.size() / question_size);
  u64* next = numbers.data();
  for (u32 k = 0; k + 1 < inbox.offsets.size(); ++k) {
    const u64 start = starts[inbox.first_sender + k];
    for (u64 end = inbox.offsets[k] + question_size; end <= inbox.offsets[k + 1]; end += question_size)
      *next++ = start + load<u32>(&inbox.bytes[end - sizeof(u32)]);
  }
  return numbers;
}

void ask_owners(Query& query, u32 block, std::span<const u64> numbers, const Starts& starts) {
  const auto owner_of = [&, first = starts[block], count = starts.count(block)](u32 row) {
    const u64 number = numbers[row];
    return number - first < count || number == no_row ? no_index : starts.block_of(number);
  };
  const auto write = [&](u32 row, std::byte* to) {
    store(to, static_cast<u32>(numbers[row] - starts[starts.block_of(numbers[row])]));
  };
  query.ask(block, numbers.size(), owner_of, write);
}

PerBlock<std::byte> look_up_rows(const Blocks& blocks, const RowTable& table, const PerBlock<u64>& numbers,
                                 std::byte blank) {
  Query query(blocks, sizeof(u32), table.row_size);
  blocks.for_each([&](u32 block) { ask_owners(query, block, numbers[block].load(), table.starts); });

  const u64 most_questions = blocks.resources().largest_mail / (sizeof(u32) + table.row_size);
  query.answer(most_questions * sizeof(u32), [&](u32 block, const Inbox& inbox, std::byte* answers) {
    const Loaded<std::byte> rows = table.rows[block].load();
    const View all{rows.data(), table.starts.count(block), Scalar::uint8, static_cast<u32>(table.row_size)};
    copy_rows(all, asked_rows(inbox), answers, table.row_size);
  });

  return blocks.keep_each([&](u32 block) {
    const Loaded<u64> wanted = numbers[block].load();
    const Loaded<std::byte> own = table.rows[block].load();
    RawBytes found(wanted.size() * table.row_size);
    with_known_size(table.row_size, [&](auto size) {
      parallel_for(wanted.size(), [=, wanted = wanted.data(), own = own.data(), found = found.data(),
                                   first = table.starts[block], count = table.starts.count(block)](u64 k) {
        if (wanted[k] - first < count) std::memcpy(found + k * size, own + (wanted[k] - first) * size, size);
        if (wanted[k] == no_row) std::memset(found + k * size, std::to_integer<int>(blank), size);
      });
      query.for_each_answer(block, [&](u32 k, const std::byte* row) { std::memcpy(&found[k * size], row, size); });
    });
    return found;
  });
}

PerBlock<u64> look_up_numbers(const Blocks& blocks, const PerBlock<u64>& table, const Starts& starts,
                              const PerBlock<u64>& numbers) {
  return arrays_as<u64>(
      look_up_rows(blocks, {arrays_as<std::byte>(table), starts, sizeof(u64)}, numbers, ~std::byte{0}));
}

PerBlock<u64> scatter_numbers(const Blocks& blocks, const Starts& starts, const PerBlock<u64>& numbers,
                              const PerBlock<u64>& values) {
  constexpr u64 question_size = sizeof(u64) + sizeof(u32);
  Query query(blocks, question_size, 0);
  PerBlock<u64> table = blocks.keep_each([&](u32 block) {
    const Loaded<u64> rows = numbers[block].load();
    const Loaded<u64> own_values = values[block].load();
    Array<u64> own(starts.count(block), no_row);
    const auto set_or_find_owner = [&](u32 k) {
      if (rows[k] - starts[block] >= own.size()) return starts.block_of(rows[k]);
      own[rows[k] - starts[block]] = own_values[k];
      return no_index;
    };
    query.ask(block, rows.size(), set_or_find_owner, [&](u32 k, std::byte* to) {
      store(to, own_values[k]);
      store(to + sizeof(u64), static_cast<u32>(rows[k] - starts[starts.block_of(rows[k])]));
    });
    return own;
  });
  query.answer(blocks.resources().largest_mail, [&](u32 block, const Inbox& inbox, std::byte* /*answers*/) {
    Array<u64> own = table[block].copy();
    for (u64 at = 0; at < inbox.bytes.size(); at += question_size)
      own[load<u32>(&inbox.bytes[at + sizeof(u64)])] = load<u64>(&inbox.bytes[at]);
    table[block] = blocks.keep(std::move(own));
  });
  return table;
}

}  // namespace meshweld::blocks
