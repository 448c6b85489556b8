// Each command's options and help. The man page and the completion are made from these too.
#include "options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "console.hpp"
#include "option_values.hpp"
#include "suggest.hpp"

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
  meshweld part.stl -o part.3mf --repair           make a solid, if no real hole is in the way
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

/// Adds options to one section of the help.
struct Section {
  CLI::App& app;
  std::string title;

  CLI::Option* flag(const std::string& name, bool& value, const std::string& help) const {
    return app.add_flag(name, value, help)->group(title);
  }

  CLI::Option* value(const std::string& name, const std::string& shape, const std::string& help,
                     const std::function<void(const std::string&)>& use) const {
    return app.add_option_function<std::string>(name, use, help)->type_name(shape)->group(title);
  }

  template <class Text>
  void text(const std::string& name, const std::string& shape, const std::string& help, Text& field) const {
    value(name, shape, help, [&field](const std::string& given) { field = given; });
  }

  /// An option that may be repeated, and whose values may be joined by commas.
  void list(const std::string& name, const std::string& shape, const std::string& help,
            const std::function<void(const std::string&)>& use) const {
    app.add_option(name, help)
        ->each(use)
        ->delimiter(',')
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->type_name(shape)
        ->group(title);
  }
};

void add_matching(const Section& section, Options& o) {
  const bool welds = o.command == Command::weld;
  section.value("-t,--tolerance", welds ? "D|P%|auto" : "D|P%",
                welds ? "Merge within a distance, a share of the bounding-box diagonal, or what closes the cracks"
                      : "Corners may be this far apart: a distance, or a share of the larger diagonal",
                [&o](const std::string& text) { o.weld.mesh.tolerance = Tolerance::parse(text); });
  section.list("--ignore", "NAME,...",
               welds ? "Merge though these differ: normal, uv, color, a property, or all"
                     : "Do not compare these: normal, uv, color, material, a property, or all",
               [&](const std::string& name) { o.weld.mesh.ignore.push_back(name); });
  section.value("--normal-angle", "DEGREES", "Normals match up to this far apart", [&](const std::string& text) {
    o.weld.mesh.normal_angle = amount<double>("--normal-angle", "a finite angle of 0 or more", text, text);
  });
  section.list("--attribute-tolerance", "NAME=D", "Values of an attribute match up to this far apart",
               [&](const std::string& text) {
                 const std::size_t equals = text.rfind('=');
                 const std::string digits = equals == std::string::npos ? "" : text.substr(equals + 1);
                 o.weld.mesh.attribute_tolerances[text.substr(0, equals)] =
                     amount<double>("--attribute-tolerance", "NAME=D with a finite D of 0 or more", text, digits);
               });
}

void add_merging(const Section& section, Options& o) {
  add_matching(section, o);
  section.flag("--chain", o.weld.mesh.weld.chain, "Merge whatever steps within the tolerance connect");
  section.value(
      "--order", "first|sorted", "Keep input order (default), or sort by x, y, z", [&](const std::string& text) {
        o.weld.mesh.weld.order = choose<Order>("--order", text, {{"first", Order::first}, {"sorted", Order::sorted}});
      });
  section.flag("--per-object", o.weld.mesh.per_object, "Merge only inside an OBJ object, an STL solid or an input");
  section.flag("--boundary-only", o.weld.mesh.boundary_only, "Merge only vertices on open edges");
  section.value("--merge", "first|mean", "Which values a merged vertex takes (default first)",
                [&](const std::string& text) {
                  o.weld.mesh.merge = choose<Merge>("--merge", text, {{"first", Merge::first}, {"mean", Merge::mean}});
                });
}

void add_clean_up(const Section& section, MeshWeldOptions& weld) {
  section.flag("--keep-degenerate", weld.keep_degenerate, "Keep faces that collapse");
  section.flag("--drop-duplicate-faces", weld.drop_duplicate_faces, "Drop repeats of a face; a reversed one stays");
  section.flag("--drop-unused", weld.drop_unused, "Drop vertices that nothing uses");
}

void add_shading(const Section& section, MeshWeldOptions& weld) {
  section.value("--normals", "DEGREES|flat|drop", "New normals, smooth across edges that bend by less",
                [&](const std::string& text) { weld.normals = Normals::parse(text); });
}

void add_units(const Section& section, MeshWeldOptions& weld) {
  section.value("--scale", "F", "Multiply all coordinates, before the weld; a negative one mirrors",
                [&](const std::string& text) { weld.scale = parse_scale(text); });
  section.value("--up", "FROM:TO", "Turn one up axis into another, as in z:y",
                [&](const std::string& text) { weld.up = UpChange::parse(text); });
}

void add_max_gap(const Section& section, MeshWeldOptions& weld, const std::string& help) {
  section.value("--max-gap", "D|P%|auto", help, [&](const std::string& text) { weld.max_gap = parse_max_gap(text); });
}

void add_repair(const Section& section, MeshWeldOptions& weld) {
  section.flag("--repair", weld.repair, "Drop repeated faces, then --stitch, --orient and --manifold");
  section.flag("--stitch", weld.stitch, "Close the cracks and T-junctions that the weld left open");
  add_max_gap(section, weld, "The widest gap to stitch (default auto: 0.1%, or 0.2% to close a pinhole)");
  section.flag("--orient", weld.orient, "Wind faces alike; closed parts face outward, and cavities inward");
  section.flag("--manifold", weld.manifold, "Give each sheet that meets at an edge or a vertex its own vertices");
  section.flag("--across-primitives", weld.across_primitives, "Treat the primitives of a glTF mesh as one surface");
}

void add_defects(const Section& section, Options& o) {
  const bool welds = o.command == Command::weld;
  section.list("--require", welds ? "watertight|manifold|solid|lossless" : "watertight|manifold|solid",
               welds ? "Exit with status 1 if the result lacks this property; may be repeated"
                     : "Exit with status 1 if a file lacks this property; may be repeated",
               [&o](const std::string& text) {
                 o.weld.require = o.weld.require | choose<Requirement>("--require", text,
                                                                       {{"watertight", Requirement::watertight},
                                                                        {"manifold", Requirement::manifold},
                                                                        {"solid", Requirement::solid},
                                                                        {"lossless", Requirement::lossless}});
               });
  if (welds) {
    section.flag("--topology", o.weld.topology, "Report topology before and after, and the defects that remain");
  } else {
    add_max_gap(section, o.weld.mesh,
                "Report a gap up to this wide as a crack, not a hole (default auto, as for a weld)");
  }
}

void add_output(const Section& section, Options& o) {
  section.text("-o,--output", "FILE", "Where to write; - is standard output", o.output);
  section.text("--out-dir", "DIR", "Weld each file by itself, into this folder", o.out_dir);
  section.flag("--in-place", o.in_place, "Replace each file that a weld changes");
  section.flag("--check", o.check, "Write nothing; status 1 if a weld would change a file");
  section.text("--format", "EXT", "The format to write, if not the output's extension", o.weld.format);
  const auto encode = [&o](Encoding encoding) {
    if (o.weld.encoding != Encoding::keep) throw Error(ErrorCode::invalid_argument, "--ascii excludes --binary");
    o.weld.encoding = encoding;
  };
  section.app
      .add_flag_callback(
          "--ascii", [=] { encode(Encoding::ascii); }, "Write PLY or STL as text")
      ->group(section.title);
  section.app
      .add_flag_callback(
          "--binary", [=] { encode(Encoding::binary); }, "Write PLY or STL as binary")
      ->group(section.title);
  section.value("--precision", "keep|float|double",
                "The type of the positions; in PLY, float also writes byte colours and float UVs",
                [&](const std::string& text) {
                  o.weld.precision = choose<Precision>(
                      "--precision", text,
                      {{"keep", Precision::keep}, {"float", Precision::float32}, {"double", Precision::float64}});
                });
  section.flag("--copy-references", o.weld.copy_references,
               "Copy materials and textures beside an output in another folder");
  section.text("--remap", "FILE.npy", "Write each old vertex's new number", o.weld.remap);
}

void add_running(const Section& section, Options& o) {
  Execution& execution = o.weld.mesh.weld.execution;
  section.flag("--allow-outside-references", o.weld.allow_outside_references,
               "Read materials, textures and buffers outside the input's folder");
  section.value("--device", "auto|cpu|cuda[:N]", "Where to weld; the result is the same",
                [&](const std::string& text) { parse_device(text, execution); });
  section.value("--threads", "N", "The most CPU threads to use; 0 (default) is all", [&](const std::string& text) {
    execution.threads = static_cast<unsigned>(amount<int>("--threads", "a whole number of 0 or more", text, text));
  });
  if (o.command != Command::weld) return;
  section.value("--memory-limit", "SIZE", "The most memory to take, as in 512M or 8G; a larger job goes in parts",
                [&](const std::string& text) { o.weld.memory_limit = parse_memory_size(text); });
  section.text("--temp-dir", "DIR", "Where a weld in parts keeps its temporary files (default: beside the output)",
               o.weld.temp_dir);
}

void add_reporting(const Section& section, Options& o) {
  const std::string views = o.command == Command::weld ? "before and after" : "as stored and merged";
  if (o.command != Command::diff) {
    section.text("--preview", "FILE.png", "Draw the mesh " + views + ", with its defects marked", o.weld.preview);
    section.value("--view", "X,Y,Z", "Draw it as seen from this direction",
                  [&](const std::string& text) { o.weld.view = parse_view(text); });
  }
  section.flag("--json", o.json, "Write the report to standard output as JSON");
  section.flag("-q,--quiet", o.quiet, "Print nothing but errors");
  section.flag("-v,--verbose", o.verbose, "Also print the time of each stage");
}

struct Formatter : CLI::Formatter {
  const char* usage = "";
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return std::string("\n") + usage + "\n";
  }
  std::string make_positionals(const CLI::App* /*app*/) const override { return {}; }
};

void declare(CLI::App& app, const Texts& own, Options& o) {
  const auto formatter = std::make_shared<Formatter>();
  formatter->usage = own.usage;
  formatter->column_width(34);
  app.description(own.summary)->footer(own.footer)->formatter(formatter)->allow_extras();
  app.set_version_flag("--version", std::string("meshweld ") + version());
  app.add_option("INPUT", o.inputs);
  if (o.command == Command::weld) {
    add_output({app, "Output"}, o);
    add_merging({app, "Merging"}, o);
    add_clean_up({app, "Clean-up"}, o.weld.mesh);
    add_repair({app, "Repair"}, o.weld.mesh);
    add_shading({app, "Shading"}, o.weld.mesh);
    add_units({app, "Units and axes"}, o.weld.mesh);
  }
  if (o.command != Command::diff) add_defects({app, "Finding defects"}, o);
  if (o.command == Command::diff) add_matching({app, "What matches"}, o);
  add_reporting({app, "Reporting"}, o);
  add_running({app, "Running"}, o);
}

/// They are still parsed, so that they can be refused with a reason.
void hide_options_for_one_process(CLI::App& app) {
  for (const char* name : {"--out-dir", "--in-place", "--check", "--chain", "--order", "--per-object",
                           "--boundary-only", "--merge", "--normals", "--repair", "--stitch", "--max-gap", "--orient",
                           "--manifold", "--across-primitives", "--topology", "--preview", "--view"})
    app.get_option(name)->group("");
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
  declare(app, program == Program::mpi ? mpi_texts : texts[static_cast<int>(o.command)], o);
  if (program == Program::mpi) hide_options_for_one_process(app);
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
    declare(app, own, o);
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
  }
  return commands;
}

}  // namespace meshweld::app
