// A glTF file whose primitives can be changed while all else stays as it is.
#include <map>
#include <set>

#include "formats/gltf/decompress.hpp"
#include "formats/gltf/extensions.hpp"
#include "formats/gltf/flatten.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/nodes.hpp"
#include "formats/gltf/place_scenes.hpp"
#include "formats/gltf/store.hpp"
#include "formats/input.hpp"
#include "mesh/validate.hpp"
#include "system/digest.hpp"

namespace meshweld::io {
namespace {

Digest digest_of_content(const Mesh& mesh) {
  DigestStream digest;
  const auto add = [&](const auto& items) {
    const u64 size = std::span(items).size_bytes();
    digest.add({reinterpret_cast<const char*>(&size), sizeof size});
    digest.add({reinterpret_cast<const char*>(items.data()), size});
  };
  add(mesh.positions.data);
  add(mesh.faces.indices);
  add(mesh.points.indices);
  for (const Part& part : mesh.parts) add(std::array{part.first_face, part.first_point});
  for (const Column& column : mesh.attributes) {
    add(column.name);
    add(column.data);
  }
  return digest.finish();
}

/// For each glTF mesh. One with a skin is shown where its first joint takes it.
std::vector<Showing> showings_of_meshes(const GltfDocument& document) {
  std::vector<Showing> all(list_in(document.json, "meshes").size());
  SceneNodes nodes(document);
  MemoryBudget budget(document);
  for (const bool is_shown : {true, false}) {
    for (const ShownMesh& shown : is_shown ? nodes.shown() : nodes.hidden()) {
      const std::span<const Placement> joints =
          shown.skin ? nodes.joints_of(*shown.skin) : std::span<const Placement>();
      budget.take(static_cast<double>((shown.instance_count + joints.size()) * sizeof(Placement)), "the instances");
      for (const Placement& placement : nodes.placements_of(shown))
        all[shown.mesh].add(joints.empty() ? placement : placement * joints.front(), is_shown);
      for (const Placement& joint : joints) all[shown.mesh].add(joint, false);
    }
  }
  return all;
}

class GltfContents final : public Contents {
 public:
  explicit GltfContents(std::shared_ptr<Input> input)
      : Contents(input->format(), input->source().notes()),
        input_(std::move(input)),
        document_(GltfDocument::read(input_->source())) {}

  [[nodiscard]] std::unique_ptr<Contents> clone() const override { return std::make_unique<GltfContents>(*this); }

  std::span<Mesh> meshes() override {
    if (!meshes_read_) document_.guarded([&] { read_meshes(); });
    return meshes_;
  }

  /// The primitives of each glTF mesh.
  std::vector<MeshGroup> groups() override {
    std::vector<MeshGroup> groups;
    std::map<std::size_t, std::size_t> group_of_gltf_mesh;
    for (std::size_t mesh = 0; mesh < meshes().size(); ++mesh) {
      const auto [entry, is_new] = group_of_gltf_mesh.try_emplace(geometries_[mesh].first_place().mesh, groups.size());
      if (is_new) groups.emplace_back();
      groups[entry->second].push_back(mesh);
    }
    return groups;
  }

  std::vector<Showing> showings() override {
    return document_.guarded([&] {
      const std::vector<Showing> of_gltf_mesh = showings_of_meshes(document_);
      MemoryBudget budget(document_);
      std::vector<Showing> all;
      for (const MeshGroup& group : groups()) {
        Showing& showing = all.emplace_back();
        std::set<std::size_t> users;
        for (const PrimitivePlace place : geometries_[group.front()].draws.front().places) users.insert(place.mesh);
        for (const std::size_t user : users) {
          showing.stretch = std::max(showing.stretch, of_gltf_mesh[user].stretch);
          const std::vector<Placement>& more = of_gltf_mesh[user].placements;
          budget.take(static_cast<double>(more.size() * sizeof(Placement)), "the instances");
          showing.placements.insert(showing.placements.end(), more.begin(), more.end());
        }
      }
      return all;
    });
  }

  void decode() override {
    if (!document_.guarded([&] { return has_compression(document_); })) return;
    store_edits();
    GltfDocument decoded = document_;
    decoded.guarded([&] { decompress(decoded); });
    compressed_ = std::exchange(document_, std::move(decoded));
    was_compressed_ = true;
    meshes_read_ = false;
    meshes_.clear();
    geometries_.clear();
    stored_.clear();
    first_obstacle_.reset();
  }

  bool has_normal_maps() override {
    const auto has_one = [](const Json& material) { return material.contains("normalTexture"); };
    return document_.guarded([&] { return std::ranges::any_of(list_in(document_.json, "materials"), has_one); });
  }

  std::optional<std::string> passed_through() override {
    meshes();
    return first_obstacle_;
  }

  bool has_strips() override {
    meshes();
    const auto is_strip = [](const Draw& draw) {
      return draw.mode == DrawMode::triangle_strip || draw.mode == DrawMode::triangle_fan;
    };
    return std::ranges::any_of(geometries_,
                               [&](const Geometry& geometry) { return std::ranges::any_of(geometry.draws, is_strip); });
  }

  std::vector<std::filesystem::path> named_files() override { return document_.named_files(); }

  void reframe(const Reframing& change) override {
    check_fits_floats(change.placement(), meshes());
    document_.guarded([&] { place_scenes(document_, change.placement()); });
    if (compressed_) place_scenes(*compressed_, change.placement());
    reframings_.push_back(change);
    edited_ = true;
  }

  void check() const override {
    for (const Mesh& mesh : meshes_) check_mesh(mesh);
  }

  bool fit(std::size_t mesh) override {
    return document_.guarded([&] {
      fit_to_geometry(meshes_[mesh], document_, geometries_[mesh]);
      std::optional<Mesh> plain = without_costly_indices(meshes_[mesh], document_, geometries_[mesh]);
      if (!plain || digest_of_content(*plain) != stored_[mesh]) return false;
      meshes_[mesh] = std::move(*plain);
      return true;
    });
  }

  Mesh take_whole(Notes& losses) override {
    store_edits();
    auto origin = std::make_shared<Origin>(input_->new_origin());
    origin->text_container = input_->codec().traits.name == gltf_codec.traits.name;
    for (const Reframing& change : reframings_) change.apply_to(*origin);
    std::vector<std::string> left_out;
    std::optional<GltfDocument> decoded;
    document_.guarded([&] {
      if (has_compression(document_)) decompress(decoded.emplace(document_));
    });
    Mesh mesh = flatten(decoded ? *decoded : document_, *origin, left_out);
    if (!left_out.empty())
      losses.lose(input_->source().name(),
                  message("flattening the scene into one mesh leaves out: {}", join(left_out)));
    mesh.origin = std::move(origin);
    return mesh;
  }

  [[nodiscard]] bool fits(const Codec& codec) const override { return &codec == &gltf_codec || &codec == &glb_codec; }

  WriteReport write(const Codec& codec, Target& target) override {
    WriteReport report;
    meshes();
    store_edits();
    for (const Mesh& mesh : meshes_) {
      report.vertices += mesh.vertex_count();
      report.faces += mesh.faces.size();
    }
    if (was_compressed_ && !compressed_)
      target.warn("the input was compressed, and this is not; gltfpack compresses it again");
    document_.guarded([&] { (compressed_ ? *compressed_ : document_).write(&codec == &glb_codec, target); });
    return report;
  }

  bool differs_from_file(const WriteOptions& /*options*/) override {
    store_edits();
    return edited_;
  }

 private:
  bool can_edit(PrimitivePlace place, const GeometryExtensions& extensions) {
    const Json& primitive = place.in(document_);
    if (!primitive.at("attributes").contains("POSITION")) return false;
    if (const auto reason = extensions.why_fixed(place.mesh_in(document_), primitive)) {
      const std::string warning = message("geometry is passed through unwelded, since it {}", *reason);
      notes()->pass_through(input_->source().name(), warning);
      if (!first_obstacle_) first_obstacle_ = warning;
      return false;
    }
    const u64 fewest_corners = mode_of(document_, primitive) == DrawMode::triangles ? 3 : 1;
    return corner_count_of(document_, primitive) >= fewest_corners;
  }

  void read_meshes() {
    const GeometryExtensions extensions(document_);
    std::vector<PrimitivePlace> editable;
    passed_through_.clear();
    const Json& all = list_in(document_.json, "meshes");
    for (std::size_t m = 0; m < all.size(); ++m) {
      for (std::size_t p = 0; p < list_in(all.at(m), "primitives").size(); ++p) {
        std::vector<PrimitivePlace>& list = can_edit({m, p}, extensions) ? editable : passed_through_;
        list.push_back({m, p});
      }
    }
    const auto origin = std::make_shared<Origin>(input_->new_origin());
    for (auto& [geometry, mesh] : read_geometries(document_, editable)) {
      mesh.origin = origin;
      stored_.push_back(digest_of_content(mesh));
      geometries_.push_back(std::move(geometry));
      meshes_.push_back(std::move(mesh));
    }
    meshes_read_ = true;
  }

  void note_stale_extensions(const Geometry& geometry) {
    for (const Draw& draw : geometry.draws) {
      for (const PrimitivePlace place : draw.places) {
        for (const std::string& name : GeometryExtensions::unknown_on(place.mesh_in(document_), place.in(document_))) {
          input_->source().lose(
              message("the extension {} is kept as it is; any vertex numbers in it are out of date", quote(name)));
        }
      }
    }
  }

  /// All primitives are rewritten or none, since one that stayed would keep alive the view that it shares with others.
  void store_edits() {
    std::vector<Digest> digests;
    for (std::size_t m = 0; m < meshes_.size(); ++m) {
      fit(m);
      digests.push_back(digest_of_content(meshes_[m]));
    }
    if (digests == stored_) return;

    document_.guarded([&] {
      AccessorRewriter rewriter(document_);
      for (const PrimitivePlace place : passed_through_) rewriter.keep_accessors_in(place.in(document_));
      for (std::size_t m = 0; m < meshes_.size(); ++m) {
        if (digests[m] != stored_[m]) note_stale_extensions(geometries_[m]);
        store_geometry(meshes_[m], document_, geometries_[m], rewriter);
      }
      rewriter.commit();
    });
    stored_ = std::move(digests);
    compressed_.reset();
    edited_ = true;
  }

  std::shared_ptr<Input> input_;
  GltfDocument document_;
  std::optional<GltfDocument> compressed_;  ///< What was decoded, for as long as no mesh has changed.
  bool was_compressed_ = false;
  bool meshes_read_ = false;
  std::vector<Mesh> meshes_;
  std::vector<Geometry> geometries_;  ///< One for each mesh.
  std::vector<Digest> stored_;        ///< For each mesh, what the tree holds of it.
  std::vector<PrimitivePlace> passed_through_;
  std::optional<std::string> first_obstacle_;
  std::vector<Reframing> reframings_;
  bool edited_ = false;
};

}  // namespace

std::unique_ptr<Contents> open_gltf(std::shared_ptr<Input> input) {
  return std::make_unique<GltfContents>(std::move(input));
}

}  // namespace meshweld::io
