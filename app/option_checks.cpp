#include <filesystem>

#include "options.hpp"
#include "suggest.hpp"
#include "text.hpp"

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
}

}  // namespace

void check_options(const Options& o) {
  if (o.command == Command::weld) check_weld(o);
  if (o.command == Command::info)
    require(!o.inputs.empty(), "info takes files or a folder, as in: meshweld info part.stl");
  if (o.command == Command::diff)
    require(o.inputs.size() == 2, "diff takes two files, as in: meshweld diff a.ply b.obj");
  require(!o.weld.view || !o.weld.preview.empty(), "--view goes with --preview");
  require(count_true({o.output == "-", o.weld.remap == "-", o.weld.preview == "-",
                      o.json || (o.command == Command::info && !o.quiet)}) < 2,
          "only one of -o -, --remap -, --preview - and a report can have standard output");
}

}  // namespace meshweld::app
