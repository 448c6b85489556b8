#include <cstdio>

#include "bench/soup_file.hpp"

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: meshweld_soup GRID FILE [JITTER [scattered | t-junctions]]");
  const std::string kind = argc > 4 ? argv[4] : "";
  meshweld::bench::write_soup(argv[2], std::stoull(argv[1]),
                              {argc > 3 ? std::stof(argv[3]) : 0, kind == "scattered", kind == "t-junctions"});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
