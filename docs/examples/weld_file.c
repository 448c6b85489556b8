/* weld_file INPUT OUTPUT: closes the cracks of a mesh file. */
#include <meshweld/meshweld_files.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const char* input = argv[1];
  meshweld_file_options options = MESHWELD_FILE_OPTIONS_INIT;
  options.tolerance = "auto";
  meshweld_file_report* report = NULL;
  if (meshweld_weld_file(&input, 1, argv[2], &options, &report) != MESHWELD_OK) {
    fprintf(stderr, "%s\n", meshweld_last_error());
    return 1;
  }
  printf("%llu vertices\n", (unsigned long long)report->vertices_after);
  meshweld_file_report_destroy(report);
  return 0;
}
