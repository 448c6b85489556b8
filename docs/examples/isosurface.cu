// Turns a field into a clean, indexed, smooth-shaded mesh that never leaves the GPU. The soup comes from marching
// tetrahedra, which is marching cubes with each cube cut into six.
#include <cstdio>
#include <meshweld/cuda.hpp>

#include "device_array.hpp"

namespace {

constexpr int grid = 64;
constexpr int tetrahedra = 6 * grid * grid * grid;
constexpr unsigned corners = 6 * tetrahedra;

/// A ball.
__device__ float field(int3 p) { return norm3df(p.x - grid / 2, p.y - grid / 2, p.z - grid / 2) - 25; }

/// For each set of a tetrahedron's corners that lie inside, the edges that the surface crosses, in order around it.
__constant__ char crossed[8][9] = {"00000000", "01020303", "01131212", "02031312",
                                   "02122323", "01122303", "01132302", "03132323"};

/// Each tetrahedron writes two triangles. Those that it does not need have no area, and the clean-up drops them.
__global__ void march(float3* soup) {
  const int number = blockIdx.x * blockDim.x + threadIdx.x;
  const int cell = number / 6;
  const bool is_mirrored = number % 6 >= 3;
  int3 points[4] = {{cell % grid, cell / grid % grid, cell / grid / grid}};
  for (int k = 0; k < 3; ++k) {
    const int axis = (number + (is_mirrored ? 3 - k : k)) % 3;
    points[k + 1] = {points[k].x + (axis == 0), points[k].y + (axis == 1), points[k].z + (axis == 2)};
  }
  int inside = 0;
  for (int k = 0; k < 4; ++k) inside |= (field(points[k]) < 0) << k;

  const char* edges = crossed[min(inside, 15 - inside)];
  const int ring_places[6] = {0, 1, 2, 0, 2, 3};
  for (int k = 0; k < 6; ++k) {
    const int place = ring_places[is_mirrored != (inside > 7) ? 5 - k : k];
    const int3 a = points[edges[2 * place] - '0'];
    const int3 b = points[edges[2 * place + 1] - '0'];
    const float share = field(a) / (field(a) - field(b));
    const float3 crossing{a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), a.z + share * (b.z - a.z)};
    soup[6 * number + k] = inside % 15 == 0 ? float3{} : crossing;
  }
}

}  // namespace

int main() try {
  namespace cuda = meshweld::cuda;
  using meshweld::view_of;
  const auto soup = allocate<float>(3 * corners);
  march<<<tetrahedra / 256, 256>>>(reinterpret_cast<float3*>(soup.get()));

  const auto remap = allocate<unsigned>(corners), anchors = allocate<unsigned>(corners);
  const auto indices = allocate<unsigned>(corners);
  cuda::Workspace workspace;  // Keep it: only its first call allocates.
  const meshweld::View positions = view_of(soup.get(), corners, 3);
  const auto count = cuda::weld_into({positions}, {remap.get(), nullptr, anchors.get()}, workspace);
  const auto welded = allocate<float>(3 * count);
  cuda::gather(positions, {anchors.get(), count}, welded.get(), 0, workspace);

  const auto kept = cuda::clean_faces_into({view_of(remap.get(), corners / 3, 3)}, {indices.get()}, workspace);
  const meshweld::FaceView faces{{indices.get(), kept.corners}};
  const meshweld::Topology topology = cuda::topology(faces, count, workspace);

  const auto normals = allocate<float>(3 * (count + kept.corners));
  const auto sources = allocate<unsigned>(count + kept.corners);
  const meshweld::NormalBuffers out{indices.get(), normals.get(), sources.get()};
  const auto shaded = cuda::find_normals_into(view_of(welded.get(), count, 3), faces, out, workspace, {.angle = 60});
  const auto vertices = allocate<float>(3 * shaded);
  cuda::gather(view_of(welded.get(), count, 3), {sources.get(), shaded}, vertices.get(), 0, workspace);

  // A renderer would now draw `vertices` and `normals` with `indices`. This checks them instead.
  const auto points = download(vertices.get(), 3 * shaded);
  const auto directions = download(normals.get(), 3 * shaded);
  bool are_outward = true;
  for (const unsigned vertex : download(indices.get(), kept.corners)) {
    float height = 0;
    for (unsigned k = 3 * vertex; k < 3 * vertex + 3; ++k) height += (points[k] - grid / 2) * directions[k];
    are_outward = are_outward && height > 24;
  }
  std::printf("watertight: %d, parts: %d, outward: %d\n", topology.watertight(), int(topology.parts), are_outward);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
