// The steps of meshweld/apply.hpp on arrays, on whichever device holds them.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <span>

#include "meshweld/cuda.hpp"
#include "meshweld/remap.hpp"
#include "options.hpp"

namespace meshweld::python {
namespace {

using Output = nb::ndarray<nb::c_contig>;
using Optional = std::optional<Output>;
using NamedInputs = std::vector<std::tuple<std::string, Input>>;

std::uint32_t* table(const Optional& array) { return array ? static_cast<std::uint32_t*>(array->data()) : nullptr; }
std::span<const std::uint32_t> span_of(const Output& array) { return {table(array), array.size()}; }
FaceView face_view_of(const Output& rows) { return {span_of(rows), {}, static_cast<std::uint32_t>(rows.shape(1))}; }
Destination destination_of(const Optional& array) { return {array ? array->data() : nullptr}; }

/// The options of one call of the package, and where it runs. Tables are 32-bit integers, signed or not.
class Runner {
 public:
  explicit Runner(const nb::dict& options) : options_(weld_options_from(options)) {}

  /// `allocate(bytes)` returns a device address that stays valid for as long as this runner is used.
  Runner(const nb::dict& options, std::uintptr_t stream, const nb::callable& allocate)
      : options_(weld_options_from(options)),
        stream_(reinterpret_cast<cuda::Stream>(stream)),  // NOLINT(performance-no-int-to-ptr)
        workspace_(cuda::Allocator{[allocate](std::size_t bytes) {
          const nb::gil_scoped_acquire lock;
          const auto address = nb::cast<std::uintptr_t>(allocate(bytes));
          return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
        }}) {}

  [[nodiscard]] bool tolerance_needs_faces() const { return options_.tolerance.kind() == Tolerance::Kind::automatic; }

  double crack_tolerance(const Input& positions, const Output& faces) {
    const View points = view_from(positions);
    const FaceView rows = face_view_of(faces);
    double distance = 0;
    run([&] { distance = meshweld::crack_tolerance(points, rows, options_.weld.execution); },
        [&] { distance = cuda::crack_tolerance(points, rows, *workspace_, stream_); });
    return distance;
  }

  /// For any other tolerance. Only a percentage reads the positions.
  double distance_for(const Input& positions) {
    const bool is_percentage = options_.tolerance.kind() == Tolerance::Kind::percent;
    const Bounds box = is_percentage ? find_bounds(positions) : Bounds();
    const std::array corners{box.min, box.max};
    return options_.tolerance.distance_for(view_of(corners));
  }

  std::uint64_t weld(const Input& positions, const NamedInputs& attributes, double distance, const Output& remap,
                     const Output& sources, const Optional& anchors) {
    const Vertices vertices = vertices_of(positions, attributes);
    const WeldBuffers out{table(remap), table(sources), table(anchors)};
    const WeldOptions options = options_for(distance);
    const nb::gil_scoped_release unlock;
    return workspace_ ? cuda::weld_into(vertices, out, *workspace_, options, stream_)
                      : weld_into(vertices, out, options);
  }

  auto effects(const Input& positions, const NamedInputs& attributes, double distance, const Output& remap,
               const Output& sources, const Output& anchors) {
    const Vertices vertices = vertices_of(positions, attributes);
    const WeldView tables{span_of(remap), span_of(sources), span_of(anchors)};
    const WeldOptions options = options_for(distance);
    WeldEffects found;
    run([&] { found = weld_effects(vertices, tables, options); },
        [&] { found = cuda::weld_effects(vertices, tables, options, *workspace_, stream_); });
    return std::tuple{found.largest_move, found.kept_apart, found.kept_apart_by};
  }

  auto clean_faces(const Input& faces, const Optional& remap, const Output& to, const Optional& clusters,
                   const Output& kept) {
    FaceRows rows{view_from(faces)};
    if (remap) rows.remap = span_of(*remap);
    CleanOptions options{.keep_degenerate = options_.keep_degenerate, .drop_duplicates = options_.drop_duplicate_faces};
    if (clusters && !options_.deformable) options.clusters = span_of(*clusters);
    const FaceBuffers out{.indices = to.data(), .face_sources = table(kept), .sources_only_if_dropped = true};
    FaceCounts counts;
    run([&] { counts = clean_faces_into(rows, out, options); }, [&] { counts = clean_on_gpu(rows, out, options); });
    return std::tuple{counts.faces, counts.degenerate, counts.duplicates};
  }

  std::uint64_t find_used(const Input& faces, const Output& remap, const Output& kept) {
    const std::array indices{view_from(faces)};
    const std::uint64_t count = remap.size();
    std::uint32_t* const new_numbers = table(remap);
    std::uint32_t* const old_numbers = table(kept);
    std::uint64_t used = 0;
    run([&] { used = find_used_vertices(indices, count, new_numbers, old_numbers); },
        [&] { used = cuda::find_used_vertices(indices, count, new_numbers, old_numbers, *workspace_, stream_); });
    return used;
  }

  /// Rows without a destination are skipped.
  void apply(const Input& positions, const NamedInputs& attributes, const Output& sources, const Output& anchors,
             const Optional& new_positions, const std::vector<Optional>& new_attributes) {
    if (attributes.empty() && options_.weld.order == Order::first) {
      // This is all that `apply_weld` would write, and on a GPU it would first spend a pass and a wait on the tables.
      if (new_positions) gather(positions, anchors, *new_positions);
      return;
    }
    const Vertices vertices = vertices_of(positions, attributes);
    const WeldView tables{.sources = span_of(sources), .anchors = span_of(anchors)};
    VertexBuffers out{destination_of(new_positions)};
    for (const Optional& array : new_attributes) out.attributes.push_back(destination_of(array));
    run([&] { apply_weld(vertices, tables, out, options_.weld); },
        [&] { cuda::apply_weld(vertices, tables, out, options_.weld, *workspace_, stream_); });
  }

  /// Returns the largest move.
  double average(const Input& positions, const NamedInputs& attributes, const Output& remap, const Output& sources,
                 const Output& anchors, const Output& new_positions, const std::vector<Output>& new_attributes) {
    const Vertices vertices = vertices_of(positions, attributes);
    const WeldView tables{span_of(remap), span_of(sources), span_of(anchors)};
    VertexBuffers out{destination_of(new_positions)};
    for (const Output& array : new_attributes) out.attributes.push_back(destination_of(array));
    std::vector<Mean> kinds;
    kinds.reserve(attributes.size());
    for (const auto& [name, values] : attributes)
      kinds.push_back(mean_for({.name = name, .type = view_from(values).type}));
    double move = 0;
    run([&] { move = apply_means(vertices, tables, kinds, out, options_.weld); },
        [&] { move = cuda::apply_means(vertices, tables, kinds, out, options_.weld, *workspace_, stream_); });
    return move;
  }

  [[nodiscard]] bool computes_normals() const { return options_.normals.kind == Normals::Kind::compute; }
  [[nodiscard]] bool keeps_normals() const { return options_.normals.kind == Normals::Kind::keep; }

  /// It renumbers the faces in place.
  std::uint64_t normals(const Input& positions, const Output& faces, const Optional& clusters, const Output& normals,
                        const Output& sources) {
    const View points = view_from(positions);
    const FaceView rows = face_view_of(faces);
    const NormalBuffers out{table(faces), static_cast<float*>(normals.data()), table(sources)};
    NormalOptions options{.angle = options_.normals.angle, .execution = options_.weld.execution};
    if (clusters) options.clusters = span_of(*clusters);
    std::uint64_t count = 0;
    run([&] { count = find_normals_into(points, rows, out, options); },
        [&] { count = cuda::find_normals_into(points, rows, out, *workspace_, options, stream_); });
    return count;
  }

  auto topology(const Output& faces, std::uint64_t vertex_count) {
    const FaceView rows = face_view_of(faces);
    Topology found;
    run([&] { found = meshweld::topology(rows, vertex_count); },
        [&] { found = cuda::topology(rows, vertex_count, *workspace_, stream_); });
    return std::tuple{found.edges, found.open_edges, found.non_manifold_edges, found.parts, found.watertight()};
  }

  void gather(const Input& from, const Output& rows, const Output& to) {
    const View source = view_from(from);
    const auto list = span_of(rows);
    run([&] { meshweld::gather(source, list, to.data()); },
        [&] { cuda::gather(source, list, to.data(), 0, *workspace_, stream_); });
  }

  void reindex(const Input& indices, const Output& remap, const Output& to) {
    const View from = view_from(indices);
    const auto list = span_of(remap);
    run([&] { meshweld::reindex(from, list, to.data()); },
        [&] { cuda::reindex(from, list, to.data(), *workspace_, stream_); });
  }

  auto bounds(const Input& positions) {
    const Bounds box = find_bounds(positions);
    return std::tuple{box.min, box.max, box.centroid, box.min_index, box.max_index, box.count};
  }

 private:
  template <class OnCpu, class OnGpu>
  void run(const OnCpu& on_cpu, const OnGpu& on_gpu) const {
    const nb::gil_scoped_release unlock;
    if (workspace_) {
      on_gpu();
    } else {
      limit_threads(options_.weld.execution.threads, on_cpu);
    }
  }

  [[nodiscard]] Vertices vertices_of(const Input& positions, const NamedInputs& attributes) const {
    std::vector<NamedView> views;
    views.reserve(attributes.size());
    for (const auto& [name, values] : attributes) views.push_back({name, view_from(values)});
    return {view_from(positions), match_attributes(views, options_)};
  }

  [[nodiscard]] WeldOptions options_for(double distance) const {
    WeldOptions options = options_.weld;
    options.tolerance = distance;
    return options;
  }

  Bounds find_bounds(const Input& positions) {
    const View view = view_from(positions);
    Bounds box;
    run([&] { box = meshweld::bounds(view, options_.weld.execution); },
        [&] { box = cuda::bounds(view, *workspace_, stream_); });
    return box;
  }

  FaceCounts clean_on_gpu(const FaceRows& rows, const FaceBuffers& out, const CleanOptions& options) {
    cuda::Workspace& workspace = workspace_.value();  // NOLINT(bugprone-unchecked-optional-access)
    try {
      return cuda::clean_faces_into(rows, out, workspace, options, stream_);
    } catch (const Error& error) {
      // That names only the face. Reindexing fails too, and names the index, as the CPU does.
      if (error.code() == ErrorCode::index_out_of_range && rows.remap)
        cuda::reindex(rows.indices, *rows.remap, out.indices, workspace, stream_);
      throw;
    }
  }

  MeshWeldOptions options_;
  cuda::Stream stream_ = nullptr;
  std::optional<cuda::Workspace> workspace_;
};

}  // namespace

void bind_arrays(nb::module_& module) {
  const auto array = [] { return nb::arg().noconvert(); };  // A converted copy of an output would swallow the result.
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<const nb::dict&>())
      .def(nb::init<const nb::dict&, std::uintptr_t, const nb::callable&>())
      .def("tolerance_needs_faces", &Runner::tolerance_needs_faces)
      .def("crack_tolerance", &Runner::crack_tolerance, array(), array())
      .def("distance_for", &Runner::distance_for, array())
      .def("weld", &Runner::weld, array(), array(), nb::arg(), array(), array(), array().none())
      .def("effects", &Runner::effects, array(), array(), nb::arg(), array(), array(), array())
      .def("clean_faces", &Runner::clean_faces, array(), array().none(), array(), array().none(), array())
      .def("find_used", &Runner::find_used, array(), array(), array())
      .def("apply", &Runner::apply, array(), array(), array(), array(), array().none(), array())
      .def("average", &Runner::average, array(), array(), array(), array(), array(), array(), array())
      .def("computes_normals", &Runner::computes_normals)
      .def("keeps_normals", &Runner::keeps_normals)
      .def("normals", &Runner::normals, array(), array(), array().none(), array(), array())
      .def("topology", &Runner::topology, array(), nb::arg())
      .def("gather", &Runner::gather, array(), array(), array())
      .def("reindex", &Runner::reindex, array(), array(), array())
      .def("bounds", &Runner::bounds, array());
}

}  // namespace meshweld::python
