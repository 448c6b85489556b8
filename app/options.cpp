// Each command's options and help. The man page and the completion are made from these too.
#include "options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <fmt/format.h>
#include "console.hpp"
#include "suggest.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

struct Texts {
  const char* name;
  const char* usage;
  const char* summary;
  const char* footer;
};

// By `Command`.
constexpr std::array<Texts, 3> texts{{
    {"", R"(meshweld INPUT... -o OUTPUT [options]     weld; several inputs are joined into one mesh
meshweld INPUT... --out-dir DIR           weld each file by itself
meshweld INPUT... --in-place              replace the files that a weld changes
meshweld INPUT... --check                 write nothing; status 1 if a weld would change a file
meshweld info INPUT...                    counts, bounds, attributes, topology and defects
meshweld diff A B                         the same mesh? status 1 if not)",
     "Merges duplicate and near-duplicate vertices of a mesh, and reindexes its faces.",
     R"(Examples:
  meshweld part.stl -o part.ply                    merge equal vertices
  meshweld scan.ply -o closed.ply -t auto          close cracks, and report the tolerance used
  meshweld part.stl -o ok.stl --fill-holes auto    repair it, and fill its small holes
  meshweld model.obj -o model.glb -t 0.01%         a tolerance relative to the size
  meshweld part.stl -o part.glb --normals 30       shade smoothly, with sharp creases
  meshweld assets --out-dir welded                 every mesh in a folder and below
  gzip -dc a.stl.gz | meshweld - -o - --format obj

An INPUT is a file, a folder, or - for standard input. meshweld reads and writes OBJ, PLY, STL, OFF, 3MF,
glTF and GLB, gzipped or not. Through Assimp, which converts and may lose things, it also reads FBX, DAE
and more, and writes DAE. The status is 0 for success, 1 for "differs" or an unmet --require, and 2 for
any error.)"},
    {"info", "meshweld info INPUT... [options]",
     "Describes meshes: counts, attributes, bounds, duplicates, topology, defects and a fingerprint of its geometry.",
     R"(Examples:
  meshweld info part.stl --preview part.png
  meshweld info part.stl --json | jq -r .fingerprint
  meshweld info assets --require solid --quiet

The status is 0 for success, 1 for an unmet --require, and 2 for any error.)"},
    {"diff", "meshweld diff A B [options]",
     "Says whether two files hold the same mesh, whatever their order, indexing or format.",
     R"(Examples:
  meshweld diff before.obj after.ply
  meshweld diff model.obj model.stl --ignore all -t 1e-6

The status is 0 if they are the same, 1 if they differ and 2 for any error.)"},
}};

constexpr Texts mpi_texts{
    "", "mpirun -n N meshweld-mpi INPUT... -o OUTPUT [options]",
    "Welds on all ranks together, and writes the bytes that meshweld would.",
    R"(It reads and writes STL, PLY and OBJ, on a file system that all ranks see. An option that needs the whole
mesh in one place, such as --repair, is refused. --threads and --memory-limit are for each rank.)"};

/// What `info` and `diff` say of an option, where that is not what a weld says.
struct OwnHelp {
  Command command;
  OptionInfo option;
};

constexpr auto own_help = std::to_array<OwnHelp>({
    {Command::info,
     {"require", "Finding defects", "watertight|manifold|solid|clean",
      "Exit with status 1 if a file lacks this property; may be repeated"}},
    {Command::info,
     {"max_gap", "Finding defects", "D|P%|auto",
      "Report a gap up to this wide as a crack, not a hole (default auto, as for a weld)"}},
    {Command::info,
     {"preview", "Reporting", "FILE.png", "Draw the mesh as stored and merged, with its defects marked"}},
    {Command::diff,
     {"tolerance", "Matching", "D|P%", "Corners may be this far apart: a distance, or a share of the larger diagonal"}},
    {Command::diff,
     {"ignore", "Matching", "NAME,...", "Do not compare these: normal, uv, color, material, a property, or all"}},
});

OptionInfo shown_by(Command command, OptionInfo option) {
  if (command == Command::diff && option.section == "Merging") option.section = "Matching";
  for (const OwnHelp& own : own_help) {
    if (own.command != command || own.option.name != option.name) continue;
    option.section = own.option.section;
    option.shape = own.option.shape;
    option.help = own.option.help;
  }
  return option;
}

/// Options that have no section are parsed all the same, so that they can be refused with a reason.
void add_option(CLI::App& app, const OptionInfo& option, FileWeldOptions& job) {
  const std::string flags = (option.name == "tolerance" ? "-t," : "") + flag_for(option.name);
  const std::string help = with_flags(std::string(option.help));
  const auto set = [&job, name = option.name](const std::string& value) { set_option(job, name, value); };
  CLI::Option* added = nullptr;
  if (option.is_on_by_default) {
    const std::string group(option.section);
    app.add_flag_callback(
           flags, [set] { set("true"); }, help + " (default)")
        ->group(group);
    added = app.add_flag_callback(
        "--no-" + flags.substr(2), [set] { set("false"); }, "The opposite of " + flags);
  } else if (option.shape.empty()) {
    added = app.add_flag_function(
        flags, [set](std::int64_t count) { set(count > 0 ? "true" : "false"); }, help);
  } else if (option.is_list) {
    added =
        app.add_option(flags, help)->each(set)->delimiter(',')->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  } else {
    added = app.add_option_function<std::string>(flags, set, help);
  }
  added->type_name(std::string(option.shape))->group(std::string(option.section));
}

void add_library_options(CLI::App& app, Options& o, Program program) {
  constexpr std::array calls_of_command{OptionInfo::welding_files, OptionInfo::inspecting, OptionInfo::comparing};
  for (OptionInfo option : list_options()) {
    if (option.section.empty() || (option.calls & calls_of_command.at(static_cast<int>(o.command))) == 0) continue;
    const bool is_for_one_process = option.needs_whole_mesh || option.section == "Repair" || option.name == "view";
    if (program == Program::mpi && is_for_one_process) option.section = "";
    add_option(app, shown_by(o.command, option), o.weld);
  }
}

void add_destinations(CLI::App& app, Options& o, Program program) {
  const std::string section = "Output";
  const std::string for_one_process = program == Program::mpi ? "" : section;
  app.add_option("-o,--output", o.output, "Where to write; - is standard output")->type_name("FILE")->group(section);
  app.add_option("--out-dir", o.out_dir, "Weld each file by itself, into this folder")
      ->type_name("DIR")
      ->group(for_one_process);
  app.add_flag("--in-place", o.in_place, "Replace each file that a weld changes")->group(for_one_process);
  app.add_flag("--check", o.check, "Write nothing; status 1 if a weld would change a file")->group(for_one_process);
  const auto add_encoding = [&](const char* flag, Encoding encoding, const char* help) {
    const auto encode = [&o, encoding] {
      if (o.weld.encoding != Encoding::keep) throw Error(ErrorCode::invalid_argument, "--ascii excludes --binary");
      o.weld.encoding = encoding;
    };
    app.add_flag_callback(flag, encode, help)->group(section);
  };
  add_encoding("--ascii", Encoding::ascii, "Write PLY or STL as text");
  add_encoding("--binary", Encoding::binary, "Write PLY or STL as binary");
}

void add_reporting(CLI::App& app, Options& o) {
  const std::string section = "Reporting";
  app.add_flag("--json", o.json, "Write the report to standard output as JSON")->group(section);
  app.add_flag("-q,--quiet", o.quiet, "Print nothing but errors")->group(section);
  app.add_flag("-v,--verbose", o.verbose, "Also print the time of each stage")->group(section);
}

struct Formatter : CLI::Formatter {
  const char* usage = "";
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return std::string("\n") + usage + "\n";
  }
  std::string make_positionals(const CLI::App* /*app*/) const override { return {}; }
};

void declare(CLI::App& app, const Texts& own, Options& o, Program program) {
  const auto formatter = std::make_shared<Formatter>();
  formatter->usage = own.usage;
  formatter->column_width(34);
  app.description(own.summary)->footer(own.footer)->formatter(formatter)->allow_extras();
  app.set_version_flag("--version", std::string("meshweld ") + version());
  app.add_option("INPUT", o.inputs);
  if (o.command == Command::weld) add_destinations(app, o, program);
  add_library_options(app, o, program);
  add_reporting(app, o);
}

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

/// Refuses options that do not go together.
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

[[noreturn]] void refuse_unknown(const CLI::App& app, const std::string& argument, const std::string& help) {
  const std::string option = argument.substr(0, argument.find('='));
  std::vector<std::string> names;
  for (const CLI::Option* known : app.get_options())
    names.insert(names.end(), known->get_lnames().begin(), known->get_lnames().end());
  const std::string nearest = suggest(option.substr(std::min(option.find_first_not_of('-'), option.size())), names);
  throw Error(ErrorCode::invalid_argument,
              fmt::format("there is no option {}{}", quote(option),
                          nearest.empty() ? help : fmt::format("; did you mean --{}?", nearest)));
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv, Program program) {
  Options o;
  std::string help = "; see meshweld --help";
  for (const Command command : {Command::info, Command::diff}) {
    if (argc < 2 || argv[1] != std::string_view(texts[static_cast<int>(command)].name)) continue;
    o.command = command;
    help = "; see meshweld " + std::string(argv[1]) + " --help";
  }
  CLI::App app;
  declare(app, program == Program::mpi ? mpi_texts : texts[static_cast<int>(o.command)], o, program);
  try {
    const int command_words = o.command == Command::weld ? 0 : 1;
    app.parse(argc - command_words, argv + command_words);
  } catch (const CLI::CallForVersion& shown) {
    print_data(std::string(shown.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    print_data(app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorCode::invalid_argument, error.what() + help);
  }
  for (const std::string& extra : app.remaining()) {
    if (extra != "--") refuse_unknown(app, extra, help);
  }
  check_options(o);
  return o;
}

std::vector<CommandHelp> describe_commands() {
  std::vector<CommandHelp> commands;
  for (const Texts& own : texts) {
    Options o;
    o.command = static_cast<Command>(commands.size());
    CLI::App app;
    declare(app, own, o, Program::plain);
    CommandHelp& help = commands.emplace_back(CommandHelp{own.name, own.usage, own.summary, own.footer, {}});
    for (const CLI::Option* option : app.get_options()) {
      if (!option->nonpositional()) continue;
      CommandHelp::Option& entry = help.options.emplace_back();
      for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
      entry.value = option->get_expected_max() != 0 ? option->get_type_name() : "";
      entry.text = option->get_description();
      entry.group = option->get_group();
    }
    const std::vector<std::string> groups = app.get_groups();
    std::ranges::stable_sort(help.options, {},
                             [&](const auto& entry) { return std::ranges::find(groups, entry.group); });
  }
  return commands;
}

}  // namespace meshweld::app
