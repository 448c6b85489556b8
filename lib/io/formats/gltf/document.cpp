#include "formats/gltf/document.hpp"

#include <map>

#include "file/companions.hpp"
#include "formats/file_users.hpp"
#include "formats/gltf/uri.hpp"
#include "platform/memory.hpp"

namespace meshweld::io {
namespace {

// What a file may grow to in memory. Sparse morph targets of real characters grow some 30 times.
constexpr u64 gibibytes_for_any_file = 1;
constexpr u64 bytes_for_each_stored_byte = 32;

void move_reference(Json& uri, const References& references, Target& target) {
  const auto path = uri.is_string() ? uri_to_path(uri.get_ref<const std::string&>()) : std::nullopt;
  if (!path || path->starts_with('/')) return;
  const auto file = references.locate(*path);
  if (references.check(file) != Reference::missing) uri = path_to_uri(refer_to(target, references, file));
}

void move_references_in(Json& tree, bool in_extension, const References& references, Target& target) {
  for (auto item = tree.begin(); item != tree.end(); ++item) {
    const std::string_view key = tree.is_object() ? std::string_view(item.key()) : std::string_view();
    if (item->is_structured()) {
      if (key != "extras") move_references_in(*item, in_extension || key == "extensions", references, target);
    } else if (in_extension && names_a_file(key)) {
      move_reference(*item, references, target);
    }
  }
}

void add_named_files(const Json& tree, const References& references, std::vector<std::filesystem::path>& files) {
  for (auto item = tree.begin(); item != tree.end(); ++item) {
    if (item->is_structured()) add_named_files(*item, references, files);
    if (!item->is_string() || !tree.is_object() || !names_a_file(item.key())) continue;
    if (const auto path = uri_to_path(item->get_ref<const std::string&>())) files.push_back(references.locate(*path));
  }
}

/// A GLB that names its images on purpose goes on doing so, for as long as it stays beside them.
bool embeds_images(const GltfDocument& document, const Target& target) {
  if (document.source == nullptr || !target.options.copy_references) return false;
  const bool was_binary = document.source->bytes().starts_with("glTF");
  return !was_binary || !(target.folder.empty() || same_file(document.source->folder(), target.folder));
}

/// Those that may be read, and are of a kind that glTF knows.
void embed_images(GltfDocument& document) {
  const References references = document.references();
  std::map<std::filesystem::path, Json> data_of_file;
  for (std::size_t i = 0; i < list_in(document.json, "images").size(); ++i) {
    const Json uri = document.json["images"][i].value("uri", Json());
    const auto path = uri.is_string() ? uri_to_path(uri.get_ref<const std::string&>()) : std::nullopt;
    if (!path) continue;
    const std::filesystem::path file = references.locate(*path);
    const auto [entry, is_new] = data_of_file.try_emplace(resolved(file));
    const std::string bytes = is_new ? references.read(file).value_or("") : "";
    if (!image_media_type(bytes).empty()) {
      const u64 buffer = std::ranges::find(document.buffers, true, &GltfBuffer::present) - document.buffers.begin();
      entry->second["bufferView"] = document.add("bufferViews", document.add_view(buffer, bytes));
      entry->second["mimeType"] = image_media_type(bytes);
    }
    if (entry->second.is_null()) continue;
    Json& image = document.json["images"][i];
    image.erase("uri");
    image.update(entry->second);
  }
}

/// Keeps the files that images and extensions name findable from the new folder.
void move_references(GltfDocument& document, Target& target) {
  if (document.source == nullptr || target.folder.empty() || same_file(document.source->folder(), target.folder))
    return;
  const References references = document.references();
  for (std::size_t i = 0; i < list_in(document.json, "images").size(); ++i) {
    Json& image = document.json["images"][i];
    if (image.contains("uri")) move_reference(image["uri"], references, target);
  }
  move_references_in(document.json, false, references, target);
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
  target.warn(message("another file may use {}, so that stays and a new buffer is written",
                      quote(buffer.file.filename().string())));
  return false;
}

std::string add_buffer_file(const GltfDocument& document, std::size_t number, Target& target) {
  const std::string stem = companion_stem(target);
  const std::string name = number == 0 ? message("{}.bin", stem) : message("{}-{}.bin", stem, number);
  // A buffer is replaced together with the earlier output that names it, unless the input or a neighbour needs it too.
  const auto may_replace = [&](const std::filesystem::path& file) {
    const bool needed =
        std::ranges::any_of(document.buffers, [&](const GltfBuffer& b) { return same_file(b.file, file); });
    return !needed && files_used_by(target.name).contains(resolved(file)) && !is_also_used(target, file);
  };
  return path_to_uri(add_companion(target, name, document.buffers[number].bytes, may_replace));
}

/// While its buffers are replaced, the file holds them itself, and so is whole whenever the program is stopped.
void write_interim(const GltfDocument& document, Target& target) {
  Json json = document.json;
  for (std::size_t b = 0; b < document.buffers.size(); ++b) {
    if (document.buffers[b].present) json["buffers"][b]["uri"] = encode_data_uri(document.buffers[b].bytes);
  }
  Sink sink([&file = target.outputs.add_interim()](std::string_view bytes) { file.write(bytes); }, target.sink.packs());
  sink.write(text_of(json));
  sink.finish();
}

}  // namespace

void GltfDocument::write(bool binary, Target& target) {
  if (target.options.encoding == (binary ? Encoding::ascii : Encoding::binary)) {
    target.fail("the extension sets the encoding: .gltf is text and .glb is binary", ErrorCode::invalid_argument);
  }
  if (target.options.precision == Precision::float64)
    target.fail("this format holds only floats, not doubles", ErrorCode::invalid_argument);
  if (binary && embeds_images(*this, target)) embed_images(*this);
  move_references(*this, target);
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
  std::string text = text_of(json, binary ? std::nullopt : indent);
  if (text.find("\uFFFD") != std::string::npos && source == nullptr) target.lose("text that is not UTF-8");
  if (binary) {
    return write_glb(std::move(text), buffers.empty() ? "" : std::move(buffers[0].bytes), additions, alignment(),
                     target);
  }
  for (const std::string& addition : describe(additions)) target.lose(addition);
  target.sink.write(text + "\n");
}

u64 GltfDocument::alignment() const {
  const Json& extensions = object_in(json, "extensions");
  const bool has_metadata =
      extensions.contains("EXT_structural_metadata") || extensions.contains("EXT_feature_metadata");
  return has_metadata ? sizeof(double) : sizeof(float);
}

std::vector<std::filesystem::path> GltfDocument::named_files() const {
  std::vector<std::filesystem::path> files;
  add_named_files(json, references(), files);
  return files;
}

u64 GltfDocument::number(const Json& object, const char* key, const std::string& where,
                         std::optional<u64> otherwise) const {
  const auto found = object.find(key);
  const std::optional<u64> value = found == object.end() ? otherwise : whole_number(*found);
  if (!value) source->fail(message("{} needs a whole number for '{}'", where, key));
  return *value;
}

u64 GltfDocument::index_in(const char* list, const Json& index) const {
  const u64 count = list_in(json, list).size();
  const std::optional<u64> value = whole_number(index);
  if (!value || *value >= count)
    source->fail(
        message("{}there is no entry {} among the {} {}", place_of(json, index), quote(index.dump()), count, list));
  return *value;
}

const Json& GltfDocument::entry(const char* list, const Json& index) const {
  return list_in(json, list).at(index_in(list, index));
}

std::string_view GltfDocument::view_bytes(const Json& index) const {
  const Json& view = entry("bufferViews", index);
  return bytes_named_by(view, message("buffer view {}", index.get<u64>()));
}

std::string_view GltfDocument::bytes_named_by(const Json& view, const std::string& where) const {
  const std::string_view bytes = buffers[index_in("buffers", view.at("buffer"))].bytes;
  const u64 offset = number(view, "byteOffset", where, 0);
  const u64 length = number(view, "byteLength", where);
  if (offset + length > bytes.size())
    source->fail(message("{} runs past the end of its buffer; the file may be truncated", where));
  return bytes.substr(offset, length);
}

void GltfDocument::unlist_extension(const char* name) {
  for (const char* key : {"extensionsUsed", "extensionsRequired"}) {
    if (list_in(json, key).empty()) continue;
    Json& names = json[key];
    names.erase(std::remove(names.begin(), names.end(), name), names.end());
    if (names.empty()) json.erase(key);
  }
}

u64 GltfDocument::add(const char* list, Json item) {
  Json& entries = json[list];
  entries.push_back(std::move(item));
  return entries.size() - 1;
}

Json GltfDocument::add_view(u64 buffer, std::string_view bytes) {
  if (buffer == buffers.size()) {
    buffers.emplace_back();
    json["buffers"].push_back(Json::object());
  }
  std::string& all = buffers[buffer].bytes;
  all.resize(divide_up(all.size(), 4) * 4);
  reserve_on_huge_pages(all, all.size() + bytes.size());
  Json view{{"buffer", buffer}, {"byteOffset", all.size()}, {"byteLength", bytes.size()}};
  all += bytes;
  stored_bytes += bytes.size();
  return view;
}

MemoryBudget::MemoryBudget(const GltfDocument& document)
    : document_(document),
      bytes_left_(static_cast<double>(gibibytes_for_any_file * 1024 * mebibyte +
                                      bytes_for_each_stored_byte * document.stored_bytes)) {}

bool MemoryBudget::try_take(double bytes) {
  if (bytes > bytes_left_) return false;
  bytes_left_ -= bytes;
  return true;
}

void MemoryBudget::take(double bytes, const char* what) {
  if (try_take(bytes)) return;
  document_.source->fail(message("{} would pass the limit of {} GiB plus {} times the file's size in memory", what,
                                 gibibytes_for_any_file, bytes_for_each_stored_byte),
                         ErrorCode::too_large);
}

}  // namespace meshweld::io
