// Welds a soup of the program's own structs.
#include <cstdio>
#include <meshweld/meshweld.hpp>

struct Vertex {
  float position[3];
  float uv[2];
};

int main() try {
  const std::vector<Vertex> corners{{{0, 0, 0}, {0, 0}}, {{1, 0, 0}, {1, 0}}, {{0, 1, 0}, {0, 1}},
                                    {{1, 0, 0}, {1, 0}}, {{1, 1, 0}, {1, 1}}, {{0, 1, 0}, {0, 1}}};
  const auto [vertices, indices] = meshweld::weld_structs<&Vertex::position, &Vertex::uv>(corners);
  std::printf("%zu vertices, %zu indices\n", vertices.size(), indices.size());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
