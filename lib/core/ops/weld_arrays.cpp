// Carries out a plan on a caller's arrays, with the calls of apply.hpp or their twins in cuda.hpp.
#include "meshweld/weld_arrays.hpp"

#include <bit>

#include "base/message.hpp"
#include "base/text.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/columns.hpp"
#include "mesh/usage.hpp"
#include "mesh/validate.hpp"
#include "meshweld/remap.hpp"
#include "ops/plan.hpp"
#include "ops/scope.hpp"
#include "platform/call.hpp"

namespace meshweld::detail {
namespace {

void* writable(const View& made) { return const_cast<void*>(made.data); }
u32* entries_of(const View& table) { return static_cast<u32*>(writable(table)); }
std::span<const u32> span_of(const View& table) { return {entries_of(table), table.count * table.components}; }
FaceView face_view_of(const View& table) { return {span_of(table), {}, table.components}; }

/// The bits that a type has for an index. The largest table entry stands for none.
int index_bits(Scalar type) {
  const bool is_signed = static_cast<int>(type) % 2 == 0;
  return static_cast<int>(8 * size_of(type)) - (is_signed ? 1 : 0);
}

class ArrayWeld {
 public:
  ArrayWeld(const ArrayMesh& mesh, const MeshWeldOptions& options, const ArrayLibrary& library)
      : mesh_(mesh), options_(options), library_(library), how_(options.weld), old_{mesh.positions} {
    how_.execution = without_handler(how_.execution);
    const std::vector<Attribute> matched = match_attributes(mesh.attributes, options);
    for (std::size_t place = 0; place < matched.size(); ++place) {
      const Column column{.name = mesh.attributes[place].name, .components = mesh.attributes[place].values.components};
      if (options.normals.kind != Normals::Kind::keep && is_called(column, "normal")) continue;
      places_.push_back(place);
      old_.attributes.push_back(matched[place]);
    }
    result_.attributes.resize(matched.size());
    result_.report.device = is_on_gpu() ? Device::cuda : Device::cpu;
  }

  void carry_out(Step step) {
    switch (step) {
      case Step::search: return search();
      case Step::merge: return options_.merge == Merge::mean ? make_means() : void();  // Others wait to be needed.
      case Step::clean_faces: return clean_faces();
      case Step::merge_corner_values: return;  // Arrays have none.
      case Step::drop_unused: return drop_unused();
      case Step::normals: return options_.normals.kind == Normals::Kind::compute ? add_normals() : void();
      default: refuse_step(step, "on arrays");
    }
  }

  void find_topology() {
    if (result_.topology) return;
    const FaceView faces = face_view_of(as_table(faces_for("topology")));
    const u64 count = result_.sources.count;
    result_.topology = is_on_gpu() ? cuda::topology(faces, count, workspace(), stream()) : topology(faces, count);
  }

  WeldedArrays finish() {
    make_vertices();
    result_.positions = vertices_.front();
    for (std::size_t k = 0; k < places_.size(); ++k) result_.attributes[places_[k]] = vertices_[1 + k];
    return std::move(result_);
  }

 private:
  // ---- The steps ----

  void search() {
    const u64 count = old_.positions.count;
    how_.tolerance = find_tolerance();
    if (options_.boundary_only) label_open_vertices();
    result_.remap = make_table(count);
    result_.sources = make_table(count);
    result_.anchors = has_attributes() ? make_table(count) : result_.sources;
    const WeldBuffers out{entries_of(result_.remap), entries_of(result_.sources),
                          has_attributes() ? entries_of(result_.anchors) : nullptr};
    result_.sources.count =
        is_on_gpu() ? cuda::weld_into(old_, out, workspace(), how_, stream()) : weld_into(old_, out, how_);
    result_.anchors.count = result_.sources.count;
    result_.report.tolerance = how_.tolerance;
    if (how_.tolerance == 0 && !has_attributes()) return;  // There are no effects, and asking would wait for a GPU.

    const WeldEffects effects = is_on_gpu() ? cuda::weld_effects(old_, tables(), how_, workspace(), stream())
                                            : weld_effects(old_, tables(), how_);
    result_.report.largest_move = effects.largest_move;
    result_.report.kept_apart = effects.kept_apart;
    for (const std::size_t k : effects.kept_apart_by)
      result_.report.kept_apart_by.push_back(mesh_.attributes[places_[k]].name);
  }

  double find_tolerance() {
    const Tolerance& tolerance = options_.tolerance;
    if (tolerance.is_exact()) return how_.tolerance;
    if (tolerance.kind() == Tolerance::Kind::distance) return tolerance.distance_for({});
    const View& positions = old_.positions;
    if (tolerance.kind() == Tolerance::Kind::percent) {
      const Bounds box =
          is_on_gpu() ? cuda::bounds(positions, workspace(), stream()) : bounds(positions, how_.execution);
      return tolerance.distance_for(view_of(std::array{box.min, box.max}));
    }
    if (!mesh_.faces && mesh_.soup_corners == 0) {
      fail(ErrorCode::invalid_argument,
           "'auto' looks for cracks between faces; without them, the tolerance is a distance or a percentage");
    }
    const FaceView faces = face_view_of(mesh_.faces ? copy_as(*mesh_.faces, Scalar::int32)
                                                    : as_soup(library_.count_up(positions.count), Scalar::int32));
    return is_on_gpu() ? cuda::crack_tolerance(positions, faces, workspace(), stream())
                       : crack_tolerance(positions, faces, how_.execution);
  }

  /// In a soup all are open.
  void label_open_vertices() {
    if (mesh_.soup_corners != 0) return;
    if (!mesh_.faces) fail(ErrorCode::invalid_argument, "`boundary_only` needs faces");
    if (is_on_gpu()) fail(ErrorCode::unsupported, "`boundary_only` cannot work on a GPU");
    const std::span<const u32> indices = span_of(copy_as(*mesh_.faces, Scalar::int32));
    const Mesh bare{.positions = make_column("position", old_.positions),
                    .faces = {.indices = {indices.begin(), indices.end()}, .arity = mesh_.faces->components}};
    check_mesh(bare);
    labels_ = scope_labels(bare, {.boundary_only = true});
    old_.labels = labels_.data();
  }

  void make_means() {
    const VertexBuffers out = make_room_for_vertices();
    std::vector<Mean> kinds;
    for (const std::size_t place : places_) {
      const auto& [name, values] = mesh_.attributes[place];
      kinds.push_back(mean_for({.name = name, .type = values.type}));
    }
    result_.report.largest_move = is_on_gpu()
                                      ? cuda::apply_means(old_, tables(), kinds, out, how_, workspace(), stream())
                                      : apply_means(old_, tables(), kinds, out, how_);
  }

  /// It reindexes them in the same pass. A soup's faces are the remap itself.
  void clean_faces() {
    if (!mesh_.faces && mesh_.soup_corners == 0) return;
    FaceRows rows{mesh_.faces ? *mesh_.faces : as_soup(result_.remap.data, Scalar::uint32)};
    if (mesh_.faces) rows.remap = span_of(result_.remap);
    View faces = make(rows.indices.count, rows.indices.components, mesh_.faces ? rows.indices.type : Scalar::int32);
    View sources = make_table(rows.indices.count);
    CleanOptions cleaning{.keep_degenerate = options_.keep_degenerate,
                          .drop_duplicates = options_.drop_duplicate_faces};
    if (result_.report.kept_apart != 0 && !options_.deformable) cleaning.clusters = span_of(result_.anchors);
    const FaceBuffers out{
        .indices = writable(faces), .face_sources = entries_of(sources), .sources_only_if_dropped = true};
    const FaceCounts counts = is_on_gpu() ? clean_on_gpu(rows, out, cleaning) : clean_faces_into(rows, out, cleaning);

    result_.report.degenerate_faces = counts.degenerate;
    result_.report.duplicate_faces = counts.duplicates;
    faces.count = counts.faces;
    sources.count = counts.faces;
    result_.faces = faces;
    if (counts.faces != rows.indices.count) result_.face_sources = sources;
  }

  FaceCounts clean_on_gpu(const FaceRows& rows, const FaceBuffers& out, const CleanOptions& cleaning) {
    try {
      return cuda::clean_faces_into(rows, out, workspace(), cleaning, stream());
    } catch (const Error& error) {
      // That names only the face. Reindexing fails too, and names the index, as the CPU does.
      if (error.code() == ErrorCode::index_out_of_range && rows.remap)
        cuda::reindex(rows.indices, *rows.remap, out.indices, workspace(), stream());
      throw;
    }
  }

  void drop_unused() {
    const View faces = faces_for("drop_unused");
    const u64 count = result_.sources.count;
    const View renumbering = make_table(count);
    View kept = make_table(count);
    const std::array indices{as_indices(faces)};
    kept.count = is_on_gpu() ? cuda::find_used_vertices(indices, count, entries_of(renumbering), entries_of(kept),
                                                        workspace(), stream())
                             : find_used_vertices(indices, count, entries_of(renumbering), entries_of(kept));
    result_.report.unused_vertices = count - kept.count;
    if (kept.count == count) return;

    result_.faces = make(faces.count, faces.components, faces.type);
    if (is_on_gpu()) {
      cuda::reindex(indices[0], span_of(renumbering), writable(*result_.faces), workspace(), stream());
    } else {
      reindex(indices[0], span_of(renumbering), writable(*result_.faces));
    }
    result_.remap = rows_of(renumbering, result_.remap);
    take_vertices(kept);
  }

  void add_normals() {
    const View faces = faces_for("normals");
    make_vertices();
    const View& positions = vertices_.front();
    const View indices = as_table(faces);
    const u64 room = positions.count + faces.count * faces.components;
    View normals = make(room, 3, Scalar::float32);
    View sources = make_table(room);
    const NormalBuffers out{entries_of(indices), static_cast<float*>(writable(normals)), entries_of(sources)};
    NormalOptions shading{.angle = options_.normals.angle, .execution = how_.execution};
    if (has_attributes()) shading.clusters = span_of(result_.anchors);
    sources.count = is_on_gpu()
                        ? cuda::find_normals_into(positions, face_view_of(indices), out, workspace(), shading, stream())
                        : find_normals_into(positions, face_view_of(indices), out, shading);
    normals.count = sources.count;
    result_.normals = normals;
    result_.report.crease_vertices = sources.count - positions.count;
    if (result_.report.crease_vertices == 0) return;

    if (static_cast<int>(std::bit_width(sources.count - 1)) > index_bits(as_indices(faces).type)) {
      fail(ErrorCode::invalid_argument, "creases make {} vertices, which the faces' {} cannot number", sources.count,
           name_of(faces.type));
    }
    if (indices.data != faces.data) result_.faces = copy_as(indices, faces.type);
    take_vertices(sources);
  }

  // ---- The new vertices ----

  VertexBuffers make_room_for_vertices() {
    const auto room_like = [&](const View& old) {
      return Destination{writable(vertices_.emplace_back(make(result_.sources.count, old.components, old.type)))};
    };
    VertexBuffers out{room_like(old_.positions)};
    for (const Attribute& attribute : old_.attributes) out.attributes.push_back(room_like(attribute.values));
    return out;
  }

  void make_vertices() {
    if (!vertices_.empty()) return;
    if (!has_attributes() && how_.order == Order::first) {
      // This is all that `apply_weld` would write, and on a GPU it would first spend a pass and a wait on the tables.
      vertices_.push_back(rows_of(old_.positions, result_.anchors));
      return;
    }
    const VertexBuffers out = make_room_for_vertices();
    if (is_on_gpu()) return cuda::apply_weld(old_, tables(), out, how_, workspace(), stream());
    apply_weld(old_, tables(), out, how_);
  }

  /// Keeps these of the new vertices, in this order.
  void take_vertices(const View& chosen) {
    result_.sources = rows_of(result_.sources, chosen);
    result_.anchors = has_attributes() ? rows_of(result_.anchors, chosen) : result_.sources;
    for (View& array : vertices_) array = rows_of(array, chosen);
  }

  // ---- Arrays ----

  [[nodiscard]] View make(u64 rows, u32 components, Scalar type) const {
    return {library_.make(rows, components, type), rows, type, components};
  }
  [[nodiscard]] View make_table(u64 rows) const { return make(rows, 1, Scalar::int32); }
  [[nodiscard]] View copy_as(const View& integers, Scalar type) const {
    if (integers.count == 0) return make(0, integers.components, type);
    return {library_.copy_as(integers, type), integers.count, type, integers.components};
  }
  [[nodiscard]] View as_table(const View& faces) const {
    return size_of(faces.type) == sizeof(u32) ? faces : copy_as(faces, Scalar::int32);
  }
  [[nodiscard]] View as_soup(const void* table, Scalar type) const {
    return {table, old_.positions.count / mesh_.soup_corners, type, mesh_.soup_corners};
  }
  /// A soup's faces are a table, whose entries have no sign.
  [[nodiscard]] View as_indices(View faces) const {
    if (!mesh_.faces) faces.type = Scalar::uint32;
    return faces;
  }

  [[nodiscard]] View rows_of(const View& from, const View& chosen) const {
    const View to = make(chosen.count, from.components, from.type);
    if (is_on_gpu()) {
      cuda::gather(from, span_of(chosen), writable(to), 0, workspace(), stream());
    } else {
      gather(from, span_of(chosen), writable(to));
    }
    return to;
  }

  [[nodiscard]] View faces_for(const char* option) const {
    if (!result_.faces) fail(ErrorCode::invalid_argument, "`{}` needs faces", option);
    return *result_.faces;
  }

  [[nodiscard]] WeldView tables() const {
    return {span_of(result_.remap), span_of(result_.sources), span_of(result_.anchors)};
  }
  [[nodiscard]] bool has_attributes() const { return !old_.attributes.empty(); }
  [[nodiscard]] bool is_on_gpu() const { return library_.workspace != nullptr; }
  [[nodiscard]] cuda::Workspace& workspace() const { return *library_.workspace; }
  [[nodiscard]] cuda::Stream stream() const { return library_.stream; }

  const ArrayMesh& mesh_;
  const MeshWeldOptions& options_;
  const ArrayLibrary& library_;
  WeldOptions how_;
  Vertices old_;                     ///< Without the normals that are to be replaced.
  std::vector<std::size_t> places_;  ///< Of its attributes among the mesh's.
  Array<u32> labels_;
  std::vector<View> vertices_;  ///< The new positions and then the attributes, once they are made.
  WeldedArrays result_;
};

}  // namespace

WeldedArrays weld_arrays(const ArrayMesh& mesh, const MeshWeldOptions& options, bool finds_topology,
                         const ArrayLibrary& library) {
  const Plan plan(options);
  WeldedArrays result;
  run_call(options.weld.execution.threads, options.weld.execution.on_progress, [&] {
    ArrayWeld weld(mesh, options, library);
    plan.run([&](Step step) {
      if (step == Step::normals && finds_topology) weld.find_topology();
      weld.carry_out(step);
    });
    if (finds_topology) weld.find_topology();
    result = weld.finish();
  });
  return result;
}

}  // namespace meshweld::detail
