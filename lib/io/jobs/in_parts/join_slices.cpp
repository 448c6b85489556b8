#include <algorithm>
#include <mutex>

#include "jobs/in_parts/block_mesh.hpp"
#include "jobs/in_parts/outline.hpp"
#include "jobs/in_parts/sharing.hpp"
#include "jobs/join.hpp"
#include "mesh/attributes.hpp"
#include "mesh/reframing.hpp"
#include "scene/textures.hpp"

namespace meshweld::io {
namespace {

std::vector<Mesh> only(Mesh mesh) {
  std::vector<Mesh> meshes;
  meshes.push_back(std::move(mesh));
  return meshes;
}

/// Gives every slice the types that its input has after `Joiner::level`.
void level_slices(Slices& slices, const Joiner& joiner) {
  const auto load = [&](u32 number) {
    return join_like(slices.outlines[slices.all[number].input], only(slices.kept[number].load()));
  };
  struct Failure {
    u32 input;
    u32 fact;
  };
  std::vector<Failure> failures;
  std::mutex mutex;
  slices.readers.for_each([&](u32 number) {
    const Facts own = joiner.facts_of(load(number));
    const std::scoped_lock lock(mutex);
    for (u32 fact = 0; fact < own.size(); ++fact) {
      if (!own[fact]) failures.push_back({slices.all[number].input, fact});
    }
  });
  std::vector<Facts> facts_of_input;
  for (const Mesh& outline : slices.outlines) facts_of_input.push_back(joiner.facts_of(outline));
  for (const auto [input, fact] : slices.readers.team().all_gather(std::move(failures)))
    facts_of_input[input][fact] = false;

  slices.readers.for_each([&](u32 number) {
    Mesh mesh = load(number);
    joiner.level(mesh, facts_of_input[slices.all[number].input]);
    slices.kept[number] = KeptMesh(slices.readers, std::move(mesh));
  });
  for (std::size_t input = 0; input < slices.outlines.size(); ++input)
    joiner.level(slices.outlines[input], facts_of_input[input]);
}

Mesh join_outlines(Slices& slices, const std::vector<std::string>& inputs, const Codec& output, Encoding encoding) {
  std::vector<Mesh>& outlines = slices.outlines;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const bool stays_as_it_is = inputs.size() == 1 && !output.traits.material_names;
    if (lists_textures(outlines[input]) && !stays_as_it_is)
      refuse_in_parts(inputs[input], "a PLY file with textures, if it is joined or made an OBJ,");
  }
  if (inputs.size() == 1) return std::move(outlines.front());

  Joiner joiner(output);
  joiner.name_solids(outlines, inputs, encoding);
  joiner.survey(outlines);
  if (joiner.levels()) level_slices(slices, joiner);

  // Where each part starts in the whole. An input without parts gets one.
  std::vector<std::pair<u64, u64>> part_starts;
  u64 vertices = 0;
  u64 faces = 0;
  for (const Slice& slice : slices.all) {
    Mesh& outline = outlines[slice.input];
    if (slice.stretch == 0) {
      if (outline.parts.empty()) outline.parts.emplace_back();
      for (const Part& part : outline.parts)
        part_starts.emplace_back(vertices + part.first_vertex, faces + part.first_face);
    }
    if (slice.vertices != 0) add_stand_in_vertex(outline);
    vertices += slice.vertices;
    faces += slice.faces;
  }
  Mesh all = without_rows(joiner.assemble(std::move(outlines)));
  for (std::size_t p = 0; p < all.parts.size(); ++p)
    std::tie(all.parts[p].first_vertex, all.parts[p].first_face) = part_starts[p];
  return all;
}

/// The size of a file does not tell all: a join widens its rows to the columns of all inputs, and indices can be very
/// short. Raises the memory of such slices, and returns the resources with as many lanes as then fit.
blocks::Resources allow_for_rows(Slices& slices, const Mesh& outline, const std::vector<std::string>& inputs,
                                 const Budget& budget) {
  constexpr u64 copies_of_a_row = 3;
  constexpr u64 memory_for_each_corner = 56;
  u64 face_size = 0;
  for (const Column& column : outline.faces.attributes) face_size += column.view().row_size();
  blocks::Resources resources = slices.readers.resources();
  for (Slice& slice : slices.all) {
    const u64 row_bytes = slice.vertices * vertex_size_of(outline) + slice.faces * face_size;
    slice.memory = std::max({slice.memory, copies_of_a_row * row_bytes, memory_for_each_corner * slice.corners});
    if (slice.memory <= budget.most_block_memory) continue;
    const u64 lanes = budget.lanes * budget.most_block_memory / slice.memory;
    if (lanes == 0) {
      fail(ErrorCode::too_large,
           "{}: its faces, or the attributes that it gets from other inputs, need a higher `memory_limit`",
           inputs[slice.input]);
    }
    resources.lanes = std::min(resources.lanes, static_cast<unsigned>(lanes));
  }
  return resources;
}

/// This rank's slices as blocks. Small inputs share one.
std::vector<Range> group_slices(const Slices& slices, u64 block_memory) {
  std::vector<Range> groups;
  u64 memory = 0;
  for (u32 number = slices.readers.first_own(); number < slices.readers.end_own(); ++number) {
    const Slice& slice = slices.all[number];
    const bool joins =
        !groups.empty() && slice.is_whole && slices.all[number - 1].is_whole && memory + slice.memory <= block_memory;
    if (!joins) groups.push_back({number, number});
    memory = (joins ? memory : 0) + slice.memory;
    ++groups.back().end;
  }
  return groups;
}

bool has_columns_of(const Mesh& mesh, const Mesh& model) {
  const auto is_alike = [](const CornerColumn& a, const CornerColumn& b) { return are_alike(a.values, b.values); };
  return have_alike_vertices(mesh, model) &&
         std::ranges::equal(mesh.faces.corner_attributes, model.faces.corner_attributes, is_alike);
}

/// `first` plus each index or, if there are none, plus each number below `count`.
Array<u64> widen_indices(const blocks::Kept<u32>& indices, u64 count, u64 first) {
  const blocks::Loaded<u32> narrow = indices.load();
  Array<u64> wide(count);
  parallel_for(count, [=, from = narrow.data(), to = wide.data()](u64 k) {
    const u32 index = from != nullptr ? from[k] : static_cast<u32>(k);
    to[k] = index == no_index ? blocks::no_row : first + index;
  });
  return wide;
}

class SliceJoiner {
 public:
  SliceJoiner(Slices& slices, Mesh outline, const Budget& budget, const blocks::Resources& resources)
      : slices_(slices),
        groups_(group_slices(slices, budget.block_memory)),
        mesh_{{slices.readers.team(), static_cast<u32>(groups_.size()), resources}, std::move(outline)},
        kept_(mesh_.blocks.count()) {}

  BlockMesh run(const Reframing& change, bool has_several_inputs) {
    mesh_.blocks.for_each([&](u32 block) { kept_[block] = join_group(group_of(block), change); });
    const std::vector<Part> parts = std::exchange(mesh_.outline.parts, {});
    change.apply_to(mesh_.outline);
    mesh_.outline.parts = parts;

    number_vertices();
    const bool are_indexed = has_several_inputs || std::ranges::any_of(slices_.all, &Slice::has_indexed_corner_values);
    for (std::size_t pool = 0; pool < mesh_.outline.faces.corner_attributes.size(); ++pool)
      number_corner_values(pool, are_indexed);
    mesh_.face_starts = blocks::Starts(mesh_.blocks.map([&](u32 block) { return kept_[block].faces.size(); }));
    for (KeptMesh& kept : kept_) mesh_.faces.push_back(std::move(kept.faces));
    return std::move(mesh_);
  }

 private:
  [[nodiscard]] Range group_of(u32 block) const { return groups_[block - mesh_.blocks.first_own()]; }

  KeptMesh join_group(Range group, const Reframing& change) {
    KeptMesh& first = slices_.kept[group.begin];
    if (group.size() == 1 && change.is_none() && has_columns_of(first.shape, mesh_.outline)) return std::move(first);
    std::vector<Mesh> meshes;
    for (u64 number = group.begin; number < group.end; ++number)
      meshes.push_back(std::exchange(slices_.kept[number], {}).load());
    Mesh joined = join_like(mesh_.outline, std::move(meshes));
    change.apply_to(joined);
    return {mesh_.blocks, std::move(joined)};
  }

  /// The block at whose first row the indices of this one start.
  [[nodiscard]] u32 base_block(u32 block, bool Slice::*counts_through_file) const {
    const Slice& slice = slices_.all[group_of(block).begin];
    return slice.*counts_through_file ? block - slice.stretch : block;
  }

  void number_vertices() {
    const blocks::Blocks& blocks = mesh_.blocks;
    blocks::PerBlock<std::byte> rows;
    for (KeptMesh& kept : kept_) rows.push_back(std::move(kept.vertices));
    mesh_.vertices = make_table(blocks, std::move(rows), vertex_size_of(mesh_.outline));
    const auto base_of = [&](u32 block) {
      return mesh_.vertices.starts[base_block(block, &Slice::vertices_count_through_file)];
    };

    const auto shares_vertices = [&](u32 block) {
      return kept_[block].is_soup && base_of(block) == mesh_.vertices.starts[block] ? 0 : 1;
    };
    mesh_.is_soup = blocks.sum(shares_vertices) == 0;
    if (mesh_.is_soup) return;
    mesh_.corners = blocks.keep_each([&](u32 block) {
      return widen_indices(std::exchange(kept_[block].indices, {}), kept_[block].faces.corner_count(), base_of(block));
    });
  }

  void number_corner_values(std::size_t number, bool is_indexed) {
    const blocks::Blocks& blocks = mesh_.blocks;
    blocks::PerBlock<std::byte> values(blocks.count());
    for (u32 block = blocks.first_own(); block < blocks.end_own(); ++block)
      values[block] = kept_[block].corner_values[number].values;
    const u64 row_size = mesh_.outline.faces.corner_attributes[number].values.view().row_size();
    CornerPool pool{make_table(blocks, std::move(values), row_size), {}, is_indexed};
    pool.rows = blocks.keep_each([&](u32 block) {
      const u64 base = pool.values.starts[base_block(block, &Slice::corner_values_count_through_file)];
      const KeptMesh::CornerValues own = std::move(kept_[block].corner_values[number]);
      return widen_indices(own.indices, kept_[block].faces.corner_count(), base);
    });
    mesh_.pools.push_back(std::move(pool));
  }

  Slices& slices_;
  std::vector<Range> groups_;
  BlockMesh mesh_;
  std::vector<KeptMesh> kept_;  ///< For each block.
};

/// Facet normals that only repeat the winding go no further than a format that has them, so they need not travel.
void drop_idle_facet_normals(BlockMesh& mesh, const Codec& output) {
  const Origin& origin = origin_of(mesh.outline);
  if (!origin.format.face_normals || origin.face_normals_oppose || output.traits.face_normals) return;
  const std::optional<Column> normals = take_attribute(mesh.outline.faces.attributes, Usage::normal, 3, 3);
  if (!normals) return;
  for (KeptFaces& faces : mesh.faces) faces.drop_attribute(normals->name);
}

}  // namespace

BlockMesh join_slices(Slices slices, const std::vector<std::string>& inputs, const Codec& output, const Budget& budget,
                      const FileWeldOptions& options) {
  Mesh outline = join_outlines(slices, inputs, output, options.encoding);
  const blocks::Resources resources = allow_for_rows(slices, outline, inputs, budget);
  BlockMesh mesh = SliceJoiner(slices, std::move(outline), budget, resources)
                       .run({options.mesh.scale, options.mesh.up}, inputs.size() > 1);
  drop_idle_facet_normals(mesh, output);
  return mesh;
}

}  // namespace meshweld::io
