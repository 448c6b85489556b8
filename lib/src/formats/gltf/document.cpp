#include "formats/gltf/document.hpp"

#include "formats/companions.hpp"
#include "formats/gltf/file_users.hpp"
#include "formats/gltf/uri.hpp"
#include "formats/text/decode.hpp"

namespace meshweld::io {
namespace {

constexpr int deepest_json = 256;
constexpr u32 glb_magic = 0x46546C67;
constexpr u32 json_chunk = 0x4E4F534A;
constexpr u32 binary_chunk = 0x004E4942;

struct Container {
  std::string_view json;
  std::optional<std::string_view> binary{};
};

Container open_container(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (!bytes.starts_with("glTF")) return {bytes};
  if (bytes.size() < 20 || load<u32>(&bytes[8]) > bytes.size())
    source.fail_at_byte(bytes.size(), "truncated: the header promises more");
  if (load<u32>(&bytes[4]) != 2) source.fail("only glTF 2 is read", ErrorCode::unsupported);
  if (load<u32>(&bytes[16]) != json_chunk) source.fail_at_byte(16, "the first chunk is not JSON");
  Container container;
  for (u64 at = 12; at + 8 <= load<u32>(&bytes[8]); at += 8 + u64{load<u32>(&bytes[at])}) {
    if (load<u32>(&bytes[at]) > bytes.size() - at - 8) source.fail_at_byte(at, "truncated: a chunk runs past the end");
    const std::string_view chunk = bytes.substr(at + 8, load<u32>(&bytes[at]));
    if (at == 12) {
      container.json = chunk.substr(0, chunk.find('\0'));
    } else if (load<u32>(&bytes[at + 4]) == binary_chunk && !container.binary) {
      container.binary = chunk;
    } else {
      source.lose("a GLB chunk of an unknown kind is left out");
    }
  }
  return container;
}

Json parse(const Source& source, std::string_view text) {
  const auto fail = [&](u64 at, const std::string& cause) {
    if (text.size() == source.bytes().size()) source.fail_at_line(at, cause);
    source.fail_at_byte(20 + at, cause);
  };
  // Copying and writing a tree recurse, so its depth is limited before it is built.
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && quoted) ++at;
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    if (depth > deepest_json) fail(at, "the JSON nests deeper than the limit of 256");
    if (depth < 0) break;
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    fail(error.byte - 1, error.byte > text.size() ? "truncated: the JSON ends early"
                                                  : "the JSON is not valid at " + quote(text.substr(error.byte - 1)));
    throw;
  }
}

GltfBuffer load_buffer(const GltfDocument& document, const Json& entry, std::optional<std::string_view> binary) {
  const Source& source = *document.source;
  const std::string where = "buffer " + std::to_string(document.buffers.size());
  GltfBuffer buffer;
  if (!entry.contains("uri")) {
    buffer.present = binary.has_value();
    buffer.bytes = binary.value_or("");
  } else if (const auto& uri = entry["uri"].get_ref<const std::string&>(); is_data_uri(uri)) {
    auto bytes = decode_data_uri(uri);
    if (!bytes) source.fail(where + " is not valid base64");
    buffer = {std::move(*bytes), true, true};
  } else {
    const auto path = uri_to_path(uri);
    if (!path) source.fail(where + " is at " + quote(uri) + ", but only local files are read", ErrorCode::unsupported);
    buffer.file = document.references().locate(*path);
    if (const auto stamp = FileStamp::of(buffer.file)) source.notes()->inputs->emplace(resolved(buffer.file), *stamp);
    auto bytes = document.references().read(buffer.file);
    if (!bytes) source.fail(where + ": " + document.references().explain(buffer.file), ErrorCode::io_failure);
    buffer.bytes = std::move(*bytes);
  }
  const u64 length = document.number(entry, "byteLength", where);
  if (buffer.present && length > buffer.bytes.size()) {
    source.fail(where + " is truncated: it has " + std::to_string(buffer.bytes.size()) + " of " +
                std::to_string(length) + " bytes");
  }
  if (buffer.present) buffer.bytes.resize(length);
  return buffer;
}

/// Keeps images that are files of their own findable from the new folder.
void move_images(GltfDocument& document, Target& target) {
  if (document.source == nullptr || target.folder.empty() || same_file(document.source->folder(), target.folder))
    return;
  for (std::size_t i = 0; i < list_in(document.json, "images").size(); ++i) {
    Json& image = document.json["images"][i];
    if (!image.contains("uri") || !image["uri"].is_string()) continue;
    const auto path = uri_to_path(image["uri"].get_ref<const std::string&>());
    if (!path || path->starts_with('/')) continue;
    const auto file = document.references().locate(*path);
    if (document.references().check(file) != Reference::missing)
      image["uri"] = path_to_uri(refer_to(target, document.references(), file));
  }
}

/// Whether a glTF other than the one being written uses a file.
bool is_also_used(Target& target, const std::filesystem::path& file) {
  std::shared_ptr<FileUsers>& users = target.outputs.batch.file_users;
  if (!users) users = std::make_shared<FileUsers>();
  return users->also_use(file, target.name);
}

/// When a file is written over itself, its buffer keeps its name and place, unless another file may need that one.
bool replace_own_buffer(const GltfDocument& document, const GltfBuffer& buffer, Target& target) {
  if (document.source == nullptr || buffer.file.empty() || resolved(document.source->name()) != resolved(target.name))
    return false;
  const std::filesystem::path real = resolved(buffer.file);
  const std::filesystem::path home = resolved(target.name).parent_path();
  target.outputs.wait_for_turn();
  if (References(home, false).check(real) == Reference::found && !target.outputs.has(real) &&
      !is_also_used(target, real)) {
    target.outputs.add_whole(real, buffer.bytes);
    return true;
  }
  if (!same_file(home, target.folder))
    target.fail("this is a link, and its buffer cannot be replaced; weld the file that it leads to");
  target.warn("another file may use " + quote(buffer.file.filename().string()) +
              ", so that stays and a new buffer is written");
  return false;
}

std::string add_buffer_file(const GltfDocument& document, std::size_t number, Target& target) {
  const std::string name = companion_stem(target) + (number == 0 ? "" : "-" + std::to_string(number)) + ".bin";
  // A buffer is replaced together with the earlier output that names it, unless the input or a neighbour needs it too.
  const auto may_replace = [&](const std::filesystem::path& file) {
    const bool needed =
        std::ranges::any_of(document.buffers, [&](const GltfBuffer& b) { return same_file(b.file, file); });
    return !needed && files_used_by(target.name).contains(resolved(file)) && !is_also_used(target, file);
  };
  return path_to_uri(add_companion(target, name, document.buffers[number].bytes, may_replace));
}

std::string text_of(const Json& json, bool compact) {
  return json.dump(compact ? -1 : 2, ' ', false, Json::error_handler_t::replace);
}

/// While its buffers are replaced, the file holds them itself, and so is whole whenever the program is stopped.
void write_interim(const GltfDocument& document, Target& target) {
  Json json = document.json;
  for (std::size_t b = 0; b < document.buffers.size(); ++b) {
    if (document.buffers[b].present) json["buffers"][b]["uri"] = encode_data_uri(document.buffers[b].bytes);
  }
  Sink sink([&file = target.outputs.add_interim()](std::string_view bytes) { file.write(bytes); }, target.sink.packs());
  sink.write(text_of(json, true));
  sink.finish();
}

void write_glb(std::string text, std::string binary, Target& target) {
  text.resize(divide_up(text.size(), 4) * 4, ' ');
  binary.resize(divide_up(binary.size(), 4) * 4, '\0');
  const u64 total = 20 + text.size() + (binary.empty() ? 0 : 8 + binary.size());
  if (total > no_index) target.fail("a GLB holds 4 GiB at most; write .gltf instead", ErrorCode::too_large);
  const auto words = [&](std::initializer_list<u64> values) {
    for (const u64& value : values) target.sink.write({reinterpret_cast<const char*>(&value), 4});
  };
  words({glb_magic, 2, total, text.size(), json_chunk});
  target.sink.write(text);
  if (binary.empty()) return;
  words({binary.size(), binary_chunk});
  target.sink.write(binary);
}

}  // namespace

std::string_view json_text_of(const Source& source) { return open_container(source).json; }

const Json& list_in(const Json& object, const char* key) {
  static const Json none = Json::array();
  const auto found = object.find(key);
  if (found == object.end()) return none;
  static_cast<void>(found->get_ref<const Json::array_t&>());  // Throws unless it is a list.
  return *found;
}

GltfDocument GltfDocument::read(const Source& source) {
  const Container container = open_container(source);
  GltfDocument document{{}, {}, &source};
  document.guarded([&] {
    document.json = parse(source, container.json);
    if (!document.json.contains("asset")) source.fail("this is JSON, but not glTF: it has no 'asset'");
    if (!document.json["asset"].value("version", "").starts_with("2."))
      source.fail("only glTF 2 is read", ErrorCode::unsupported);
    for (const Json& entry : list_in(document.json, "buffers")) {
      document.buffers.push_back(
          load_buffer(document, entry, document.buffers.empty() ? container.binary : std::nullopt));
    }
  });
  return document;
}

void GltfDocument::write(bool binary, Target& target) {
  if (target.options.encoding == (binary ? Encoding::ascii : Encoding::binary)) {
    target.fail("the extension sets the encoding: .gltf is text and .glb is binary", ErrorCode::invalid_argument);
  }
  if (target.options.precision == Precision::float64)
    target.fail("this format holds only floats, not doubles", ErrorCode::invalid_argument);
  move_images(*this, target);
  for (std::size_t b = 0; b < buffers.size(); ++b) {
    if (!buffers[b].present) continue;
    Json& entry = json["buffers"][b];
    entry["byteLength"] = buffers[b].bytes.size();
    if (binary && b == 0) {
      entry.erase("uri");
    } else if (binary || buffers[b].in_uri || target.folder.empty()) {
      entry["uri"] = encode_data_uri(buffers[b].bytes);
    } else if (!replace_own_buffer(*this, buffers[b], target)) {
      entry["uri"] = add_buffer_file(*this, b, target);
    }
  }
  if (target.outputs.replaces_a_companion()) write_interim(*this, target);
  std::string text = text_of(json, binary);
  if (text.find("\uFFFD") != std::string::npos && source == nullptr) target.lose("text that is not UTF-8");
  if (binary) return write_glb(std::move(text), buffers.empty() ? "" : std::move(buffers[0].bytes), target);
  target.sink.write(text + "\n");
}

u64 GltfDocument::number(const Json& object, const char* key, const std::string& where,
                         std::optional<u64> otherwise) const {
  const auto found = object.find(key);
  if (found == object.end() && otherwise) return *otherwise;
  const double value = found != object.end() && found->is_number() ? found->get<double>() : -1;
  if (!(value >= 0 && value < 0x1p48 && value == std::floor(value)))
    source->fail(where + " needs a whole number for '" + key + "'");
  return static_cast<u64>(value);
}

const Json& GltfDocument::entry(const char* list, const Json& index) const {
  const Json& entries = list_in(json, list);
  if (!index.is_number_unsigned() || index.get<u64>() >= entries.size()) {
    source->fail("there is no entry " + quote(index.dump()) + " among the " + std::to_string(entries.size()) + " " +
                 list);
  }
  return entries[index.get<u64>()];
}

std::string_view GltfDocument::view_bytes(const Json& index) const {
  const Json& view = entry("bufferViews", index);
  const std::string where = "buffer view " + index.dump();
  static_cast<void>(entry("buffers", view.at("buffer")));
  const std::string_view bytes = buffers[view["buffer"].get<u64>()].bytes;
  const u64 offset = number(view, "byteOffset", where, 0);
  const u64 length = number(view, "byteLength", where);
  if (offset + length > bytes.size())
    source->fail(where + " runs past the end of its buffer; the file may be truncated");
  return bytes.substr(offset, length);
}

Json GltfDocument::add_view(u64 buffer, std::string_view bytes) {
  if (buffer == buffers.size()) {
    buffers.emplace_back();
    json["buffers"].push_back(Json::object());
  }
  std::string& all = buffers[buffer].bytes;
  all.resize(divide_up(all.size(), 4) * 4);
  Json view{{"buffer", buffer}, {"byteOffset", all.size()}, {"byteLength", bytes.size()}};
  all += bytes;
  return view;
}

}  // namespace meshweld::io
