// A glTF file whose primitives can be changed while all else stays as it is.
#include "base/digest.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/primitive.hpp"
#include "formats/gltf/store.hpp"
#include "formats/input.hpp"
#include "mesh/validate.hpp"

namespace meshweld::io {
namespace {

bool goes_by_vertex_numbers(std::string_view extension) {
  return is_one_of(extension, {"CESIUM_primitive_outline", "EXT_mesh_manifold", "EXT_mesh_primitive_restart",
                               "EXT_mesh_primitive_edge_visibility"});
}

bool ignores_vertices(std::string_view extension) {
  return is_one_of(extension, {"KHR_materials_variants", "KHR_xmp_json_ld"});
}

/// The names of the extensions on a primitive and on its mesh.
std::vector<std::string> extensions_on(const Json& mesh, const Json& primitive) {
  std::vector<std::string> names;
  for (const Json* owner : {&mesh, &primitive}) {
    const Json extensions = owner->value("extensions", Json::object());
    for (const auto& item : extensions.items()) names.push_back(item.key());
  }
  return names;
}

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
  for (const Column& column : mesh.attributes) {
    add(column.name);
    add(column.data);
  }
  return digest.finish();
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

  void check() const override {
    for (const Mesh& mesh : meshes_) check_mesh(mesh);
  }

  void fit(std::size_t mesh) override {
    const Place place = primitives_[mesh].place;
    document_.guarded([&] { fit_to_primitive(meshes_[mesh], document_, primitive_at(place), place.text()); });
  }

  Mesh take_whole(Notes& losses) override {
    store_edits();
    auto origin = std::make_shared<Origin>(input_->new_origin());
    origin->text_container = input_->codec().traits.name == gltf_codec.traits.name;
    std::vector<std::string> left_out;
    Mesh mesh = flatten(document_, *origin, left_out);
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
    document_.guarded([&] { document_.write(&codec == &glb_codec, target); });
    return report;
  }

  bool differs_from_file(const WriteOptions& /*options*/) override {
    store_edits();
    return edited_;
  }

 private:
  struct Place {
    std::size_t mesh;
    std::size_t primitive;

    [[nodiscard]] std::string text() const { return message("mesh {}, primitive {}", mesh, primitive); }
  };

  /// One that has been handed out as a mesh, and what the tree holds of it.
  struct Primitive {
    Place place;
    Digest stored;
  };

  Json& mesh_at(Place place) { return document_.json["meshes"][place.mesh]; }
  Json& primitive_at(Place place) { return mesh_at(place)["primitives"][place.primitive]; }

  bool can_edit(Place place) {
    const Json& primitive = primitive_at(place);
    if (!primitive.at("attributes").contains("POSITION")) return false;
    if (is_compressed(document_, primitive)) {
      input_->source().warn("compressed geometry is passed through unwelded");
      return false;
    }
    for (const std::string& extension : extensions_on(mesh_at(place), primitive)) {
      if (!goes_by_vertex_numbers(extension)) continue;
      input_->source().warn(
          message("geometry with {}, which goes by vertex numbers, is passed through unwelded", extension));
      return false;
    }
    return true;
  }

  void read_meshes() {
    meshes_.clear();
    primitives_.clear();
    passed_through_.clear();
    const auto origin = std::make_shared<Origin>(input_->new_origin());
    const Json& all = list_in(document_.json, "meshes");
    for (std::size_t m = 0; m < all.size(); ++m) {
      report_progress(m, all.size());
      for (std::size_t p = 0; p < list_in(all[m], "primitives").size(); ++p) {
        const Place place{m, p};
        Mesh mesh = can_edit(place) ? read_primitive(document_, primitive_at(place), place.text(), true) : Mesh();
        if (mesh.faces.size() + mesh.points.size() == 0) {
          passed_through_.push_back(place);
          continue;
        }
        mesh.origin = origin;
        primitives_.push_back({place, digest_of_content(mesh)});
        meshes_.push_back(std::move(mesh));
      }
    }
    meshes_read_ = true;
  }

  void note_stale_extensions(Place place) {
    for (const std::string& extension : extensions_on(mesh_at(place), primitive_at(place))) {
      if (ignores_vertices(extension)) continue;
      input_->source().lose(
          message("the extension {} is kept as it is; any vertex numbers in it are out of date", quote(extension)));
    }
  }

  /// All primitives are rewritten or none, since one that stayed would keep alive the view that it shares with others.
  void store_edits() {
    bool any_differs = false;
    for (std::size_t m = 0; m < meshes_.size(); ++m) {
      fit(m);
      Primitive& primitive = primitives_[m];
      const Digest digest = digest_of_content(meshes_[m]);
      if (digest != primitive.stored) note_stale_extensions(primitive.place);
      any_differs = any_differs || digest != primitive.stored || !primitive_at(primitive.place).contains("indices");
      primitive.stored = digest;
    }
    if (!any_differs) return;

    document_.guarded([&] {
      AccessorRewriter rewriter(document_);
      for (const Place place : passed_through_) rewriter.keep_accessors_in(primitive_at(place));
      for (std::size_t m = 0; m < meshes_.size(); ++m)
        store_primitive(meshes_[m], document_, primitive_at(primitives_[m].place), rewriter);
      rewriter.commit();
    });
    edited_ = true;
  }

  std::shared_ptr<Input> input_;
  GltfDocument document_;
  bool meshes_read_ = false;
  std::vector<Mesh> meshes_;
  std::vector<Primitive> primitives_;  ///< One for each mesh.
  std::vector<Place> passed_through_;
  bool edited_ = false;
};

}  // namespace

std::unique_ptr<Contents> open_gltf(std::shared_ptr<Input> input) {
  return std::make_unique<GltfContents>(std::move(input));
}

}  // namespace meshweld::io
