// Any bytes are either refused with an `Error`, or read, welded and written to a file that we can read again.
#include <array>

#include "formats/gltf/gltf.hpp"
#include "formats/input.hpp"
#include "formats/output.hpp"
#include "mesh/validate.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {
namespace {

io::Input open(const std::string& format, std::string_view bytes) {
  io::Source source("input." + format, bytes, {.threads = 1});
  source.chunk_size = 1 + bytes.size() % 199;
  return io::Input(std::move(source));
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

void edit_gltf(const io::Source& source, const MeshWeldOptions& options) {
  io::GltfEditor editor(source);
  editor.edit(
      [&](Mesh& mesh, bool /*deformable*/) { weld_mesh(mesh, {.weld = options.weld, .keep_degenerate = true}); });
  io::Output([](std::string_view /*bytes*/) {}, {}).write_with([&](io::Target& target) { editor.write(true, target); });
}

void try_bytes(std::string_view bytes) {
  const std::size_t choice = std::hash<std::string_view>()(bytes);
  const auto bit = [&](int number) { return (choice >> number & 1U) != 0; };
  const MeshWeldOptions options{.weld = {bit(0) ? 0.5 : 0, bit(1), bit(2) ? Order::sorted : Order::first},
                                .per_object = bit(3),
                                .boundary_only = bit(4) && bit(5),
                                .keep_degenerate = bit(6),
                                .drop_duplicate_faces = bit(7),
                                .drop_unused = bit(8)};
  Mesh mesh;
  const auto read = [&] {
    io::Input input = open(FUZZ_FORMAT, bytes);
    if (input.format() == io::Format::gltf || input.format() == io::Format::glb)
      accepted([&] { edit_gltf(input.source(), options); });
    mesh = input.read();
  };
  if (!accepted(read)) return;
  weld_mesh(mesh, options);
  check_mesh(mesh);

  const std::string format = std::array{"obj", "ply", "stl", "glb"}[choice >> 9 & 3];
  std::string out;
  const auto write = [&] {
    io::Output([&](std::string_view piece) { out += piece; }, {format, bit(11)   ? Encoding::keep
                                                                       : bit(12) ? Encoding::ascii
                                                                                 : Encoding::binary})
        .write(mesh);
  };
  if (accepted(write)) check_mesh(open(format, out).read());
}

}  // namespace
}  // namespace meshweld

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  meshweld::try_bytes({reinterpret_cast<const char*>(data), size});
  return 0;
}
