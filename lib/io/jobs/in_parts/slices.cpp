#include "jobs/in_parts/slices.hpp"

#include <algorithm>
#include <mutex>

#include "file/decode.hpp"
#include "formats/input.hpp"
#include "formats/recognise.hpp"
#include "formats/snapshot.hpp"
#include "jobs/in_parts/outline.hpp"
#include "jobs/in_parts/sharing.hpp"
#include "mesh/columns.hpp"
#include "ops/normals.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

constexpr char loss_mark = 'L';
constexpr char warning_mark = 'W';
constexpr const char* large_gzip = "a gzip file of this size, unless it is unpacked first,";
constexpr const char* large_utf16 = "UTF-16 text of this size, unless it is made UTF-8 first,";

/// The free text that a binary STL starts with can pass for UTF-16.
bool needs_decoding(std::string_view bytes) { return is_utf16(bytes) && !is_known_binary(bytes); }

void check_format(Input& input) {
  if (input.codec().cut == nullptr) refuse_in_parts(input.source().name(), message("a .{} file", input.format()));
}

void check_content(const Mesh& mesh, const std::string& file) {
  if (mesh.lines.size() != 0) refuse_in_parts(file, "lines and edges");
  if (mesh.points.size() != 0) refuse_in_parts(file, "point elements");
  for (const Column& column : mesh.attributes) {
    if (column.is_list())
      refuse_in_parts(file, message("{}, whose length differs between vertices,", quote(column.name)));
  }
  for (const Table& table : mesh.tables) {
    if (table.rows != 0 && std::ranges::any_of(table.columns, names_vertices))
      refuse_in_parts(file, message("the element {}, which names vertices,", quote(table.name)));
  }
  const auto is_polypaint = [](const std::string& line) { return keyword_of(line) == polypaint_keyword; };
  for (const Part& part : mesh.parts) {
    if (std::ranges::any_of(part.statements, is_polypaint)) refuse_in_parts(file, "polypaint");
  }
}

void append_notes(Journal& journal, const std::string& file, std::vector<std::string>& texts) {
  for (const std::string& warning : journal.warnings) {
    const std::string what = warning.substr(file.size() + std::string_view(": ").size());
    const bool is_loss = std::ranges::find(journal.losses, what, &Loss::what) != journal.losses.end();
    texts.push_back((is_loss ? loss_mark : warning_mark) + what);
  }
}

struct LargeInput {
  std::shared_ptr<Input> input;
  std::shared_ptr<Stretches> stretches;
};

class PositionsInFile final : public blocks::Extent {
 public:
  PositionsInFile(LargeInput large, u64 stretch) : large_(std::move(large)), stretch_(stretch) {}

  void read(u64 offset, std::span<std::byte> to) const override {
    large_.stretches->reread_positions(stretch_, offset, to);
  }

 private:
  LargeInput large_;
  u64 stretch_;
};

class SliceReader {
 public:
  SliceReader(const std::vector<std::string>& inputs, const std::vector<InputSize>& sizes, const SliceReading& how)
      : inputs_(inputs), sizes_(sizes), how_(how), large_(inputs.size()) {}

  Slices run() {
    for (u32 input = 0; input < inputs_.size(); ++input) plan(input);
    Slices slices{{how_.team, own_slice_count(), how_.resources}};
    const blocks::Blocks& readers = slices.readers;
    slices.kept.resize(plan_.size());
    std::vector<std::vector<std::string>> texts_of_slice(plan_.size());
    slices.all = readers.map([&](u32 number) {
      Slice slice = plan_[number];
      Mesh mesh = read(slice, texts_of_slice[number]);
      slices.kept[number] = KeptMesh(readers, std::move(mesh), positions_in_file(slice));
      return slice;
    });

    std::vector<std::string> texts;
    for (std::vector<std::string>& more : texts_of_slice) std::ranges::move(more, std::back_inserter(texts));
    make_outlines(share_texts(how_.team, std::move(texts)), slices);
    return slices;
  }

 private:
  [[nodiscard]] std::shared_ptr<const blocks::Extent> positions_in_file(const Slice& slice) const {
    const LargeInput& large = large_[slice.input];
    if (how_.resources.store == nullptr || slice.is_whole || !large.stretches->rereads_positions()) return nullptr;
    return std::make_shared<PositionsInFile>(large, slice.stretch);
  }

  [[nodiscard]] Source open(u32 input, std::shared_ptr<Notes> notes, const Paging& paging = {}) const {
    return {inputs_[input], {.allow_outside_references = how_.allow_outside_references}, std::move(notes), paging};
  }

  void plan(u32 number) {
    const InputSize& sized = sizes_[number];
    const Budget& budget = how_.budget;
    const auto take_whole = [&] { plan_.push_back({.input = number, .memory = sized.memory()}); };
    if (sized.memory() <= budget.block_memory) return take_whole();

    const Stage unheard(0);
    std::optional<Source> source;
    if (!sized.is_packed) source = open(number, how_.notes, how_.paging);
    if (!source || needs_decoding(source->bytes())) {
      if (sized.memory() <= budget.most_block_memory) return take_whole();
      refuse_in_parts(inputs_[number], sized.is_packed ? large_gzip : large_utf16);
    }
    LargeInput& large = large_[number];
    large.input = std::make_shared<Input>(std::move(*source));
    check_format(*large.input);
    const auto tally_each = [&](u64 count, const std::function<Tally(u64)>& tally) {
      return map_shared(how_.team, budget.lanes, count, tally);
    };
    const u64 stretch_bytes = divide_up(budget.block_memory, sized.memory_for_each_byte);
    large.stretches = large.input->codec().cut(large.input->source(), {stretch_bytes, tally_each});
    const Stretches& stretches = *large.stretches;
    for (u32 stretch = 0; stretch < stretches.count(); ++stretch) {
      plan_.push_back({.input = number,
                       .stretch = stretch,
                       .is_whole = false,
                       .vertices_count_through_file = stretches.vertices_count_from == Stretches::From::file,
                       .corner_values_count_through_file = stretches.corner_values_count_from == Stretches::From::file,
                       .memory = sized.memory() / stretches.count()});
    }
  }

  /// A slice goes to the rank in whose share of the work its middle lies.
  [[nodiscard]] u32 own_slice_count() const {
    double total = 1;
    for (const Slice& slice : plan_) total += static_cast<double>(slice.memory);
    u32 count = 0;
    double before = 0;
    for (const Slice& slice : plan_) {
      const double middle = before + static_cast<double>(slice.memory) / 2;
      if (static_cast<u32>(middle / total * how_.team.size()) == how_.team.rank()) ++count;
      before += static_cast<double>(slice.memory);
    }
    return count;
  }

  Mesh read_whole_input(Slice& slice, Journal& journal) {
    const auto notes = std::make_shared<Notes>();
    Source source = open(slice.input, notes);
    // The size that gzip states is only that of its last member.
    source.on_unpacking = [&](u64 size) {
      slice.memory = size * sizes_[slice.input].memory_for_each_byte;
      if (slice.memory > how_.budget.most_block_memory) refuse_in_parts(inputs_[slice.input], large_gzip);
    };
    Input input(std::move(source));
    check_format(input);
    Mesh mesh = input.read();
    journal = std::move(notes->journal());
    const std::scoped_lock lock(mutex_);
    how_.notes->inputs->merge(*notes->inputs);
    return mesh;
  }

  Mesh read_stretch(Slice& slice) const {
    const LargeInput& large = large_[slice.input];
    auto origin = std::make_shared<Origin>(large.input->new_origin());
    Mesh mesh = large.stretches->read(slice.stretch, *origin, slice.tally);
    mesh.origin = std::move(origin);
    return mesh;
  }

  /// `texts` get its shape and its notes.
  Mesh read(Slice& slice, std::vector<std::string>& texts) {
    const std::string& file = inputs_[slice.input];
    Journal journal;
    Mesh mesh = slice.is_whole ? read_whole_input(slice, journal) : read_stretch(slice);
    if (how_.drops_normals) drop_normals(mesh);
    check_content(mesh, file);
    slice.vertices = mesh.vertex_count();
    slice.faces = mesh.faces.size();
    slice.corners = mesh.faces.indices.size();
    slice.has_indexed_corner_values = std::ranges::any_of(
        mesh.faces.corner_attributes, [](const CornerColumn& column) { return !column.indices.empty(); });
    slice.note_count = journal.warnings.size();
    texts.push_back(encode_mesh(without_rows(mesh)));
    count_outline(mesh, texts.front().size(), file);
    append_notes(journal, file, texts);
    return mesh;
  }

  /// The job holds a few copies of every part, comment and table, and each lane one more.
  void count_outline(const Mesh& mesh, u64 snapshot_size, const std::string& file) {
    constexpr u64 copies_of_the_job = 3;
    constexpr u64 size_of_a_plain_snapshot = 2048;  // The budget has allowed for that.
    const u64 texts = mesh.comments.size() + mesh.material_libraries.size();
    const u64 size = snapshot_size - std::min(snapshot_size, size_of_a_plain_snapshot) +
                     mesh.parts.size() * sizeof(Part) + texts * sizeof(std::string);
    const u64 total = outline_size_.fetch_add(size) + size;
    if (total <= how_.budget.outline_memory / (copies_of_the_job + how_.budget.lanes)) return;
    fail(ErrorCode::too_large, "{}: the objects, groups, comments and other elements need a higher `memory_limit`",
         file);
  }

  void make_outlines(std::vector<std::string> texts, Slices& slices) const {
    auto next_text = texts.begin();
    const auto take_text = [&] { return std::move(*next_text++); };
    for (auto first = slices.all.begin(); first != slices.all.end();) {
      const u32 input = first->input;
      const std::string& file = inputs_[input];
      InputOutline outline(file);
      std::vector<Tally> tallies;
      for (; first != slices.all.end() && first->input == input; ++first) {
        outline.add(*first, decode_mesh(take_text()));
        tallies.push_back(first->tally);
        for (u64 k = 0; k < first->note_count; ++k) {
          const std::string note = take_text();
          if (note.front() == loss_mark) {
            how_.notes->lose(file, note.substr(1));
          } else {
            how_.notes->warn(file, note.substr(1));
          }
        }
      }
      if (large_[input].stretches) large_[input].stretches->finish(tallies);
      slices.outlines.push_back(outline.finish());
    }
  }

  const std::vector<std::string>& inputs_;
  const std::vector<InputSize>& sizes_;
  const SliceReading& how_;
  std::vector<LargeInput> large_;  ///< One for each input.
  std::vector<Slice> plan_;
  std::atomic<u64> outline_size_ = 0;
  std::mutex mutex_;  ///< Guards the job's notes.
};

}  // namespace

Slices read_slices(const std::vector<std::string>& inputs, const std::vector<InputSize>& sizes,
                   const SliceReading& how) {
  return SliceReader(inputs, sizes, how).run();
}

}  // namespace meshweld::io
