// The table of options. The command's flags, help, man page and completion, Python's keywords and their types, and the
// refusal of an option where it cannot work are all made from it.
#include "jobs/options.hpp"

#include <cmath>

#include "jobs/option_values.hpp"
#include "ops/plan.hpp"
#include "platform/call.hpp"

namespace meshweld {
namespace io {
namespace {

// ---- Fields ----

/// The field of any struct inside the options.
template <class Options, class Value, class Owner>
auto& value_in(Options& options, Value Owner::*member) {
  if constexpr (std::is_same_v<Owner, FileWeldOptions>) {
    return options.*member;
  } else if constexpr (std::is_same_v<Owner, MeshWeldOptions>) {
    return options.mesh.*member;
  } else if constexpr (std::is_same_v<Owner, WeldOptions>) {
    return options.mesh.weld.*member;
  } else {
    return options.mesh.weld.execution.*member;
  }
}

using Setter = void (*)(FileWeldOptions& options, const OptionText& given);

struct OptionField {
  Setter set;
  bool (*differs)(const FileWeldOptions& a, const FileWeldOptions& b);
  bool is_list;
};

template <auto member>
constexpr OptionField field(Setter set) {
  using Value = std::remove_reference_t<decltype(value_in(std::declval<FileWeldOptions&>(), member))>;
  const auto differs = [](const FileWeldOptions& a, const FileWeldOptions& b) {
    return value_in(a, member) != value_in(b, member);
  };
  return {set, differs,
          std::is_same_v<Value, std::vector<std::string>> || std::is_same_v<Value, std::map<std::string, double>> ||
              std::is_same_v<Value, Requirement>};
}

template <auto member>
constexpr OptionField field() {
  return field<member>(
      [](FileWeldOptions& options, const OptionText& given) { parse_into(value_in(options, member), given); });
}

void set_device(FileWeldOptions& options, const OptionText& given) {
  constexpr std::string_view numbered = "cuda:";
  Execution& execution = options.mesh.weld.execution;
  if (!starts_like(given.text, numbered)) return parse_into(execution.device, given);
  execution.device = Device::cuda;
  execution.cuda_index = given.amount<int>(given.text.substr(numbered.size()), "a GPU's number after 'cuda:'");
}

/// From text such as "128M" or "1.5G", in which K, M, G and T are powers of 1024.
void set_memory_limit(FileWeldOptions& options, const OptionText& given) {
  const std::string_view text = given.text;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit = lower(trim(text.substr(end - text.data())));
  constexpr std::string_view prefixes = "kmgt";
  const std::size_t prefix = unit.empty() ? std::string_view::npos : prefixes.find(unit.front());
  if (prefix != std::string_view::npos) {
    constexpr int bits_for_each_prefix = 10;
    number = std::ldexp(number, bits_for_each_prefix * static_cast<int>(prefix + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  constexpr double largest = 0x1p63;
  if (error != std::errc() || !(unit.empty() || unit == "b") || !(number >= 1 && number <= largest))
    given.refuse("a size such as 512M or 8G");
  options.memory_limit = static_cast<u64>(number);
}

// ---- Needs ----

constexpr Needs works_anywhere{.whole_mesh = false, .reach = Reach::nothing};
constexpr Needs on_vertices{.whole_mesh = false, .reach = Reach::vertices};
constexpr Needs in_one_place{.reach = Reach::nothing};

Needs needs_of_tolerance(const FileWeldOptions& options) {
  if (options.mesh.tolerance.kind() == Tolerance::Kind::automatic) return {.value = " auto"};
  return uses_tolerance(options.mesh) ? on_vertices : works_anywhere;
}

Needs needs_of_normals(const FileWeldOptions& options) {
  if (options.mesh.normals.kind == Normals::Kind::keep) return works_anywhere;
  return options.mesh.normals.kind == Normals::Kind::drop ? on_vertices : Needs();
}

Needs needs_of_requirement(const FileWeldOptions& options) {
  return concerns_topology(options.require) ? Needs() : works_anywhere;
}

// ---- The table ----

constexpr unsigned welds_files = OptionInfo::welding_files | OptionInfo::welding_batches;
constexpr unsigned welds_meshes = welds_files | OptionInfo::welding_meshes;
constexpr unsigned welds = welds_meshes | OptionInfo::welding_arrays;
constexpr unsigned matches = welds | OptionInfo::welding_across_ranks | OptionInfo::comparing;
constexpr unsigned writes = welds_files | OptionInfo::writing;
constexpr unsigned draws = OptionInfo::welding_files | OptionInfo::inspecting;
constexpr unsigned reads =
    welds_files | OptionInfo::reading | OptionInfo::inspecting | OptionInfo::previewing | OptionInfo::comparing;
constexpr unsigned picks_device =
    welds_meshes | OptionInfo::welding_across_ranks | OptionInfo::inspecting | OptionInfo::comparing;
constexpr unsigned every_call = matches | reads | writes;

struct OptionRow {
  OptionInfo info;
  OptionField field;
  Needs needs{};
  Needs (*needs_of_value)(const FileWeldOptions&) = nullptr;  ///< Where they depend on it.
};

constexpr auto option_table = std::to_array<OptionRow>({
    {{"format", "Output", "EXT", "The format to write, if not the output's extension", writes},
     field<&FileWeldOptions::format>(),
     works_anywhere},
    {{"encoding", "", "keep|ascii|binary", "How to write PLY or STL", writes},
     field<&FileWeldOptions::encoding>(),
     works_anywhere},
    {{"precision", "Output", "keep|float|double",
      "The type of the positions; in PLY, float also writes byte colours and float UVs", writes},
     field<&FileWeldOptions::precision>(),
     works_anywhere},
    {{"copy_references", "Output", "", "Copy materials and textures beside an output in another folder, or into a GLB",
      writes},
     field<&FileWeldOptions::copy_references>(),
     works_anywhere},
    {{"remap", "Output", "FILE.npy", "Write each old vertex's new number", OptionInfo::welding_files},
     field<&FileWeldOptions::remap>(),
     works_anywhere},

    {{"tolerance", "Merging", "D|P%|auto",
      "Merge within a distance, a share of the bounding-box diagonal, or what closes the cracks", matches},
     field<&MeshWeldOptions::tolerance>(),
     on_vertices,
     needs_of_tolerance},
    {{"ignore", "Merging", "NAME,...", "Merge though these differ: normal, uv, color, a property, or all",
      matches | OptionInfo::writing},
     field<&MeshWeldOptions::ignore>(),
     on_vertices},
    {{"normal_angle", "Merging", "DEGREES", "Normals match up to this far apart", matches},
     field<&MeshWeldOptions::normal_angle>(),
     on_vertices},
    {{"attribute_tolerances", "Merging", "NAME=D", "Values of an attribute match up to this far apart", matches},
     field<&MeshWeldOptions::attribute_tolerances>(),
     on_vertices},
    {{"chain", "Merging", "", "Merge whatever steps within the tolerance connect", welds},
     field<&WeldOptions::chain>(),
     in_one_place},
    {{"order", "Merging", "first|sorted", "Keep input order (default), or sort by x, y, z", welds},
     field<&WeldOptions::order>(),
     {.reach = Reach::vertices, .value = " sorted"}},
    {{"per_object", "Merging", "", "Merge only inside an OBJ object, an STL solid or an input", welds_meshes},
     field<&MeshWeldOptions::per_object>(),
     in_one_place},
    {{"boundary_only", "Merging", "", "Merge only vertices on open edges", welds},
     field<&MeshWeldOptions::boundary_only>(),
     in_one_place},
    {{"merge", "Merging", "first|mean", "Which values a merged vertex takes (default first)", welds},
     field<&MeshWeldOptions::merge>(),
     {.reach = Reach::vertices, .value = " mean"}},
    {{"keep_solids", "", "", "Leave solids alone that the weld would make non-manifold", welds_meshes},
     field<&MeshWeldOptions::keep_solids>(),
     in_one_place},

    {{"keep_degenerate", "Clean-up", "", "Keep faces that collapse", welds},
     field<&MeshWeldOptions::keep_degenerate>(),
     works_anywhere},
    {{"drop_duplicate_faces", "Clean-up", "", "Drop repeats of a face; a reversed one stays", welds},
     field<&MeshWeldOptions::drop_duplicate_faces>(),
     {.whole_mesh = false}},
    {{"drop_unused", "Clean-up", "", "Drop vertices that nothing uses", welds},
     field<&MeshWeldOptions::drop_unused>(),
     on_vertices},
    {{"deformable", "", "", "Only merged vertices collapse a face, as if the mesh had a skin", welds},
     field<&MeshWeldOptions::deformable>(),
     works_anywhere},

    {{"repair", "Repair", "", "Drop needless faces, and `stitch`, `orient` and `manifold`", welds_meshes},
     field<&MeshWeldOptions::repair>()},
    {{"fill_holes", "Repair", "auto|all", "Do a `repair`, and fill the small holes, or all", welds_meshes},
     field<&MeshWeldOptions::fill_holes>()},
    {{"stitch", "Repair", "", "Close the cracks and T-junctions that the weld left open", welds_meshes},
     field<&MeshWeldOptions::stitch>()},
    {{"max_gap", "Repair", "D|P%|auto", "The widest gap to stitch (default auto: 0.1% of the size of its part)",
      welds_meshes | OptionInfo::inspecting},
     field<&MeshWeldOptions::max_gap>(),
     works_anywhere},
    {{"orient", "Repair", "", "Wind faces alike; closed parts face outward, and cavities inward", welds_meshes},
     field<&MeshWeldOptions::orient>()},
    {{"manifold", "Repair", "", "Give each sheet that meets at an edge or a vertex its own vertices", welds_meshes},
     field<&MeshWeldOptions::manifold>()},
    {{"separate_sheets", "", "", "After `manifold`, move the sheets that touch a little apart", welds_meshes},
     field<&MeshWeldOptions::separate_sheets>()},
    {{"across_primitives", "Repair", "", "Treat the primitives of a glTF mesh as one surface", welds_meshes},
     field<&MeshWeldOptions::across_primitives>(),
     works_anywhere},

    {{"normals", "Shading", "DEGREES|flat|drop", "New normals, smooth across edges that bend by less", welds},
     field<&MeshWeldOptions::normals>(),
     {},
     needs_of_normals},

    {{"scale", "Units and axes", "F", "Multiply all coordinates, before the weld; a negative one mirrors",
      welds_meshes},
     field<&MeshWeldOptions::scale>(),
     works_anywhere},
    {{"up", "Units and axes", "FROM:TO", "Turn one up axis into another, as in z:y", welds_meshes},
     field<&MeshWeldOptions::up>(),
     works_anywhere},

    {{"require", "Finding defects", "watertight|manifold|solid|clean|lossless",
      "Exit with status 1 if the result lacks this property; may be repeated", welds_files | OptionInfo::inspecting},
     field<&FileWeldOptions::require>(),
     works_anywhere,
     needs_of_requirement},
    {{"topology", "Finding defects", "", "Report topology before and after, and the defects that remain",
      welds_files | OptionInfo::welding_arrays},
     field<&FileWeldOptions::topology>()},

    {{"preview", "Reporting", "FILE.png", "Draw the mesh before and after, with its defects marked", draws},
     field<&FileWeldOptions::preview>(),
     in_one_place},
    {{"view", "Reporting", "X,Y,Z", "Draw it as seen from this direction", draws | OptionInfo::previewing},
     field<&FileWeldOptions::view>(),
     works_anywhere},

    {{"allow_outside_references", "Running", "", "Read materials, textures and buffers outside the input's folder",
      reads},
     field<&FileWeldOptions::allow_outside_references>(),
     works_anywhere},
    {{"device", "Running", "auto|cpu|cuda[:N]", "Where to weld; the result is the same", picks_device},
     field<&Execution::device>(set_device),
     works_anywhere},
    {{"cuda_index", "", "N", "The number of the GPU", picks_device}, field<&Execution::cuda_index>(), works_anywhere},
    {{"device_memory_limit", "", "N", "The most GPU memory to take, in bytes; 0 is what is free", picks_device},
     field<&Execution::device_memory_limit>(),
     works_anywhere},
    {{"threads", "Running", "N", "The most CPU threads to use; 0 (default) is all", every_call},
     field<&Execution::threads>(),
     works_anywhere},
    {{"memory_limit", "Running", "SIZE", "The most memory to take, as in 512M or 8G; a larger job goes in parts",
      welds_files},
     field<&FileWeldOptions::memory_limit>(set_memory_limit),
     works_anywhere},
    {{"temp_dir", "Running", "DIR", "Where a weld in parts keeps its temporary files (default: beside the output)",
      welds_files},
     field<&FileWeldOptions::temp_dir>(),
     works_anywhere},
});

}  // namespace

std::vector<Request> requests_in(const FileWeldOptions& options) {
  FileWeldOptions given = options;
  if (given.mesh.tolerance.is_exact()) given.mesh.tolerance = given.mesh.weld.tolerance;
  const FileWeldOptions defaults;
  std::vector<Request> requests;
  for (const OptionRow& row : option_table) {
    if (!row.field.differs(given, defaults)) continue;
    requests.push_back({row.info.name, row.needs_of_value != nullptr ? row.needs_of_value(given) : row.needs});
  }
  return requests;
}

bool is_plain_weld(const MeshWeldOptions& options) {
  FileWeldOptions given{.mesh = options};
  given.mesh.weld.execution = {};
  return requests_in(given).empty();
}

}  // namespace io

std::vector<OptionInfo> list_options() {
  std::vector<OptionInfo> options;
  for (const io::OptionRow& row : io::option_table) {
    OptionInfo& info = options.emplace_back(row.info);
    info.is_list = row.field.is_list;
    info.needs_whole_mesh = row.needs.whole_mesh;
    if (!info.shape.empty()) continue;
    FileWeldOptions switched_on;
    row.field.set(switched_on, {info.name, "true"});
    info.is_on_by_default = !row.field.differs(switched_on, {});
  }
  return options;
}

void set_option(FileWeldOptions& options, std::string_view name, std::string_view value) {
  for (const io::OptionRow& row : io::option_table) {
    if (row.info.name == name) return row.field.set(options, {name, value});
  }
  fail(ErrorCode::invalid_argument, "there is no option {}", quote(name));
}

ReadOptions read_options_of(const FileWeldOptions& options) {
  return {.threads = options.mesh.weld.execution.threads, .allow_outside_references = options.allow_outside_references};
}

WriteOptions write_options_of(const FileWeldOptions& options) {
  return {.format = options.format,
          .encoding = options.encoding,
          .precision = options.precision,
          .ignore = options.mesh.ignore,
          .threads = options.mesh.weld.execution.threads,
          .copy_references = options.copy_references};
}

InspectOptions inspect_options_of(const FileWeldOptions& options) {
  return {.allow_outside_references = options.allow_outside_references,
          .preview = options.preview,
          .execution = without_handler(options.mesh.weld.execution),
          .max_gap = options.mesh.max_gap,
          .view = options.view,
          .require = options.require};
}

DiffOptions diff_options_of(const FileWeldOptions& options) {
  return {.tolerance = options.mesh.tolerance,
          .compare = {.tolerance = options.mesh.weld.tolerance,
                      .ignore = options.mesh.ignore,
                      .normal_angle = options.mesh.normal_angle,
                      .attribute_tolerances = options.mesh.attribute_tolerances,
                      .execution = without_handler(options.mesh.weld.execution)},
          .allow_outside_references = options.allow_outside_references};
}

}  // namespace meshweld
