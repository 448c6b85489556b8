#include "weld/pipeline/weld.hpp"

#include "weld/cpu/engine.hpp"
#include "weld/cpu/entry.hpp"
#include "weld/pipeline/faces.hpp"

namespace meshweld::cpu {

u32 count_marks(Marks marks, u64 items) {
  u32 total = 0;
  for (u64 w = 0; w < Marks::words_for(items); ++w) {
    marks.words[w].before = total;
    total += count_bits(marks.words[w].bits);
  }
  return total;
}

u32 weld(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  Engine engine;
  return pipeline::weld(engine, vertices, out, options);
}

u32 surviving_faces(const pipeline::FaceFilter& job) {
  Engine engine;
  return pipeline::surviving_faces(engine, job);
}

}  // namespace meshweld::cpu
