// Draco allocates whatever a header asks for, so one child process decodes all the primitives of a file.
#include <draco/compression/decode.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/decompress.hpp"
#include "formats/gltf/pack.hpp"
#include "formats/gltf/primitive.hpp"
#include "formats/isolation.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

struct DracoAttribute {
  std::string semantic;
  u64 id;
  AccessorShape shape;  ///< Its rows are not trusted.
};

/// One compressed mesh, and the primitives that draw it.
struct DracoMesh {
  std::string_view bytes;
  std::vector<DracoAttribute> attributes{};
  std::vector<PrimitivePlace> places{};
};

// ---- In the child ----

/// Returns whether the attribute is there, and fits its accessor's type.
bool convert_attribute(const draco::PointCloud& cloud, const DracoAttribute& wanted, std::string& bytes) {
  const draco::PointAttribute* attribute = cloud.GetAttributeByUniqueId(static_cast<u32>(wanted.id));
  if (attribute == nullptr) return false;
  return with_type(wanted.shape.type, [&]<class T>(T /*zero*/) {
    std::vector<T> values(u64{cloud.num_points()} * wanted.shape.components);
    for (u32 point = 0; point < cloud.num_points(); ++point) {
      const draco::AttributeValueIndex row = attribute->mapped_index(draco::PointIndex(point));
      T* out = &values[u64{point} * wanted.shape.components];
      if (row.value() >= attribute->size()) return false;
      if (!attribute->ConvertValue<T>(row, static_cast<std::int8_t>(wanted.shape.components), out)) return false;
    }
    bytes.assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    return true;
  });
}

/// Sends what went wrong or nothing, and then the count of vertices, the indices, and each attribute.
void send_decoded(const DracoMesh& compressed, WireWriter& out) {
  draco::DecoderBuffer buffer;
  buffer.Init(compressed.bytes.data(), compressed.bytes.size());
  const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
  if (!decoded.ok()) return out.put_bytes("is damaged: " + decoded.status().error_msg_string());
  const draco::PointCloud& cloud = *decoded.value();

  std::vector<std::string> attributes;
  for (const DracoAttribute& wanted : compressed.attributes) {
    if (!convert_attribute(cloud, wanted, attributes.emplace_back()))
      return out.put_bytes("has no fitting attribute for " + quote(wanted.semantic));
  }
  std::vector<u32> indices;
  if (const auto* mesh = dynamic_cast<const draco::Mesh*>(&cloud)) {
    for (u32 face = 0; face < mesh->num_faces(); ++face) {
      for (const draco::PointIndex& corner : mesh->face(draco::FaceIndex(face))) indices.push_back(corner.value());
    }
  }
  out.put_bytes("");
  out.put<u64>(cloud.num_points());
  out.put_bytes({reinterpret_cast<const char*>(indices.data()), indices.size() * sizeof(u32)});
  for (const std::string& bytes : attributes) out.put_bytes(bytes);
}

// ---- In this process ----

class DracoDecoding {
 public:
  explicit DracoDecoding(GltfDocument& document) : document_(document), budget_(document) {}

  void run() {
    for (std::size_t mesh = 0; mesh < list_in(document_.json, "meshes").size(); ++mesh) {
      for (std::size_t k = 0; k < list_in(document_.json["meshes"][mesh], "primitives").size(); ++k) take({mesh, k});
    }
    if (!meshes_.empty()) {
      WireReader wire = run_isolated(*document_.source, document_.stored_bytes, "Draco", "read", [&](WireWriter& out) {
        for (const DracoMesh& mesh : meshes_) send_decoded(mesh, out);
      });
      for (const DracoMesh& mesh : meshes_) receive(mesh, wire);
    }
    // glTF has no empty view.
    for (const u64 view : free_views_)
      document_.json["bufferViews"][view] = document_.add_view(0, std::string(sizeof(float), '\0'));
  }

 private:
  /// Whether all that is compressed is also stored plainly, for viewers without Draco.
  [[nodiscard]] bool has_plain_copy(const Json& primitive, const Json& extension) const {
    const auto is_stored = [&](const Json& index) {
      return document_.entry("accessors", index).contains("bufferView");
    };
    for (const auto& [semantic, index] : primitive.at("attributes").items()) {
      if (object_in(extension, "attributes").contains(semantic) && !is_stored(index)) return false;
    }
    return !primitive.contains("indices") || is_stored(primitive.at("indices"));
  }

  /// Removes the extension from a primitive, and notes what is to be decoded for it.
  void take(PrimitivePlace place) {
    Json& primitive = place.in(document_);
    if (!object_in(primitive, "extensions").contains(draco_extension)) return;
    const Json extension = primitive["extensions"][draco_extension];
    remove_extension(primitive, draco_extension);
    const Json& accessors = primitive.at("attributes");
    free_views_.insert(document_.index_in("bufferViews", extension.at("bufferView")));
    if (has_plain_copy(primitive, extension)) return;
    if (primitive.contains("indices")) accessor_type(document_, primitive.at("indices"));  // It refuses a bad one.

    const std::string key = Json::array({extension, accessors, primitive.value("indices", Json())}).dump();
    const auto [entry, is_new] = mesh_of_key_.try_emplace(key, meshes_.size());
    if (is_new) {
      DracoMesh& mesh = meshes_.emplace_back(DracoMesh{document_.view_bytes(extension.at("bufferView"))});
      for (const auto& [semantic, id] : object_in(extension, "attributes").items()) {
        if (!accessors.contains(semantic)) continue;
        const u64 number = document_.number(extension.at("attributes"), semantic.c_str(), place.text());
        mesh.attributes.push_back({semantic, number, accessor_type(document_, accessors.at(semantic))});
      }
    }
    meshes_[entry->second].places.push_back(place);
  }

  void receive(const DracoMesh& mesh, WireReader& wire) {
    const PrimitivePlace first = mesh.places.front();
    const std::string_view failure = wire.get_bytes();
    if (!failure.empty())
      document_.source->fail(message("the Draco data of {} {}", first.text(), one_line(std::string(failure))));
    const auto vertices = wire.get<u64>();
    const std::string_view corners = wire.get_bytes();
    wire.require(vertices <= max_vertices && corners.size() % (3 * sizeof(u32)) == 0);

    if (!corners.empty()) {
      Array<u32> indices(corners.size() / sizeof(u32));
      corners.copy(reinterpret_cast<char*>(indices.data()), corners.size());
      const Json old = first.in(document_).value("indices", Json());
      const u64 accessor =
          store(old, pack_indices(indices, old.is_null() ? Json() : document_.entry("accessors", old)));
      for (const PrimitivePlace place : mesh.places) {
        place.in(document_)["indices"] = accessor;
        place.in(document_).erase("mode");  // Strips come out as triangles too.
      }
    }
    for (const DracoAttribute& attribute : mesh.attributes) {
      const std::string_view bytes = wire.get_bytes();
      wire.require(bytes.size() == vertices * attribute.shape.components * size_of(attribute.shape.type));
      Column column = new_column("", attribute.shape.type, attribute.shape.components, vertices);
      bytes.copy(reinterpret_cast<char*>(column.data.data()), bytes.size());
      const Json old = first.in(document_)["attributes"][attribute.semantic];
      Json like = document_.entry("accessors", old);
      like["bufferView"] = 0;  // Without one, it would be packed as sparse.
      const Semantic semantic = attribute.semantic == "POSITION" ? Semantic::position : Semantic::other;
      const u64 accessor = store(old, pack_attribute(std::move(column), std::move(like), semantic));
      for (const PrimitivePlace place : mesh.places) place.in(document_)["attributes"][attribute.semantic] = accessor;
    }
  }

  /// Returns the accessor's number: the old one, unless that is null or another mesh has taken it.
  u64 store(const Json& old, const PackedAccessor& packed) {
    budget_.take(static_cast<double>(packed.bytes.size()), "the decoded primitives");
    const auto place_view = [&](Json view) {
      if (free_views_.empty()) return document_.add("bufferViews", std::move(view));
      const u64 number = free_views_.extract(free_views_.begin()).value();
      document_.json["bufferViews"][number] = std::move(view);
      return number;
    };
    Json accessor = packed.store(document_, 0, place_view);
    if (old.is_null() || !taken_accessors_.insert(old.get<u64>()).second)
      return document_.add("accessors", std::move(accessor));
    document_.json["accessors"][old.get<u64>()] = std::move(accessor);
    return old.get<u64>();
  }

  GltfDocument& document_;
  MemoryBudget budget_;
  std::vector<DracoMesh> meshes_;
  std::map<std::string, std::size_t> mesh_of_key_;
  std::set<u64> free_views_;
  std::set<u64> taken_accessors_;
};

}  // namespace

void decode_draco(GltfDocument& document) { DracoDecoding(document).run(); }

}  // namespace meshweld::io
