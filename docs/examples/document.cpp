// document INPUT OUTPUT: welds a file and doubles the size of its meshes, keeping all else that it holds.
#include <iostream>
#include <meshweld/files.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: document INPUT OUTPUT");
  meshweld::Document document = meshweld::Document::open(argv[1]);
  document.weld({.drop_unused = true, .tolerance = meshweld::Tolerance::percent(0.001)});
  for (meshweld::Mesh& mesh : document.meshes()) {
    for (float& coordinate : mesh.positions.values<float>()) coordinate *= 2;
  }
  const meshweld::WriteReport written = document.save(argv[2]);
  std::cout << written.vertices << " vertices, " << written.losses.size() << " losses\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
