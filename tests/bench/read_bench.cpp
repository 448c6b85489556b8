// Reading an OBJ that is in the page cache, beside tinyobjloader with its triangulation and colours switched off.
#include <tiny_obj_loader.h>
#include <unistd.h>

#include "bench/bench.hpp"
#include "bench/soup_file.hpp"

namespace meshweld::bench {
namespace {

struct SoupFile {
  u64 side = std::min<u64>(grid(), 1000);
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("meshweld-" + std::to_string(getpid()) + ".obj");
  test::Float3 last = test::torus_soup(side).back();

  SoupFile() { write_soup(path, test::torus_soup(side)); }
  SoupFile(const SoupFile&) = delete;
  SoupFile& operator=(const SoupFile&) = delete;
  ~SoupFile() { unlink(path.c_str()); }

  template <class T>
  [[nodiscard]] bool matches(std::span<const T> positions, u64 corners) const {
    return positions.size() == 18 * side * side && corners == 6 * side * side &&
           std::abs(positions.back() - last[2]) < 1e-6;
  }
};

const SoupFile& soup_file() {
  static const SoupFile file;
  return file;
}

void read_with_tinyobjloader(benchmark::State& state) {
  const SoupFile& file = soup_file();
  tinyobj::ObjReaderConfig config;
  config.triangulate = config.vertex_color = false;
  std::optional<tinyobj::ObjReader> reader;
  measure(
      state, 0, 3, [&] { reader.emplace().ParseFromFile(file.path, config); },
      [&] {
        return file.matches(std::span(reader->GetAttrib().vertices), reader->GetShapes().at(0).mesh.indices.size());
      });
}

void read_with_meshweld(benchmark::State& state, unsigned threads) {
  const SoupFile& file = soup_file();
  Mesh mesh;
  measure(
      state, 0, 5, [&] { mesh = read_mesh(file.path, {threads}); },
      [&] { return file.matches<double>(mesh.positions.values<double>(), mesh.faces.indices.size()); });
}

}  // namespace

void add_read_benchmarks() {
  add("read/obj/tinyobjloader", read_with_tinyobjloader);
  for (unsigned threads = 1; threads <= thread_count(); threads *= 2) {
    add("read/obj/threads_" + std::to_string(threads),
        [=](benchmark::State& state) { read_with_meshweld(state, threads); });
  }
}

}  // namespace meshweld::bench
