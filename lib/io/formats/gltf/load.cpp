// Reads a glTF's tree and its buffers.
#include <set>

#include "formats/gltf/document.hpp"
#include "formats/gltf/uri.hpp"

namespace meshweld::io {
namespace {

/// Each buffer holds its own copy of its file. Real files name a file once.
constexpr u64 most_repeated_mebibytes = 256;

class BufferLoader {
 public:
  explicit BufferLoader(GltfDocument& document) : document_(document), source_(*document.source) {}

  /// `binary` stands in for a URI.
  void add(const Json& entry, std::optional<std::string_view> binary) {
    const std::string where = message("buffer {}", document_.buffers.size());
    GltfBuffer buffer;
    if (entry.contains("uri")) {
      buffer = read_uri(text_in(entry.at("uri")), where);
    } else {
      buffer.present = binary.has_value();
      buffer.bytes = binary.value_or("");
    }
    const u64 length = document_.number(entry, "byteLength", where);
    if (buffer.present && length > buffer.bytes.size())
      source_.fail(message("{} is truncated: it has {} of {} bytes", where, buffer.bytes.size(), length));
    constexpr std::string_view padding("\0 ", 2);
    if (buffer.bytes.find_first_not_of(padding, length) != std::string::npos)
      source_.lose(message("ignored {} after the declared length of {}",
                           count_with_noun(buffer.bytes.size() - length, "byte"), where));
    if (buffer.present) buffer.bytes.resize(length);
    document_.buffers.push_back(std::move(buffer));
  }

 private:
  GltfBuffer read_uri(const std::string& uri, const std::string& where) {
    if (is_data_uri(uri)) {
      auto bytes = decode_data_uri(uri);
      if (!bytes) source_.fail(message("{} is not valid base64", where));
      return {.bytes = std::move(*bytes), .in_uri = true};
    }
    const auto path = uri_to_path(uri);
    if (!path)
      source_.fail(message("{} is at {}, but only local files are read", where, quote(uri)), ErrorCode::unsupported);
    const References references = source_.references();
    const std::filesystem::path file = references.locate(*path);
    const auto stamp = FileStamp::of(file);
    if (stamp && source_.notes()->inputs->emplace(resolved(file), *stamp).second)
      source_.notes()->input_bytes += stamp->size;
    count_bytes_of(file, where);
    auto bytes = references.read(file);
    if (!bytes) source_.fail(message("{}: {}", where, references.explain(file)), ErrorCode::io_failure);
    return {.bytes = std::move(*bytes), .file = file};
  }

  void count_bytes_of(const std::filesystem::path& file, const std::string& where) {
    std::error_code error;
    const u64 size = std::filesystem::file_size(file, error);
    if (error) return;  // Reading it gives the cause.
    if (files_.insert(resolved(file)).second) {
      document_.stored_bytes += size;
      return;
    }
    repeated_bytes_ += size;
    if (repeated_bytes_ <= most_repeated_mebibytes * mebibyte) return;
    source_.fail(message("{} names the file of an earlier buffer, and such repeats pass the limit of {} MiB", where,
                         most_repeated_mebibytes),
                 ErrorCode::too_large);
  }

  GltfDocument& document_;
  const Source& source_;
  std::set<std::filesystem::path> files_;
  u64 repeated_bytes_ = 0;
};

}  // namespace

GltfDocument GltfDocument::read(const Source& source) {
  GltfContainer container = open_gltf_container(source);
  GltfDocument document{.json = parse_json(source, container.json),
                        .source = &source,
                        .additions = std::move(container.additions),
                        .stored_bytes = source.bytes().size()};
  if (container.json.size() == source.bytes().size()) document.indent = indent_of(container.json);
  document.guarded([&] {
    if (!document.json.contains("asset")) source.fail("this is JSON, but not glTF: it has no 'asset'");
    if (!document.json["asset"].value("version", "").starts_with("2."))
      source.fail("only glTF 2 is read", ErrorCode::unsupported);
    const Json& entries = list_in(document.json, "buffers");
    BufferLoader loader(document);
    for (const Json& entry : entries) loader.add(entry, document.buffers.empty() ? container.binary : std::nullopt);
    const bool has_binary = container.binary && !container.binary->empty();
    if (has_binary && (entries.empty() || entries.at(0).contains("uri")))
      source.lose("a binary chunk that no buffer names is left out");
  });
  return document;
}

}  // namespace meshweld::io
