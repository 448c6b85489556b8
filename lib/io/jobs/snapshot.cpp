// A snapshot is a signature, a version, the fields of a mesh in the order listed here, and a digest of all those.
// Numbers are stored as they lie in memory, and a list is its length followed by its items.
#include "meshweld/snapshot.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <ranges>
#include <tuple>
#include <type_traits>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/codec.hpp"
#include "mesh/origin.hpp"
#include "mesh/validate.hpp"
#include "platform/parallel.hpp"
#include "system/digest.hpp"

namespace meshweld {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view snapshot_signature = "meshweld snapshot\n";

/// Raise it with any change to the lists below. snapshot_test.cpp stops compiling when a type gains a field.
/// A new field needs a new version, and the earlier ones have to stay readable: tests/compat holds one of each.
constexpr u32 snapshot_version = 1;

template <class Record>
constexpr auto fields_of = nullptr;

template <>
constexpr auto fields_of<Column> = std::tuple{&Column::name,    &Column::type,  &Column::components,     &Column::data,
                                              &Column::offsets, &Column::usage, &Column::component_names};
template <>
constexpr auto fields_of<CornerColumn> = std::tuple{&CornerColumn::values, &CornerColumn::indices};
template <>
constexpr auto fields_of<Elements> = std::tuple{&Elements::indices, &Elements::offsets, &Elements::arity,
                                                &Elements::attributes, &Elements::corner_attributes};
template <>
constexpr auto fields_of<Part> =
    std::tuple{&Part::object,       &Part::group,      &Part::material,   &Part::smoothing,   &Part::statements,
               &Part::first_vertex, &Part::first_face, &Part::first_line, &Part::first_point, &Part::starts_object};
template <>
constexpr auto fields_of<Table> = std::tuple{&Table::name, &Table::rows, &Table::columns};
template <>
constexpr auto fields_of<Sampler> =
    std::tuple{&Sampler::wrap_s, &Sampler::wrap_t, &Sampler::mag_filter, &Sampler::min_filter};
template <>
constexpr auto fields_of<Texture> =
    std::tuple{&Texture::path,    &Texture::bytes,    &Texture::scale,  &Texture::offset,  &Texture::clamped,
               &Texture::sampler, &Texture::rotation, &Texture::uv_set, &Texture::strength};
template <>
constexpr auto fields_of<Material> = std::tuple{
    &Material::name,          &Material::colour,       &Material::emission,      &Material::metallic,
    &Material::roughness,     &Material::colour_map,   &Material::normal_map,    &Material::emission_map,
    &Material::alpha_mode,    &Material::alpha_cutoff, &Material::double_sided,  &Material::metallic_roughness_map,
    &Material::occlusion_map, &Material::extensions,   &Material::extension_maps};
template <>
constexpr auto fields_of<Frame> = std::tuple{&Frame::metres_per_unit, &Frame::up};
template <>
constexpr auto fields_of<Loss> = std::tuple{&Loss::file, &Loss::what};
template <>
constexpr auto fields_of<Origin::Library> = std::tuple{&Origin::Library::text, &Origin::Library::folder};
template <>
constexpr auto fields_of<Origin> = std::tuple{&Origin::format,
                                              &Origin::text,
                                              &Origin::text_container,
                                              &Origin::frame,
                                              &Origin::header,
                                              &Origin::face_normals_oppose,
                                              &Origin::materials,
                                              &Origin::losses,
                                              &Origin::folder,
                                              &Origin::allow_outside_references,
                                              &Origin::further_folders,
                                              &Origin::libraries,
                                              &Origin::numbered_statements,
                                              &Origin::numbering};
template <>
constexpr auto fields_of<Mesh> = std::tuple{
    &Mesh::positions, &Mesh::attributes,         &Mesh::faces, &Mesh::lines, &Mesh::points, &Mesh::parts, &Mesh::tables,
    &Mesh::comments,  &Mesh::material_libraries, &Mesh::origin};

template <class T>
concept StoredAsIs = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class SnapshotWriter {
 public:
  explicit SnapshotWriter(std::string& bytes) : bytes_(bytes) {}

  void put(const std::filesystem::path& path) { put(path.native()); }
  void put(const FormatTraits& format) { put(format.name); }

  void put(const std::shared_ptr<const Origin>& origin) {
    put(origin != nullptr);
    if (origin) put(*origin);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (StoredAsIs<T>) {
      put_as_is(&value, 1);
    } else if constexpr (std::ranges::range<T>) {
      put_list(value);
    } else {
      std::apply([&](auto... field) { (this->put(value.*field), ...); }, fields_of<T>);
    }
  }

 private:
  template <class T>
  void put_as_is(const T* items, u64 count) {
    if (count != 0) bytes_.append(reinterpret_cast<const char*>(items), count * sizeof(T));
  }

  template <class List>
  void put_list(const List& list) {
    put(u64{list.size()});
    if constexpr (StoredAsIs<typename List::value_type>) {
      put_as_is(list.data(), list.size());
    } else {
      for (const auto& item : list) put(item);
    }
  }

  std::string& bytes_;
};

[[noreturn]] void refuse_damaged_snapshot() { fail(ErrorCode::bad_file, "the snapshot is damaged or cut short"); }

const FormatTraits& traits_named(std::string_view name) {
  if (name == no_format.name) return no_format;
  if (name == mixed_formats.name) return mixed_formats;
  for (const io::Codec* codec : io::codecs()) {
    if (codec->traits.name == name) return codec->traits;
  }
  fail(ErrorCode::unsupported, "the snapshot is of a mesh in the unknown format {}", quote(name));
}

class SnapshotReader {
 public:
  explicit SnapshotReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  void get(std::filesystem::path& path) { path = next<std::string>(); }
  void get(FormatTraits& format) { format = traits_named(next<std::string>()); }

  void get(std::shared_ptr<const Origin>& origin) {
    if (next<bool>()) origin = std::make_shared<const Origin>(next<Origin>());
  }

  template <StoredAsIs T, std::size_t size>
  void get(std::array<T, size>& numbers) {
    if (next<u64>() != size) refuse_damaged_snapshot();
    get_as_is(numbers.data(), size);
  }

  template <class T>
  void get(T& value) {
    if constexpr (StoredAsIs<T>) {
      get_as_is(&value, 1);
    } else if constexpr (std::ranges::range<T>) {
      get_list(value);
    } else {
      std::apply([&](auto... field) { (this->get(value.*field), ...); }, fields_of<T>);
    }
  }

  template <class List>
  void get_list(List& list) {
    using Item = typename List::value_type;
    const auto count = next<u64>();
    if (count > rest_.size()) refuse_damaged_snapshot();
    list.clear();
    if constexpr (StoredAsIs<Item>) {
      list.resize(count);
      get_as_is(list.data(), count);
    } else {
      for (u64 i = 0; i < count; ++i) list.insert(list.end(), next<Item>());
    }
  }

  template <class T>
  void get_as_is(T* items, u64 count) {
    const u64 size = count * sizeof(T);
    if (size > rest_.size()) refuse_damaged_snapshot();
    if (size != 0) std::memcpy(items, rest_.data(), size);
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
};

/// The bytes that end a snapshot.
std::string seal_of(std::string_view content) {
  const Digest digest = digest_of(content);
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

}  // namespace

std::string to_snapshot(const Mesh& mesh) {
  with_threads(0, [&] { check_mesh(mesh); });
  std::string bytes(snapshot_signature);
  SnapshotWriter writer(bytes);
  writer.put(snapshot_version);
  writer.put(mesh);
  bytes += seal_of(bytes);
  return bytes;
}

Mesh from_snapshot(std::string_view bytes) {
  if (!bytes.starts_with(snapshot_signature)) fail(ErrorCode::bad_file, "the bytes are not a snapshot of a mesh");
  if (bytes.size() < snapshot_signature.size() + sizeof(Digest)) refuse_damaged_snapshot();
  const std::string_view content = bytes.substr(0, bytes.size() - sizeof(Digest));

  SnapshotReader reader(content.substr(snapshot_signature.size()));
  const auto version = reader.next<u32>();
  if (version != snapshot_version) {
    fail(ErrorCode::unsupported, "the snapshot is of version {}, and this release reads only version {}", version,
         snapshot_version);
  }
  if (!bytes.ends_with(seal_of(content))) refuse_damaged_snapshot();
  auto mesh = reader.next<Mesh>();
  if (!reader.at_end()) refuse_damaged_snapshot();
  with_threads(0, [&] { check_mesh(mesh); });
  return mesh;
}

}  // namespace meshweld
