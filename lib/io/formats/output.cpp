#include "formats/output.hpp"

#include "formats/single_mesh.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

bool ends_in_gz(const fs::path& path) { return lower(path.filename().string()).ends_with(".gz"); }

bool can_write(const Codec& codec) { return codec.write != nullptr; }

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code error;
  return descriptor_named_by(path) || fs::is_other(path, error);
}

OutputFormat output_format(const fs::path& path, const std::string& format) {
  const fs::path named = format.empty() ? path : fs::path("." + format);
  const std::string extension = extension_of(named);
  const bool gzip = ends_in_gz(named) || ends_in_gz(path);
  if (const Codec* codec = codec_named(extension); codec != nullptr && can_write(*codec)) return {codec, gzip};
  if (format.empty() && is_stream(path)) return {nullptr, gzip};

  const std::string subject = path.empty() ? "" : path.string() + ": ";
  const std::string problem = extension.empty() ? "the name gives no format" : message("cannot write .{}", extension);
  fail(ErrorCode::unsupported, "{}{}; use {}", subject, problem, list_formats(can_write));
}

Output::Output(const fs::path& path, WriteOptions options, Notes& notes)
    : options_(std::move(options)),
      notes_(notes),
      format_(output_format(path, options_.format)),
      name_(path == "-" ? "standard output" : path.string()),
      files_(notes.inputs) {
  if (!is_stream(path)) {
    std::error_code error;
    folder_ = fs::absolute(path, error).parent_path();
    stem_ = (ends_in_gz(path) ? path.stem() : path).stem().string();
  }
  destination_ = [&file = add_file(path)](std::string_view bytes) { file.write(bytes); };
}

Output::Output(std::function<void(std::string_view)> destination, WriteOptions options, Notes& notes, std::string name)
    : options_(std::move(options)),
      notes_(notes),
      format_(output_format("-", options_.format)),
      name_(std::move(name)),
      files_(notes.inputs),
      destination_(std::move(destination)) {}

OutputFile& Output::add_file(const fs::path& path) {
  if (is_stream(path)) notes_.has_streamed = true;
  return files_.add(path);
}

void Output::commit() {
  if (files_.replaces_an_input() && !notes_.losses().empty()) {
    fail(ErrorCode::unsupported,
         "{}: left as it is, since something would be lost ({}); `output` to another file writes it all the same",
         name_, notes_.losses().front().what);
  }
  files_.commit();
}

const Codec& Output::codec_for(const std::string& input_format) const {
  if (format_.codec != nullptr) return *format_.codec;
  const Codec* same = codec_named(input_format);
  if (same == nullptr || !same->round_trips)
    fail(ErrorCode::invalid_argument, "{}: name a format, as in `format` ply", name_);
  return *same;
}

WriteReport Output::write(Contents& contents) {
  const Codec& codec = codec_for(contents.format());
  if (!contents.fits(codec)) {
    SingleMesh whole(contents.take_whole(notes_), contents.format(), contents.notes());
    return write(whole);
  }
  WriteReport report;
  write_with([&](Target& target) { report = contents.write(codec, target); });
  notes_.inherit(contents.notes()->losses());
  report.losses = notes_.losses();
  return report;
}

void Output::write_with(Callback<Target&> writer) {
  const auto count_and_send = [&](std::string_view bytes) {
    bytes_ += bytes.size();
    destination_(bytes);
  };
  Sink sink(count_and_send, format_.gzip);
  Target target{name_, folder_, stem_, options_, sink, files_, notes_};
  writer(target);
  sink.finish();
  renumbered_ = target.renumbered;
  if (!target.lost.empty()) target.report_loss(message("this format cannot hold: {}", join(target.lost)));
}

}  // namespace meshweld::io
