#include <filesystem>

#include "base/text.hpp"
#include "formats/file/references.hpp"
#include "options.hpp"
#include "suggest.hpp"

namespace meshweld::app {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw Error(ErrorCode::invalid_argument, complaint);
}

int count_true(std::initializer_list<bool> tests) { return static_cast<int>(std::ranges::count(tests, true)); }

void check_weld(const Options& o) {
  require(!o.inputs.empty(), "no input; try: meshweld part.stl -o part.ply, or meshweld --help");
  std::error_code error;
  if (const std::string command = suggest(o.inputs[0], {"info", "diff"});
      !command.empty() && !std::filesystem::exists(o.inputs[0], error)) {
    require(false, command == o.inputs[0] ? "'" + command + "' goes first, before any option"
                                          : "there is no file or command " + quote(o.inputs[0]) +
                                                "; did you mean 'meshweld " + command + "'?");
  }
  require(o.inputs[0] != "weld" || std::filesystem::exists("weld", error), "a weld needs no command; leave out 'weld'");
  const int destinations = count_true({!o.output.empty(), !o.out_dir.empty(), o.in_place, o.check});
  require(destinations != 0, "no output; add -o FILE, --out-dir DIR, --in-place or --check");
  require(destinations == 1, "give only one of -o, --out-dir, --in-place and --check");
  require(!o.output.empty() || (o.remap.empty() && o.preview.empty()), "--remap and --preview go with -o");
  require(o.write.format.empty() || !(o.in_place || o.check),
          "--in-place and --check keep each file's format, so they take no --format");
  require((o.out_dir.empty() && !o.in_place) || std::ranges::count(o.inputs, "-") == 0,
          "standard input has no name to write to; use -o");
}

}  // namespace

void check_options(const Options& o) {
  if (o.command == Command::weld) check_weld(o);
  if (o.command == Command::info) require(o.inputs.size() == 1, "info takes one file, as in: meshweld info part.stl");
  if (o.command == Command::diff)
    require(o.inputs.size() == 2, "diff takes two files, as in: meshweld diff a.ply b.obj");
  require(std::ranges::count(o.inputs, "-") < 2, "only one input can be standard input");
  require(count_true({o.output == "-", o.remap == "-", o.preview == "-",
                      o.json || (o.command == Command::info && !o.quiet)}) < 2,
          "only one of -o -, --remap -, --preview - and a report can have standard output");
}

void check_side_files(const Options& o, const std::vector<std::string>& inputs) {
  const auto same = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != "-" && b != "-" && io::resolved(a) == io::resolved(b);
  };
  for (const auto& side : {std::pair{"--remap", o.remap}, {"--preview", o.preview}}) {
    const auto hits = [&](const std::string& mesh) { return same(side.second, mesh); };
    require(!hits(o.output) && std::ranges::none_of(inputs, hits), side.first + std::string(" would overwrite a mesh"));
  }
  require(!same(o.remap, o.preview), "--remap and --preview name one file");
  require(o.preview.empty() || o.preview == "-" || lower(o.preview).ends_with(".png"),
          "--preview writes a PNG, so its name has to end in .png");
}

}  // namespace meshweld::app
