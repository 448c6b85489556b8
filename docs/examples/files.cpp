// files INPUT OUTPUT: closes the cracks of a mesh file.
#include <cstdio>
#include <meshweld/files.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: files INPUT OUTPUT");
  meshweld::Mesh mesh = meshweld::read_mesh(argv[1]);
  meshweld::weld_mesh(mesh, {.tolerance = meshweld::Tolerance::automatic()});
  const meshweld::WriteReport written = meshweld::write_mesh(std::move(mesh), argv[2]);
  std::printf("%s vertices\n", std::to_string(written.vertices).c_str());
} catch (const meshweld::Error& error) {
  std::fprintf(stderr, "error %d: %s\n", static_cast<int>(error.code()), error.what());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
