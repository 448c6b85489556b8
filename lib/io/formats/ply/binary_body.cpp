// Rows nearly always have one size. That is guessed from the first and checked in parallel; only if it is wrong are
// the rows walked one after another to find where each starts.
#include "base/text.hpp"
#include "formats/ply/body.hpp"
#include "formats/ply/half.hpp"
#include "mesh/bulk.hpp"

namespace meshweld::io {
namespace {

/// A negative one comes out as more than any file holds.
u64 count_in(const std::byte* from, Scalar type, bool swapped) {
  if (type == Scalar::uint8) return load<u8>(from);
  std::array<std::byte, 8> raw{};
  copy_runs(raw.data(), 0, from, 0, 1, size_of(type), swapped ? size_of(type) : 1);
  return with_type(type,
                   [&](auto zero) { return static_cast<u64>(static_cast<i64>(load<decltype(zero)>(raw.data()))); });
}

class TableReader {
 public:
  TableReader(const Source& source, bool swapped, PlyTable& table, u64 begin)
      : source_(source),
        bytes_(reinterpret_cast<const std::byte*>(source.bytes().data())),
        size_(source.bytes().size()),
        swapped_(swapped),
        table_(table),
        rows_(table.rows.size()),
        begin_(begin) {}

  /// Returns where the next table starts.
  u64 run() {
    if (table_.fields.empty()) return begin_;
    if (rows_ != 0) {
      row_size_ = walk_row(0, begin_) - begin_;
      if (rows_ > (size_ - begin_) / row_size_ || !read_uniform()) read_ragged();
    }
    for (const PlyField& field : table_.fields) widen_halves(field);
    for (const PlyField& field : table_.fields) check_indices(field);
    return row_start(rows_);
  }

 private:
  /// Neighbouring properties that are neighbours in one column too, or a list.
  struct Run {
    const PlyField* field;
    std::byte* to;
    u64 step;  ///< Between the column's rows, or a list's items.
    u64 size;  ///< Of a row's scalars, or a list's item.
    u64 swap;
  };

  [[nodiscard]] u64 count_at(u64 offset, Scalar type) const { return count_in(bytes_ + offset, type, swapped_); }

  /// Notes the sizes of a row's lists, and returns its end.
  u64 walk_row(u64 row, u64 at) {
    const auto need = [&](u64 count, u64 size) {
      if (count > size_ || count * size > size_ - at) {
        source_.fail_at_byte(at, message("truncated: the file ends inside row {} of the {} of {}",
                                         table_.rows.begin + row, table_.element->rows, quote(table_.element->name)));
      }
      return count * size;
    };
    for (PlyField& field : table_.fields) {
      u64 count = 1;
      if (field.property->list) {
        const u64 size = need(1, size_of(field.property->count_type.scalar));
        count = count_at(at, field.property->count_type.scalar);
        if (static_cast<i64>(count) < 0) source_.fail_at_byte(at, "a list has a negative length");
        at += size;
        field.sizes.add(count);
      }
      at += need(count, size_of(field.property->type.stored()));
    }
    return at;
  }

  [[nodiscard]] u64 row_start(u64 row) const {
    u64 at = begin_;
    for (const PlyField& field : table_.fields) {
      const PlyProperty& p = *field.property;
      at += p.list ? row * size_of(p.count_type.scalar) + field.sizes.start(row) * size_of(p.type.stored())
                   : row * size_of(p.type.stored());
    }
    return at;
  }

  std::byte* data_of(const PlyField& field) {
    return table_.goes_to_corners(field) ? reinterpret_cast<std::byte*>(table_.corners.data())
                                         : table_.columns[field.column].data.data();
  }

  std::vector<Run> allocate() {
    std::vector<Run> runs;
    for (const PlyField& field : table_.fields) {
      Column& column = table_.columns[field.column];
      const u64 size = size_of(column.type);
      if (table_.goes_to_corners(field)) {
        table_.corners.resize(field.sizes.items());
      } else {
        column.data.resize(size * (field.property->list ? field.sizes.items() : rows_ * column.components));
      }
      std::byte* to = data_of(field) + field.component * size;
      if (!runs.empty() && runs.back().field->column == field.column && runs.back().to + runs.back().size == to) {
        runs.back().size += size;
      } else {
        runs.push_back({&field, to, size * column.components, size, swapped_ ? size : 1});
      }
    }
    return runs;
  }

  /// Copies rows whose lists are as long as the first one's. Returns false if a count in the file says otherwise.
  bool copy_rows(const std::vector<Run>& runs, u64 row, u64 count, u64 at) const {
    for (const Run& run : runs) {
      const PlyProperty& p = *run.field->property;
      u64 size = run.size;
      u64 step = run.step;
      std::byte* to = p.list ? run.to + run.field->sizes.start(row) * step : run.to + row * step;
      if (p.list) {
        const u64 width = size_of(p.count_type.scalar);
        unsigned differs = 0;
        for (u64 b = 0; b < width && count > 1; ++b) {
          const std::byte expected = bytes_[begin_ + (at - begin_) % row_size_ + b];
          for (u64 r = 0; r < count; ++r) differs |= static_cast<unsigned>(bytes_[at + r * row_size_ + b] ^ expected);
        }
        if (differs != 0 || (count == 1 && count_at(at, p.count_type.scalar) != run.field->sizes.size(row)))
          return false;
        at += width;
        size *= run.field->sizes.size(row);
        step = size;
      }
      copy_runs(to, step, bytes_ + at, row_size_, count, size, run.swap);
      at += size;
    }
    return true;
  }

  bool read_uniform() {
    for (PlyField& field : table_.fields) field.sizes.rows = rows_;
    const std::vector<Run> runs = allocate();
    const u64 cached_rows = std::max<u64>(1, (u64{1} << 15) / row_size_);
    std::atomic<bool> uniform = true;
    const auto read_block = [&](u64 begin, u64 end) {
      for (u64 row = begin; row < end && uniform; row += cached_rows) {
        if (!copy_rows(runs, row, std::min(cached_rows, end - row), begin_ + row * row_size_)) uniform = false;
      }
      source_.release(begin_ + begin * row_size_, begin_ + end * row_size_);
    };
    parallel_blocks(rows_, read_block, std::max<u64>(1, 32 * page_rows() / row_size_));
    return uniform;
  }

  void read_ragged() {
    for (PlyField& field : table_.fields) field.sizes.clear();
    for (u64 row = 0, at = begin_; row < rows_; ++row) at = walk_row(row, at);
    const std::vector<Run> runs = allocate();
    parallel_blocks(rows_, [&](u64 begin, u64 end) {
      for (u64 row = begin; row < end; ++row) copy_rows(runs, row, 1, row_start(row));
      source_.release(row_start(begin), row_start(end));
    });
  }

  void widen_halves(const PlyField& field) {
    Column& column = table_.columns[field.column];
    if (!field.property->type.half || column.type == Scalar::float32) return;
    const auto halves = column.values<u16>();
    Column floats = column_like(column, Scalar::float32, column.components, column.view().count);
    parallel_for(halves.size(), [=, out = floats.values<float>()](u64 i) { out[i] = from_half(halves[i]); });
    column = std::move(floats);
  }

  void check_indices(const PlyField& field) {
    if (!field.vertices) return;
    const Column& column = table_.columns[field.column];
    const Stream items{data_of(field), size_of(column.type), 1, column.type};
    const u64 count = field.property->list ? field.sizes.items() : rows_;
    const auto limit =
        static_cast<u32>(std::min<u64>(*field.vertices, column.type == Scalar::int32 ? 1U << 31 : no_index));
    const u64 bad =
        table_.goes_to_corners(field)
            ? parallel_find(count, [limit, corners = table_.corners.data()](u64 i) { return corners[i] >= limit; })
            : parallel_find(count, [&](u64 i) { return field.is_bad_index(items.number(i, 0)); });
    if (bad == count) return;
    const u64 row =
        field.property->list ? first_not(rows_, [&](u64 r) { return field.sizes.start(r + 1) <= bad; }) : bad;
    source_.fail_at_byte(row_start(row), bad_index_text(table_, row, field, items.number(bad, 0)));
  }

  const Source& source_;
  const std::byte* bytes_;
  u64 size_;
  bool swapped_;
  PlyTable& table_;
  u64 rows_;
  u64 begin_;
  u64 row_size_ = 0;  ///< Of the first row.
};

}  // namespace

u64 read_binary_rows(const Source& source, PlyEncoding encoding, u64 begin, std::vector<PlyTable>& tables) {
  for (PlyTable& table : tables) begin = TableReader(source, encoding == PlyEncoding::big_endian, table, begin).run();
  return begin;
}

std::optional<u64> end_of_binary_row(std::string_view bytes, PlyEncoding encoding, const PlyElement& element, u64 at) {
  for (const PlyProperty& property : element.properties) {
    u64 count = 1;
    if (property.list) {
      const Scalar type = property.count_type.scalar;
      if (size_of(type) > bytes.size() - at) return std::nullopt;
      count = count_in(reinterpret_cast<const std::byte*>(&bytes[at]), type, encoding == PlyEncoding::big_endian);
      at += size_of(type);
    }
    const u64 size = count * size_of(property.type.stored());
    if (count > bytes.size() || size > bytes.size() - at) return std::nullopt;
    at += size;
  }
  return at;
}

void report_bytes_after_rows(const Source& source, u64 end) {
  const std::string_view rest = source.bytes().substr(end);
  if (!trim(rest).empty())
    source.lose(message("ignored {} after the last element", count_with_noun(rest.size(), "byte")));
}

}  // namespace meshweld::io
