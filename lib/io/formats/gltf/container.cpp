#include "formats/gltf/container.hpp"

#include <initializer_list>

#include "base/number.hpp"

namespace meshweld::io {
namespace {

constexpr u32 glb_magic = 0x46546C67;
constexpr u32 glb_version = 2;
constexpr u32 json_chunk = 0x4E4F534A;
constexpr u32 binary_chunk = 0x004E4942;
constexpr u64 glb_header_size = 12;   // Magic, version and length.
constexpr u64 chunk_header_size = 8;  // Length and kind.
constexpr u64 chunk_alignment = 4;

std::string_view unless_padding(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char c) { return c == '\0' || is_space(c); }) ? std::string_view() : bytes;
}

void pad_chunk(std::string& chunk, char padding) {
  chunk.resize(divide_up(chunk.size(), chunk_alignment) * chunk_alignment, padding);
}

}  // namespace

GltfContainer open_gltf_container(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (!bytes.starts_with("glTF")) return {bytes};
  if (bytes.size() >= glb_header_size && load<u32>(&bytes[4]) != glb_version)
    source.fail(message("this is glTF {}, and only glTF 2 is read", load<u32>(&bytes[4])), ErrorCode::unsupported);
  if (bytes.size() < glb_header_size + chunk_header_size || load<u32>(&bytes[8]) > bytes.size())
    source.fail_at_byte(bytes.size(), "truncated: the header promises more");
  if (load<u32>(&bytes[16]) != json_chunk) source.fail_at_byte(16, "the first chunk is not JSON");

  const u64 declared_size = load<u32>(&bytes[8]);
  GltfContainer container{bytes.substr(glb_header_size + chunk_header_size, 0)};
  u64 at = glb_header_size;
  while (at + chunk_header_size <= declared_size) {
    const u64 size = load<u32>(&bytes[at]);
    if (at + chunk_header_size + size > bytes.size()) source.fail_at_byte(at, "truncated: a chunk runs past the end");
    const std::string_view chunk = bytes.substr(at + chunk_header_size, size);
    if (at == glb_header_size) {
      container.json = chunk.substr(0, chunk.find('\0'));
    } else if (load<u32>(&bytes[at + 4]) == binary_chunk && !container.binary) {
      container.binary = chunk;
    } else {
      container.additions.chunks += unless_padding(bytes.substr(at, chunk_header_size + size));
    }
    at += chunk_header_size + size;
  }
  container.additions.trailer = unless_padding(bytes.substr(at));
  return container;
}

void write_glb(std::string json, std::string binary, const GlbAdditions& additions, u64 alignment, Target& target) {
  pad_chunk(json, ' ');
  if ((glb_header_size + 2 * chunk_header_size + json.size()) % alignment != 0) json.append(chunk_alignment, ' ');
  pad_chunk(binary, '\0');
  const u64 binary_size = binary.empty() ? 0 : chunk_header_size + binary.size();
  const u64 total = glb_header_size + chunk_header_size + json.size() + binary_size + additions.chunks.size();
  if (total > no_index) target.fail("a GLB has a limit of 4 GiB; write .gltf instead", ErrorCode::too_large);
  const auto write_words = [&](std::initializer_list<u64> values) {
    for (const u64& value : values) target.sink.write({reinterpret_cast<const char*>(&value), sizeof(u32)});
  };
  write_words({glb_magic, glb_version, total, json.size(), json_chunk});
  target.sink.write(json);
  if (!binary.empty()) {
    write_words({binary.size(), binary_chunk});
    target.sink.write(binary);
  }
  target.sink.write(additions.chunks + additions.trailer);
}

std::vector<std::string> describe(const GlbAdditions& additions) {
  std::vector<std::string> names;
  if (!additions.chunks.empty()) names.emplace_back("a GLB chunk of an unknown kind");
  if (!additions.trailer.empty()) names.emplace_back("the bytes after the GLB");
  return names;
}

}  // namespace meshweld::io
