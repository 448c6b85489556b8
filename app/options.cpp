#include "options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cmath>

#include "console.hpp"
#include "core/text.hpp"

namespace meshweld::app {
namespace {

constexpr const char* examples = R"(Examples:
  meshweld part.stl -o part.ply                    merge equal vertices
  meshweld scan.ply -o closed.ply -t auto          close cracks, and report the tolerance used
  meshweld model.obj -o model.glb -t 0.01%         a tolerance relative to the size
  meshweld flat.ply -o smooth.ply --ignore normal  merge across hard edges
  meshweld a.obj -o golden.obj --order sorted      vertices that do not depend on input order
  gzip -dc a.stl.gz | meshweld - -o - --format obj

Reads and writes OBJ, PLY, STL, glTF and GLB, gzipped or not. Through Assimp, which converts and may
lose things, it also reads FBX, DAE, 3MF, OFF and more, and writes DAE.
The status is 0 for success and 2 for any error.)";

[[noreturn]] void refuse(const std::string& option, const std::string& wanted, const std::string& got) {
  throw Error(ErrorCode::invalid_argument, option + " takes " + wanted + ", not " + quote(got));
}

template <class T>
std::optional<T> parse_amount(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(static_cast<double>(value)) || value < T{})
    return std::nullopt;
  return value + T{};
}

template <class T>
T amount(const std::string& option, const std::string& wanted, const std::string& text, std::string_view digits) {
  const auto value = parse_amount<T>(digits);
  if (!value) refuse(option, wanted, text);
  return *value;
}

template <class T>
T choose(const std::string& option, const std::string& text, std::initializer_list<std::pair<const char*, T>> choices) {
  std::vector<std::string> names;
  for (const auto& [name, value] : choices) {
    if (same_word(name, text)) return value;
    names.emplace_back(name);
  }
  refuse(option, join(names, " or "), text);
}

Tolerance parse_tolerance(const std::string& text) {
  if (same_word(text, "auto")) return {Tolerance::Kind::automatic};
  const bool percent = text.ends_with('%');
  return {percent ? Tolerance::Kind::percent : Tolerance::Kind::distance,
          amount<double>("--tolerance", "a finite distance of 0 or more, a percentage or auto", text,
                         text.substr(0, text.size() - (percent ? 1 : 0)))};
}

void parse_device(const std::string& text, Execution& execution) {
  if (starts_like(text, "cuda:")) {
    execution.device = Device::cuda;
    execution.cuda_index = amount<int>("--device", "a GPU's number after 'cuda:'", text, text.substr(5));
  } else {
    execution.device =
        choose<Device>("--device", text, {{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}});
  }
}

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

void add_merging(const Section& section, Options& o) {
  section.value("-t,--tolerance", "D|P%|auto",
                "Merge within a distance, a share of the bounding-box diagonal, or what closes the cracks",
                [&](const std::string& text) { o.tolerance = parse_tolerance(text); });
  section.flag("--chain", o.weld.weld.chain, "Merge whatever steps within the tolerance connect");
  section.value(
      "--order", "first|sorted", "Keep input order (default), or sort by x, y, z", [&](const std::string& text) {
        o.weld.weld.order = choose<Order>("--order", text, {{"first", Order::first}, {"sorted", Order::sorted}});
      });
  section.flag("--per-object", o.weld.per_object, "Merge only inside an OBJ object or an STL solid");
  section.flag("--boundary-only", o.weld.boundary_only, "Merge only vertices on open edges");
  section.list("--ignore", "NAME,...", "Merge though these differ: normal, uv, color, a property, or all",
               [&](const std::string& name) { o.weld.ignore.push_back(name); });
  section.value("--normal-angle", "DEGREES", "Merge normals up to this far apart", [&](const std::string& text) {
    o.weld.normal_angle = amount<double>("--normal-angle", "a finite angle of 0 or more", text, text);
  });
  section.list("--attribute-tolerance", "NAME=D", "Merge values of an attribute up to this far apart",
               [&](const std::string& text) {
                 const std::size_t equals = text.rfind('=');
                 const std::string digits = equals == std::string::npos ? "" : text.substr(equals + 1);
                 o.weld.attribute_tolerances[text.substr(0, equals)] =
                     amount<double>("--attribute-tolerance", "NAME=D with a finite D of 0 or more", text, digits);
               });
}

void add_clean_up(const Section& section, MeshWeldOptions& weld) {
  section.flag("--keep-degenerate", weld.keep_degenerate, "Keep faces that collapse");
  section.flag("--drop-duplicate-faces", weld.drop_duplicate_faces, "Drop repeats of a face; a reversed one stays");
  section.flag("--drop-unused", weld.drop_unused, "Drop vertices that nothing uses");
}

void add_files(const Section& section, Options& o) {
  section.value("-o,--output", "FILE", "Where to write; - is standard output",
                [&](const std::string& text) { o.output = text; });
  section.value("--format", "EXT", "The format to write, if not the output's extension",
                [&](const std::string& text) { o.write.format = text; });
  auto* ascii = section.app.add_flag_callback(
      "--ascii", [&] { o.write.encoding = Encoding::ascii; }, "Write PLY or STL as text");
  auto* binary = section.app.add_flag_callback(
      "--binary", [&] { o.write.encoding = Encoding::binary; }, "Write PLY or STL as binary");
  ascii->group(section.title)->excludes(binary->group(section.title));
  section.value("--precision", "keep|float|double", "The type of the positions that are written",
                [&](const std::string& text) {
                  o.write.precision = choose<Precision>(
                      "--precision", text,
                      {{"keep", Precision::keep}, {"float", Precision::float32}, {"double", Precision::float64}});
                });
  section.value("--remap", "FILE.npy", "Write each old vertex's new number",
                [&](const std::string& text) { o.remap = text; });
  section.flag("--allow-outside-references", o.read.allow_outside_references,
               "Read materials and buffers outside the input's folder");
}

void add_running(const Section& section, Options& o) {
  Execution& execution = o.weld.weld.execution;
  section.value("--device", "auto|cpu|cuda[:N]", "Where to weld; the output is the same",
                [&](const std::string& text) { parse_device(text, execution); });
  section.value("--threads", "N", "The most CPU threads to use; 0 (default) is all", [&](const std::string& text) {
    execution.threads = static_cast<unsigned>(amount<int>("--threads", "a whole number of 0 or more", text, text));
  });
  section.flag("--topology", o.topology, "Report open edges, non-manifold edges and parts, before and after");
  section.flag("--json", o.json, "Write the report to standard output as JSON");
  section.flag("-q,--quiet", o.quiet, "Print nothing but errors");
  section.flag("-v,--verbose", o.verbose, "Also print the time of each stage");
}

void check(const Options& o) {
  const auto require = [](bool holds, const char* complaint) {
    if (!holds) throw Error(ErrorCode::invalid_argument, complaint);
  };
  require(!o.inputs.empty(), "no input; try: meshweld part.stl -o part.ply, or meshweld --help");
  require(!o.output.empty(), "no output; add -o FILE");
  require((o.output == "-" ? 1 : 0) + (o.remap == "-" ? 1 : 0) + (o.json ? 1 : 0) < 2,
          "only one of -o -, --remap - and --json can have standard output");
  const auto same_file = [&](const std::string& other) {
    std::error_code error;
    return other != "-" && std::filesystem::weakly_canonical(std::filesystem::absolute(other), error) ==
                               std::filesystem::weakly_canonical(std::filesystem::absolute(o.remap), error);
  };
  require(o.remap.empty() || !(same_file(o.output) || std::ranges::any_of(o.inputs, same_file)),
          "--remap would overwrite a mesh");
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options o;
  CLI::App app("Merges duplicate and near-duplicate vertices of a mesh, and reindexes its faces.", "meshweld");
  app.get_formatter()->column_width(34);
  app.footer(examples);
  app.set_version_flag("--version", std::string("meshweld ") + version());
  app.add_option("INPUT", o.inputs, "A mesh file; - is standard input")->type_name("")->expected(0, 1);
  add_files({app, "Files"}, o);
  add_merging({app, "What merges"}, o);
  add_clean_up({app, "Clean-up"}, o.weld);
  add_running({app, "Running"}, o);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& shown) {
    print_data(std::string(shown.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::CallForHelp&) {
    print_data(app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorCode::invalid_argument, std::string(error.what()) + "; see meshweld --help");
  }
  check(o);
  o.read.threads = o.write.threads = o.weld.weld.execution.threads;
  o.write.ignore = o.weld.ignore;
  if (o.tolerance.kind == Tolerance::Kind::automatic) o.topology = true;  // It shows whether the cracks closed.
  return o;
}

}  // namespace meshweld::app
