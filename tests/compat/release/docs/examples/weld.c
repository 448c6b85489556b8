/* Welds two triangles that nearly share an edge. */
#include <meshweld/meshweld.h>
#include <stdio.h>

int main(void) {
  const float soup[6][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 1e-7F}};
  float vertices[6][3];
  uint32_t indices[6], anchors[6];
  uint64_t count = 0;

  const meshweld_view positions = {soup, 6, MESHWELD_FLOAT32, 3, 0};
  meshweld_options options = MESHWELD_OPTIONS_INIT;
  options.tolerance = 1e-6;
  if (meshweld_weld(&positions, indices, NULL, anchors, &count, &options) != MESHWELD_OK ||
      meshweld_gather(&positions, anchors, count, vertices, 0, NULL) != MESHWELD_OK) {
    fprintf(stderr, "%s\n", meshweld_last_error());
    return 1;
  }
  printf("%d vertices; the last corner is vertex %d, at z = %g\n", (int)count, (int)indices[5],
         vertices[indices[5]][2]);
  return 0;
}
