// Writes a soup of 2 GRID^2 triangles: copies of the meshes in a folder, or the torus.
#include <cstdio>

#include "bench/real_soup.hpp"
#include "bench/soup_file.hpp"

int main(int argc, char** argv) try {
  if (argc < 4) throw std::runtime_error("usage: meshweld_soup GRID FILE (FOLDER | JITTER [scattered])");
  const meshweld::u64 grid = std::stoull(argv[1]);
  const bool is_real = std::filesystem::is_directory(argv[3]);
  const bool is_scattered = argc > 4 && std::string_view(argv[4]) == "scattered";
  meshweld::bench::write_soup(argv[2], is_real ? meshweld::bench::real_soup(argv[3], 6 * grid * grid)
                                               : meshweld::test::torus_soup(grid, is_scattered, std::stof(argv[3])));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
