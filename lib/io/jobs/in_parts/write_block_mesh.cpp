// Shows a mesh in blocks to a writer, one window at a time: see formats/window.hpp.
#include "jobs/in_parts/write_block_mesh.hpp"

#include "blocks/query.hpp"
#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"
#include "formats/ply/ply.hpp"
#include "formats/ply/textures.hpp"
#include "formats/single_mesh.hpp"
#include "jobs/in_parts/fitting.hpp"
#include "jobs/in_parts/outline.hpp"
#include "jobs/in_parts/sections.hpp"
#include "jobs/in_parts/sharing.hpp"
#include "jobs/side_files.hpp"
#include "mesh/append.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

using blocks::Loaded;

Elements stand_in_faces(u64 count) { return {Array<u32>(3 * count, 0)}; }

/// Gives a copy of the outline the faces `own`, which are `range` of `total`, with stand-ins for the other parts.
void set_faces(Mesh& mesh, Elements own, Range range, u64 total, Window& window) {
  u64 next = 0;
  for (std::size_t p = 0; p < std::max<std::size_t>(mesh.parts.size(), 1); ++p) {
    const Range whole{p < mesh.parts.size() ? mesh.parts[p].first_face : 0,
                      p + 1 < mesh.parts.size() ? mesh.parts[p + 1].first_face : total};
    if (p < mesh.parts.size()) mesh.parts[p].first_face = next;
    const u64 here = overlap_of(whole, range).size();
    const bool needs_stand_in = here == 0 && whole.size() != 0;
    u64& stand_ins = whole.begin < range.begin ? window.stand_ins_before : window.stand_ins_after;
    if (needs_stand_in) ++stand_ins;
    next += needs_stand_in ? 1 : here;
  }
  const bool has_stand_ins = window.stand_ins_before + window.stand_ins_after != 0;
  const bool is_complete = are_alike(own.attributes, mesh.faces.attributes) &&
                           own.corner_attributes.size() == mesh.faces.corner_attributes.size();
  if (!has_stand_ins && is_complete) {
    mesh.faces = std::move(own);
    return;
  }
  append_elements(mesh.faces, stand_in_faces(window.stand_ins_before), 0);
  append_elements(mesh.faces, std::move(own), 0);
  append_elements(mesh.faces, stand_in_faces(window.stand_ins_after), 0);
}

Column with_rows(Column shape, const blocks::Kept<std::byte>& rows) {
  shape.data = rows.copy();
  return shape;
}

/// The numbers of windows: the frame, and then one for each block in each run of vertices.
class WindowWriter {
 public:
  WindowWriter(BlockMesh& mesh, const BlockOutput& to)
      : mesh_(mesh), blocks_(mesh.blocks), to_(to), narrowing_(survey_narrowing(mesh, to.codec, to.options)) {
    split_.runs = {{mesh.vertices}};
    if (&to.codec == &ply_codec) {
      prepare_ply();
    } else if (&to.codec == &obj_codec) {
      obj_ = pool_for_obj(mesh, to.name);
    } else {
      corner_positions_ = look_up_rows(blocks_, packed_positions(mesh), mesh.corners);
      mesh.corners.clear();
    }
    for (const VertexRun& run : split_.runs) vertex_total_ += run.vertices.starts.total();
    if (&to.codec == &ply_codec && vertex_total_ > max_vertices) {
      fail(ErrorCode::too_large, "{}: {} vertices are more than PLY can index; OBJ and STL can hold them", to.name,
           with_commas(vertex_total_));
    }
  }

  void run(FileReport& report) {
    Sections sections(blocks_, 1 + split_.runs.size() * blocks_.count());
    Consensus consensus;
    std::vector<u64> faces_written(blocks_.count());
    repeat_until_agreed(blocks_, consensus, [&](u32 block) {
      for (std::size_t run = 0; run < split_.runs.size(); ++run) {
        const u64 faces = write_rows(run, block, sections, consensus);
        if (run == 0) faces_written[block] = faces;
      }
    });
    const u64 face_total = blocks_.sum([&](u32 block) { return faces_written[block]; });

    if (to_.output != nullptr) {
      Window window = new_window(0, sections);
      window.is_frame = true;
      window.face_total = face_total;
      report.written = write_window(frame(window), window, *to_.output, consensus);
      sections.close(0);
    }
    report.written.vertices = vertex_total_;
    report.written.faces = face_total;
    report.bytes.after = sections.write(to_.output != nullptr ? &to_.output->main_file() : nullptr, to_.name);
    if (to_.output != nullptr) report.bytes.after += to_.output->bytes();
  }

 private:
  void prepare_ply() {
    Window window;
    Mesh probe = frame(window);
    Sink sink([](std::string_view /*bytes*/) {}, false);
    Notes unheard;
    Outputs outputs(unheard.inputs);
    Target nowhere{to_.name, {}, "", to_.options, sink, outputs, unheard};
    place_textures(probe, nowhere);
    const bool has_numbered_textures = find_column(probe.faces.attributes, texture_number_name) != nullptr;
    split_ = split_for_ply(mesh_, to_.options, has_numbered_textures, to_.name);
    for (const CornerPool& pool : mesh_.pools) corner_values_.push_back(look_up_rows(blocks_, pool.values, pool.rows));
  }

  Window new_window(u64 number, Sections& sections) const {
    sections.clear(number);
    return {
        .vertex_total = vertex_total_,
        .narrowing = narrowing_,
        .refers_forward = obj_.refers_forward,
        .write = [number, &sections](u64 section, std::string_view bytes) { sections.add(number, section, bytes); }};
  }

  WriteReport write_window(Mesh mesh, Window& window, Output& output, Consensus& consensus) const {
    for (const auto& [pool, usage] : {std::pair{&obj_.uvs, Usage::uv}, std::pair{&obj_.normals, Usage::normal}}) {
      if (pool->is_from_vertices) take_pooled_attribute(mesh, usage);
    }
    const Ballot ballot(consensus, "output");
    SingleMesh contents(std::move(mesh), std::string(to_.codec.traits.name), std::make_shared<Notes>());
    return output.write(contents, &window);
  }

  Mesh frame(Window& window) const {
    Mesh mesh = mesh_.outline;
    for (Part& part : mesh.parts) part.first_vertex = 0;
    if (mesh_.vertices.starts.total() != 0) add_stand_in_vertex(mesh);
    set_faces(mesh, {}, {0, 0}, mesh_.face_starts.total(), window);
    for (Column column : split_.columns) {
      column.data.assign(column.view().row_size(), std::byte{0});
      window.split_values.push_back(std::move(column));
    }
    return mesh;
  }

  /// Returns the number of faces written.
  u64 write_rows(std::size_t run, u32 block, Sections& sections, Consensus& consensus) const {
    const u64 number = 1 + run * blocks_.count() + block;
    Window window = new_window(number, sections);
    Mesh mesh = mesh_.outline;
    const bool has_faces = run == 0;
    Elements faces = has_faces ? mesh_.faces[block].load() : Elements();
    std::array<Loaded<u64>, obj_pools.size()> obj_rows;

    if (!to_.codec.traits.shared_vertices) {
      if (faces.size() == 0) return 0;
      show_as_soup(block, mesh, faces);
    } else {
      show_vertices(split_.runs[run], block, mesh, window);
    }
    if (&to_.codec == &ply_codec && has_faces) show_ply_corners(block, faces);
    if (&to_.codec == &obj_codec) {
      std::ranges::fill(faces.indices, 0);
      obj_rows = show_obj_pools(block, window);
    }
    const u64 first_face = mesh_.face_starts[block];
    const Range own{first_face, first_face + faces.size()};
    set_faces(mesh, std::move(faces), own, mesh_.face_starts.total(), window);

    Notes unheard;  // The frame tells of all that the windows have agreed on.
    Output output(nullptr, to_.options, unheard, to_.name);
    const u64 written = write_window(std::move(mesh), window, output, consensus).faces;
    sections.close(number);
    return written;
  }

  void show_as_soup(u32 block, Mesh& mesh, Elements& faces) const {
    mesh.positions.data = corner_positions_[block].copy();
    mesh.attributes.clear();
    mesh.faces.corner_attributes.clear();
    if (mesh.vertex_count() == 0) add_stand_in_vertex(mesh);
    for (Part& part : mesh.parts) part.first_vertex = 0;
    faces.indices = counting(faces.indices.size());
  }

  void show_vertices(const VertexRun& run, u32 block, Mesh& mesh, Window& window) const {
    set_vertices(mesh, run.vertices.rows[block].load());
    const u64 first = run.vertices.starts[block];
    for (Part& part : mesh.parts)
      part.first_vertex = std::clamp(part.first_vertex, first, first + mesh.vertex_count()) - first;
    for (std::size_t k = 0; k < split_.columns.size(); ++k)
      window.split_values.push_back(with_rows(split_.columns[k], run.split_values[k][block]));
  }

  void show_ply_corners(u32 block, Elements& faces) const {
    const Loaded<u64> corners = mesh_.corners[block].load();
    parallel_for(corners.size(),
                 [from = corners.data(), to = faces.indices.data()](u64 c) { to[c] = static_cast<u32>(from[c]); });
    for (std::size_t k = 0; k < mesh_.pools.size(); ++k) {
      const Loaded<u64> rows = mesh_.pools[k].rows[block].load();
      CornerColumn column{with_rows(mesh_.outline.faces.corner_attributes[k].values, corner_values_[k][block]),
                          Array<u32>(rows.size())};
      parallel_for(rows.size(),
                   [&](u64 c) { column.indices[c] = rows[c] == blocks::no_row ? no_index : static_cast<u32>(c); });
      faces.corner_attributes.push_back(std::move(column));
    }
  }

  /// The window points into what this returns.
  std::array<Loaded<u64>, obj_pools.size()> show_obj_pools(u32 block, Window& window) const {
    std::array<Loaded<u64>, obj_pools.size()> rows{mesh_.corners[block].load()};
    for (const auto& [pool, number] : {std::pair{&obj_.uvs, uv_pool}, std::pair{&obj_.normals, normal_pool}}) {
      if (pool->values.rows.empty()) continue;
      window.pools[number].values = with_rows(pool->shape, pool->values.values.rows[block]);
      rows[number] = pool->values.rows[block].load();
    }
    for (const ObjPool pool : obj_pools) window.pools[pool].rows = rows[pool];
    return rows;
  }

  BlockMesh& mesh_;
  const blocks::Blocks& blocks_;
  const BlockOutput& to_;
  Narrowing narrowing_;
  u64 vertex_total_ = 0;
  SplitVertices split_;
  std::vector<blocks::PerBlock<std::byte>> corner_values_;  ///< For PLY: those of each pool, for each corner.
  ObjPools obj_;
  blocks::PerBlock<std::byte> corner_positions_;  ///< For STL.
};

}  // namespace

void write_block_mesh(BlockMesh& mesh, const BlockOutput& to, FileReport& report) {
  WindowWriter(mesh, to).run(report);
}

void write_block_remap(const blocks::Blocks& blocks, blocks::PerBlock<u64> remap, u64 new_count, OutputFile* file,
                       const std::string& name) {
  const Scalar type = new_count > max_vertices ? Scalar::uint64 : Scalar::uint32;
  Sections sections(blocks, 1 + blocks.count());
  const u64 count = blocks.sum([&](u32 block) {
    const Loaded<u64> wide = remap[block].take();
    Array<u32> narrow(type == Scalar::uint32 ? wide.size() : 0);
    std::transform(wide.begin(), wide.begin() + std::ssize(narrow), narrow.begin(),
                   [](u64 number) { return static_cast<u32>(number); });
    const blocks::ByteSpan bytes =
        type == Scalar::uint32 ? std::as_bytes(std::span(narrow)) : std::as_bytes(std::span(wide));
    sections.add(1 + block, 0, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    sections.close(1 + block);
    return wide.size();
  });
  if (file != nullptr) {
    sections.add(0, 0, npy_header(type, count));
    sections.close(0);
  }
  sections.write(file, name);
}

}  // namespace meshweld::io
