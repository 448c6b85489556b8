// A row is a line, so counting lines tells each chunk where its rows go. The format also allows rows to flow over
// lines; such a file fails that way, and is then read again as one stream of words.
#include <charconv>
#include <limits>
#include <numeric>

#include "base/print.hpp"
#include "formats/ply/body.hpp"
#include "formats/text/batches.hpp"
#include "formats/text/scanner.hpp"

namespace meshweld::io {
namespace {

struct List {
  Array<std::byte> items;
  RowSizes sizes;
};

/// The lists of a chunk, by table and field. Scalars go straight to their columns.
using Lists = std::vector<std::vector<List>>;

class RowParser {
 public:
  RowParser(const Source& source, Range range, bool flowing) : in_(source, range), flowing_(flowing) {}

  bool any_left() { return in_.skip_space(); }

  void parse(PlyTable& table, u64 row, std::vector<List>& lists) {
    for (std::size_t f = 0; f < table.fields.size(); ++f) {
      const PlyField& field = table.fields[f];
      Column& column = table.columns[field.column];
      with_type(column.type, [&]<class T>(T /*zero*/) {
        const auto next = [&](std::byte* to) {
          const T value = number<T>(table, field);
          if (field.is_bad_index(static_cast<double>(value)))
            in_.fail(bad_index_text(table, row, field, static_cast<double>(value)));
          std::memcpy(to, &value, sizeof value);
        };
        if (!field.property->list) {
          next(&column.data[(row * column.components + field.component) * sizeof(T)]);
          return;
        }
        const auto count = number<u32>(table, field);
        Array<std::byte>& items = lists[f].items;
        for (u32 k = 0; k < count; ++k) {
          items.resize(items.size() + sizeof(T));
          next(&items[items.size() - sizeof(T)]);
        }
        lists[f].sizes.add(count);
      });
    }
    if (!flowing_ && in_.more())
      in_.fail(message("this row of {} has more numbers than the header declares", quote(table.element->name)));
  }

 private:
  template <class T>
  T number(const PlyTable& table, const PlyField& field) {
    if (!(flowing_ ? in_.skip_space() : in_.more())) {
      in_.fail(message("this row of {} ends before {} does; the file may be truncated", quote(table.element->name),
                       quote(field.property->name)));
    }
    const std::string_view word = sizeof(T) == 8 && std::is_integral_v<T> ? in_.peek_word() : std::string_view();
    if constexpr (sizeof(T) == 8 && std::is_integral_v<T>) {
      T exact = 0;  // A double cannot hold every 64-bit integer.
      const auto [end, error] = std::from_chars(word.begin(), word.end(), exact);
      if (error == std::errc() && end == word.end()) {
        in_.word();
        return exact;
      }
    }
    const double value = in_.number();
    constexpr auto lowest = static_cast<double>(std::numeric_limits<T>::lowest());
    constexpr auto highest = static_cast<double>(std::numeric_limits<T>::max());
    if constexpr (std::is_integral_v<T>) {
      if (value >= lowest && value < highest + 1 && value == std::floor(value)) return static_cast<T>(value);
    } else {
      // The shortest text of the largest float is a little larger than it.
      if (!is_finite(value)) return static_cast<T>(value);
      if (sizeof(T) == 8 || std::abs(value) < highest * (1 + 1e-6))
        return static_cast<T>(std::clamp(value, lowest, highest));
    }
    if (field.vertices) in_.fail(message("{} does not fit an index or a count", to_text(value)));
    in_.fail(message("{} does not fit the type of {}", to_text(value), quote(field.property->name)));
  }

  Scanner in_;
  bool flowing_;
};

class BodyReader {
 public:
  BodyReader(const Source& source, Range bytes, std::vector<PlyTable>& tables)
      : source_(source), bytes_(bytes), tables_(tables) {
    for (PlyTable& table : tables) starts_.push_back(starts_.back() + (table.fields.empty() ? 0 : table.rows.size()));
  }

  /// Returns the number of lines.
  u64 read(bool flowing) {
    reset();
    u64 lines = 0;
    std::vector<Lists> chunks;
    const MayCut nowhere = [](std::string_view /*text*/, u64 /*offset*/) { return false; };
    for (ChunkBatches batches(source_, bytes_, flowing ? nowhere : cuts_anywhere); batches.next();) {
      const std::vector<Range>& ranges = batches.chunks();
      chunks.resize(ranges.size());
      std::vector<u64> firsts(ranges.size() + 1, lines);
      parallel_tasks(ranges.size(),
                     [&](u64 k) { firsts[k + 1] = flowing ? starts_.back() : count_lines(source_, ranges[k]); });
      std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
      parallel_tasks(ranges.size(), [&](u64 k) {
        parse_chunk(ranges[k], {firsts[k], firsts[k + 1]}, flowing, chunks[k]);
      });
      lines = firsts.back();
      append_lists(batches, chunks);
    }
    return lines;
  }

 private:
  void reset() {
    for (PlyTable& table : tables_) {
      table.corners.clear();
      for (PlyField& field : table.fields) {
        Column& column = table.columns[field.column];
        column.data.resize(field.property->list ? 0 : table.rows.size() * column.view().row_size());
        field.sizes.clear();
      }
    }
  }

  void parse_chunk(Range range, Range lines, bool flowing, Lists& lists) {
    RowParser parser(source_, range, flowing);
    lists.resize(tables_.size());
    for (std::size_t t = 0; t < tables_.size(); ++t) {
      lists[t].resize(tables_[t].fields.size());
      for (List& list : lists[t]) {
        list.items.clear();
        list.sizes.clear();
      }
      for (u64 line = std::max(lines.begin, starts_[t]); line < std::min(lines.end, starts_[t + 1]); ++line) {
        if (!flowing) parser.any_left();
        parser.parse(tables_[t], line - starts_[t], lists[t]);
      }
    }
    if (flowing && parser.any_left()) source_.fail("there are more numbers than the header declares");
  }

  void append_lists(const ChunkBatches& batches, std::span<Lists> chunks) {
    for (std::size_t t = 0; t < tables_.size(); ++t) {
      PlyTable& table = tables_[t];
      for (std::size_t f = 0; f < table.fields.size(); ++f) {
        PlyField& field = table.fields[f];
        if (!field.property->list) continue;
        for (const Lists& lists : chunks) field.sizes.add(lists[t][f].sizes);
        const auto items_of = [=](const Lists& lists) { return std::span(lists[t][f].items); };
        if (table.goes_to_corners(field)) {
          batches.append(table.corners, chunks, items_of);
        } else {
          batches.append(table.columns[field.column].data, chunks, items_of);
        }
      }
    }
  }

  const Source& source_;
  Range bytes_;
  std::vector<PlyTable>& tables_;
  std::vector<u64> starts_{0};  ///< The first line of each table, and the number of all.
};

}  // namespace

u64 count_lines(const Source& source, Range bytes) {
  u64 lines = 0;
  for (Scanner in(source, bytes); in.skip_space(); in.rest_of_line()) ++lines;
  return lines;
}

void check_line_count(const Source& source, const PlyHeader& header, u64 lines) {
  for (const PlyElement& element : header.elements) {
    if (element.properties.empty()) continue;
    if (lines < element.rows) {
      source.fail_at_line(source.bytes().size(), message("truncated: the file ends after {} of the {} rows of {}",
                                                         lines, element.rows, quote(element.name)));
    }
    lines -= element.rows;
  }
  if (lines != 0) source.lose(message("ignored {} lines after the last element", lines));
}

void read_text_rows(const Source& source, Range bytes, std::vector<PlyTable>& tables) {
  BodyReader(source, bytes, tables).read(false);
}

void read_text_body(const Source& source, const PlyHeader& header, std::vector<PlyTable>& tables) {
  BodyReader reader(source, {std::min<u64>(header.size, source.bytes().size()), source.bytes().size()}, tables);
  try {
    check_line_count(source, header, reader.read(false));
  } catch (const Error& by_lines) {
    try {
      check_line_count(source, header, reader.read(true));
    } catch (const Error&) {
      throw by_lines;  // NOLINT(misc-throw-by-value-catch-by-reference): it names the line that is wrong.
    }
  }
}

}  // namespace meshweld::io
