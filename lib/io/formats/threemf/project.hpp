// What a 3MF file says besides its geometry, and where its text says it. The terms are those of the 3MF Core
// Specification and its extensions: https://3mf.io/spec
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/threemf/package.hpp"
#include "mesh/material.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io::threemf {

inline constexpr std::string_view core_namespace = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02";
inline constexpr std::string_view material_namespace = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02";
inline constexpr double metres_per_millimetre = 0.001;

/// Red, green, blue and alpha, in sRGB.
using Colour = std::array<u8, 4>;
inline constexpr Colour white{255, 255, 255, 255};

/// What a triangle looks like: the id of a property group, and an entry of it for each corner.
struct Properties {
  u32 group = no_index;
  std::array<u32, 3> entries{no_index, no_index, no_index};
};

struct PropertyGroup {
  enum class Kind { base_materials, colours, texture_coordinates, other };

  Kind kind = Kind::other;
  std::vector<Colour> colours{};     ///< Of base materials too.
  std::vector<std::string> names{};  ///< Of base materials.
  std::vector<std::array<double, 2>> uvs{};
  u32 texture = no_index;
};

struct TextureResource {
  std::string path;
  Sampler sampler;
};

/// The values of a texture's `tilestyleu`, `tilestylev` and `filter`, but for the defaults "wrap" and "auto".
inline constexpr std::array<std::pair<std::string_view, int>, 4> sampler_words{
    {{"mirror", gl::mirrored_repeat}, {"clamp", gl::clamp_to_edge}, {"linear", gl::linear}, {"nearest", gl::nearest}}};

/// What a slicer makes of some geometry.
enum class Role {
  printed,
  helper,    ///< It only steers the slicer, as a modifier or a support blocker does, or it is switched off.
  negative,  ///< It is cut out of the rest of its object.
};

/// A build item or a component.
struct Instance {
  u32 id;
  std::string path;  ///< The model part that holds the object, if it is another.
  Placement placement;
  u64 tag;
  std::size_t object = 0;  ///< In `Project::objects`.
  Role role = Role::printed;
};

/// Where `<vertices>` or `<triangles>` stands. All is 0 if it is missing.
struct ListMarkup {
  Range start_tag{};
  u64 end = 0;
};

/// A `<ref>` or `<refrange>` of a triangle set.
struct TriangleReference {
  Range element;
  Range triangles;
};

/// A volume that is not printed.
struct SpecialVolume {
  std::size_t number;  ///< Among all that the slicer lists for its object.
  Range triangles;
  Role role;
};

struct Object {
  std::size_t model;  ///< In `Project::models`.
  u32 id;
  u64 tag;
  std::string name{};
  Properties default_properties{};
  std::vector<Instance> components{};

  ListMarkup vertices{};
  ListMarkup triangles{};
  u64 triangle_count = 0;
  /// These two have a row for each triangle, or none if no triangle needs one.
  Array<u64> triangle_tags{};
  Array<Properties> properties{};
  Array<u64> beam_tags{};
  Array<u64> ball_tags{};
  std::vector<TriangleReference> triangle_references{};

  std::vector<Range> volumes{};  ///< The stretches of triangles that a slicer treats as meshes of their own.
  std::string obstacle{};        ///< Why its mesh cannot be edited, as the end of "a mesh ...".
  Role role = Role::printed;     ///< Of its own mesh.
  std::vector<SpecialVolume> special_volumes{};
};

struct Model {
  XmlPart part;
  double metres_per_unit = metres_per_millimetre;
  std::map<u32, std::size_t> object_of_id{};
  std::map<u32, PropertyGroup> groups{};
  std::map<u32, TextureResource> textures{};
  std::vector<Instance> items{};
};

/// A part in which a slicer numbers or counts triangles.
struct SlicerSettings {
  struct Volume {
    u64 tag;
    std::size_t object;
    std::size_t number;  ///< In `Object::volumes`.
  };
  struct FaceCount {
    u64 tag;
    std::size_t object;
    std::optional<std::size_t> volume;
    u64 value;
  };

  XmlPart part;
  std::vector<Volume> volumes{};
  std::vector<FaceCount> face_counts{};
};

struct Project {
  std::vector<Model> models;  ///< The root model is the first.
  std::vector<Object> objects;
  std::vector<SlicerSettings> settings;
  std::vector<std::string> comments;  ///< The lines of the root model's description.

  std::string obstacle;                   ///< Why no mesh can be edited.
  std::string unknown_requirement;        ///< The namespace of a required extension that we do not know.
  std::set<std::string> not_flattened;    ///< What one mesh cannot hold.
  std::set<std::string> spoilt_by_edits;  ///< The losses of changing any mesh.
  std::optional<EditedPart>
      without_signature;  ///< The relationships of a signed package, as they are to be after a change.
  bool has_slices = false;
};

/// Reads the package or the bare model. `geometry` gets a mesh for each object: beams are its lines, balls its points.
Project read_project(const Source& source, std::vector<Mesh>& geometry);

/// Adds a model part and its objects to the project. Instances do not know their `object` yet.
void read_model(XmlPart part, Project& project, std::vector<Mesh>& geometry);

}  // namespace meshweld::io::threemf
