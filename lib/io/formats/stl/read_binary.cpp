#include "file/decode.hpp"
#include "formats/stl/colours.hpp"
#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

u64 facets_declared(std::string_view bytes) { return load<u32>(&bytes[stl_header_size]); }

/// The header as a comment, as far as it is text.
std::string header_text(std::string_view header) {
  header = header.substr(0, header.find("COLOR="));
  return std::string(trim(header.substr(0, std::ranges::find_if(header, is_control) - header.begin())));
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  return bytes.size() >= stl_first_facet && bytes.size() == stl_first_facet + stl_facet_size * facets_declared(bytes);
}

u64 count_stl_facets(const Source& source) {
  const std::string_view bytes = source.bytes();
  if (bytes.size() < stl_first_facet)
    source.fail_at_byte(bytes.size(), "truncated: a binary STL has a header of 84 bytes");
  const u64 declared = facets_declared(bytes);
  const u64 body = bytes.size() - stl_first_facet;
  const u64 present = body / stl_facet_size;
  if (declared > present) {
    source.fail_at_byte(bytes.size(),
                        message("truncated: the header promises {} triangles, but there are {}", declared, present));
  }
  if (declared == 0 && present != 0 && body % stl_facet_size == 0) {
    source.warn(message("the header gives no count; read the {} triangles that follow it", present));
    return present;
  }
  if (body != declared * stl_facet_size) {
    source.lose(
        message("ignored {} after the last triangle", count_with_noun(body - declared * stl_facet_size, "byte")));
  }
  return declared;
}

Mesh read_binary_facets(const Source& source, Range range, Origin& origin) {
  const u64 facets = range.size();
  const u64 first_byte = stl_first_facet + range.begin * stl_facet_size;
  source.check_count(3 * facets, "corners");
  Mesh mesh;
  origin.header = source.bytes().substr(0, stl_header_size);
  if (const std::string text = header_text(origin.header); !text.empty()) mesh.comments.push_back(text);
  mesh.positions = new_column("position", Scalar::float32, 3, 3 * facets);
  mesh.faces.indices.resize(3 * facets);
  Column normals = new_column("normal", Scalar::float32, 3, facets);
  Column words = new_column(stl_word_name, Scalar::uint16, 1, facets);

  std::atomic<bool> any_word = false;
  std::atomic<bool> opposed = false;
  const auto read_block = [&](u64 begin, u64 end) {
    const char* in = source.bytes().data() + first_byte + begin * stl_facet_size;
    auto* corners = reinterpret_cast<Vec3<float>*>(mesh.positions.data.data());
    auto* normal = reinterpret_cast<Vec3<float>*>(normals.data.data());
    u16* word = words.values<u16>().data();
    u32* indices = mesh.faces.indices.data();
    u32 seen = 0;
    bool against = false;
    for (u64 f = begin; f < end; ++f, in += stl_facet_size) {
      const auto facet = load<std::array<Vec3<float>, 4>>(in);
      normal[f] = facet[0];
      std::memcpy(&corners[3 * f], in + 12, 36);
      for (u64 c = 3 * f; c < 3 * f + 3; ++c) indices[c] = static_cast<u32>(c);
      const u16 own_word = load<u16>(in + 48);
      word[f] = own_word;
      seen |= own_word;
      against |= opposes_winding(facet[0], facet[1], facet[2], facet[3]);
    }
    if (seen != 0) any_word = true;
    if (against) opposed = true;
    source.release(first_byte + begin * stl_facet_size, first_byte + end * stl_facet_size);
  };
  parallel_blocks(facets, read_block, page_rows());

  origin.face_normals_oppose = opposed;
  mesh.faces.attributes.push_back(std::move(normals));
  origin.face_words_are_data = any_word && !are_colour_words(words, origin.header);
  if (any_word) mesh.faces.attributes.push_back(std::move(words));
  return mesh;
}

}  // namespace meshweld::io
