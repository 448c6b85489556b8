// weld_file INPUT OUTPUT [TOLERANCE]: what the command does, in one call.
#include <iostream>
#include <meshweld/files.hpp>

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: weld_file INPUT OUTPUT [TOLERANCE]");
  const meshweld::Tolerance tolerance = meshweld::Tolerance::parse(argc > 3 ? argv[3] : "0");
  const meshweld::FileReport report = meshweld::weld_file(argv[1], argv[2], {.tolerance = tolerance});
  std::cout << report.vertices.before << " -> " << report.vertices.after << " vertices\n";
  for (const meshweld::Loss& loss : report.losses) std::cout << loss.file << ": " << loss.what << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
