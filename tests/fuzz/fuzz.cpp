// Any bytes are either refused with an `Error`, or read, welded and written to a file that we can read again.
#include <array>

#include "formats/input.hpp"
#include "mesh/validate.hpp"
#include "meshweld/document.hpp"

/// The extension of this fuzzer's parser. The build defines it.
const char* fuzzed_format();

namespace meshweld {
namespace {

Mesh read_in_small_chunks(const std::string& format, std::string_view bytes) {
  io::Source source("input." + format, bytes);
  source.chunk_size = 1 + bytes.size() % 199;
  return io::read_whole(std::move(source));
}

/// Returns whether `work` ran without an `Error`.
bool accepted(Callback<> work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// What could be opened and welded has to open again in its own format.
void edit_in_place(std::string_view bytes, const MeshWeldOptions& options) {
  std::string name = std::string("input.") + fuzzed_format();
  std::string saved;
  const auto edit = [&] {
    Document document = Document::from_bytes(bytes, name);
    name = "saved." + document.format();  // Its content may be of another format than its name said.
    document.meshes();                    // A plain weld would copy compressed geometry, however damaged.
    document.weld(options);
    saved = document.to_bytes();
  };
  if (accepted(edit)) Document::from_bytes(saved, name).meshes();
}

void try_bytes(std::string_view bytes) {
  const std::size_t choice = std::hash<std::string_view>()(bytes);
  const auto bit = [&](int number) { return (choice >> number & 1U) != 0; };
  const MeshWeldOptions options{.weld = {bit(0) ? 0.5 : 0, bit(1), bit(2) ? Order::sorted : Order::first},
                                .per_object = bit(3),
                                .boundary_only = bit(4) && bit(5),
                                .keep_degenerate = bit(6),
                                .drop_duplicate_faces = bit(7),
                                .drop_unused = bit(8),
                                .repair = bit(12) && bit(13),
                                .merge = bit(14) ? Merge::mean : Merge::first,
                                .normals = bit(15) ? Normals::smooth(30) : Normals()};
  if (bit(9)) return edit_in_place(bytes, options);

  Mesh mesh;
  if (!accepted([&] { mesh = read_in_small_chunks(fuzzed_format(), bytes); })) return;
  weld_mesh(mesh, options);
  check_mesh(mesh);

  std::vector<std::string> formats;
  for (const io::Codec* codec : io::codecs()) {
    if (codec->round_trips) formats.emplace_back(codec->traits.name);
  }
  const std::string format = formats[(choice >> 16) % formats.size()];
  const Encoding encoding =
      std::array{Encoding::keep, Encoding::keep, Encoding::ascii, Encoding::binary}[choice >> 10 & 3];
  std::string written;
  if (accepted([&] { written = Document(std::move(mesh)).to_bytes({format, encoding}); }))
    check_mesh(read_in_small_chunks(format, written));
}

}  // namespace
}  // namespace meshweld

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  meshweld::with_threads(1, [&] { meshweld::try_bytes({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
