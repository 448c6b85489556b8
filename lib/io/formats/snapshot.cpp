// A snapshot is a signature, a version in 4 bytes, a mesh as snapshot.hpp describes it, and a digest of all those.
#include "formats/snapshot.hpp"

#include <bit>
#include <cstring>
#include <ranges>

#include "base/message.hpp"
#include "base/text.hpp"
#include "formats/codec.hpp"
#include "mesh/origin.hpp"
#include "mesh/validate.hpp"
#include "meshweld/snapshot.hpp"
#include "platform/parallel.hpp"
#include "system/digest.hpp"

namespace meshweld {
namespace io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view snapshot_signature = "meshweld snapshot\n";
constexpr u32 snapshot_version = 2;

template <class Member>
struct Named {
  std::string_view name;  ///< As it is stored. It stays when the field is renamed.
  Member member;
};
template <class Member>
Named(const char*, Member) -> Named<Member>;

// snapshot_test.cpp stops compiling when a type gains a field.
template <class Record>
constexpr auto fields_of = nullptr;
template <>
constexpr auto fields_of<Column> = std::tuple{Named{"name", &Column::name},
                                              Named{"type", &Column::type},
                                              Named{"components", &Column::components},
                                              Named{"data", &Column::data},
                                              Named{"offsets", &Column::offsets},
                                              Named{"usage", &Column::usage},
                                              Named{"component_names", &Column::component_names}};
template <>
constexpr auto fields_of<CornerColumn> =
    std::tuple{Named{"values", &CornerColumn::values}, Named{"indices", &CornerColumn::indices}};
template <>
constexpr auto fields_of<Elements> = std::tuple{
    Named{"indices", &Elements::indices}, Named{"offsets", &Elements::offsets}, Named{"arity", &Elements::arity},
    Named{"attributes", &Elements::attributes}, Named{"corner_attributes", &Elements::corner_attributes}};
template <>
constexpr auto fields_of<Part> =
    std::tuple{Named{"object", &Part::object},           Named{"group", &Part::group},
               Named{"material", &Part::material},       Named{"smoothing", &Part::smoothing},
               Named{"statements", &Part::statements},   Named{"first_vertex", &Part::first_vertex},
               Named{"first_face", &Part::first_face},   Named{"first_line", &Part::first_line},
               Named{"first_point", &Part::first_point}, Named{"starts_object", &Part::starts_object}};
template <>
constexpr auto fields_of<Table> =
    std::tuple{Named{"name", &Table::name}, Named{"rows", &Table::rows}, Named{"columns", &Table::columns}};
template <>
constexpr auto fields_of<Sampler> =
    std::tuple{Named{"wrap_s", &Sampler::wrap_s}, Named{"wrap_t", &Sampler::wrap_t},
               Named{"mag_filter", &Sampler::mag_filter}, Named{"min_filter", &Sampler::min_filter}};
template <>
constexpr auto fields_of<Texture> = std::tuple{
    Named{"path", &Texture::path},         Named{"bytes", &Texture::bytes},     Named{"scale", &Texture::scale},
    Named{"offset", &Texture::offset},     Named{"clamped", &Texture::clamped}, Named{"sampler", &Texture::sampler},
    Named{"rotation", &Texture::rotation}, Named{"uv_set", &Texture::uv_set},   Named{"strength", &Texture::strength}};
template <>
constexpr auto fields_of<Material> = std::tuple{Named{"name", &Material::name},
                                                Named{"colour", &Material::colour},
                                                Named{"emission", &Material::emission},
                                                Named{"metallic", &Material::metallic},
                                                Named{"roughness", &Material::roughness},
                                                Named{"colour_map", &Material::colour_map},
                                                Named{"normal_map", &Material::normal_map},
                                                Named{"emission_map", &Material::emission_map},
                                                Named{"alpha_mode", &Material::alpha_mode},
                                                Named{"alpha_cutoff", &Material::alpha_cutoff},
                                                Named{"double_sided", &Material::double_sided},
                                                Named{"metallic_roughness_map", &Material::metallic_roughness_map},
                                                Named{"occlusion_map", &Material::occlusion_map},
                                                Named{"extensions", &Material::extensions},
                                                Named{"extension_maps", &Material::extension_maps}};
template <>
constexpr auto fields_of<Frame> =
    std::tuple{Named{"metres_per_unit", &Frame::metres_per_unit}, Named{"up", &Frame::up}};
template <>
constexpr auto fields_of<Loss> = std::tuple{Named{"file", &Loss::file}, Named{"what", &Loss::what}};
template <>
constexpr auto fields_of<Origin::Library> =
    std::tuple{Named{"text", &Origin::Library::text}, Named{"folder", &Origin::Library::folder}};
template <>
constexpr auto fields_of<Origin> = std::tuple{Named{"format", &Origin::format},
                                              Named{"text", &Origin::text},
                                              Named{"text_container", &Origin::text_container},
                                              Named{"frame", &Origin::frame},
                                              Named{"header", &Origin::header},
                                              Named{"face_normals_oppose", &Origin::face_normals_oppose},
                                              Named{"face_words_are_data", &Origin::face_words_are_data},
                                              Named{"has_blank_normals", &Origin::has_blank_normals},
                                              Named{"colour_steps", &Origin::colour_steps},
                                              Named{"materials", &Origin::materials},
                                              Named{"losses", &Origin::losses},
                                              Named{"folder", &Origin::folder},
                                              Named{"allow_outside_references", &Origin::allow_outside_references},
                                              Named{"named_files", &Origin::named_files},
                                              Named{"only_for_viewing", &Origin::only_for_viewing},
                                              Named{"further_folders", &Origin::further_folders},
                                              Named{"libraries", &Origin::libraries},
                                              Named{"numbered_statements", &Origin::numbered_statements},
                                              Named{"numbering", &Origin::numbering}};
template <>
constexpr auto fields_of<Mesh> = std::tuple{Named{"positions", &Mesh::positions},
                                            Named{"attributes", &Mesh::attributes},
                                            Named{"faces", &Mesh::faces},
                                            Named{"lines", &Mesh::lines},
                                            Named{"points", &Mesh::points},
                                            Named{"parts", &Mesh::parts},
                                            Named{"tables", &Mesh::tables},
                                            Named{"comments", &Mesh::comments},
                                            Named{"material_libraries", &Mesh::material_libraries},
                                            Named{"origin", &Mesh::origin}};

/// Enumerators are stored by number, so new ones go last.
template <class Enum>
constexpr u64 last_enumerator = 0;
template <>
constexpr u64 last_enumerator<Scalar> = 9;
template <>
constexpr u64 last_enumerator<Usage> = 13;
template <>
constexpr u64 last_enumerator<UpAxis> = 3;
template <>
constexpr u64 last_enumerator<AlphaMode> = 3;
static_assert(Scalar{9} == Scalar::float64 && Usage{13} == Usage::vertex_index && UpAxis{3} == UpAxis::z &&
              AlphaMode{3} == AlphaMode::blend);

template <class T>
concept StoredNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept StoredArray = std::ranges::range<T> && StoredNumber<std::ranges::range_value_t<T>>;

class MeshEncoder {
 public:
  explicit MeshEncoder(std::string& bytes) : bytes_(bytes) {}

  void put(const std::filesystem::path& path) { put(path.native()); }
  void put(const FormatTraits& format) { put(format.name); }
  void put(const std::shared_ptr<const Origin>& origin) {
    if (origin) put(*origin);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      put(std::bit_cast<u64>(value));
    } else if constexpr (StoredNumber<T>) {
      if (value != T{}) put(std::span(&value, 1));
    } else if constexpr (StoredArray<T>) {
      if (!value.empty()) bytes_.append(reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes());
    } else if constexpr (std::ranges::range<T>) {
      for (const auto& item : value) put_sized(item);
    } else {
      std::apply([&](auto... field) { (this->put_field(field.name, value.*field.member), ...); }, fields_of<T>);
    }
  }

 private:
  template <class T>
  u64 put_sized(const T& value) {
    const std::size_t start = bytes_.size();
    bytes_.append(sizeof(u64), '\0');
    put(value);
    const u64 size = bytes_.size() - start - sizeof(u64);
    std::memcpy(&bytes_[start], &size, sizeof size);
    return size;
  }

  template <class T>
  void put_field(std::string_view name, const T& value) {
    const std::size_t start = bytes_.size();
    put_sized(name);
    if (put_sized(value) == 0) bytes_.resize(start);
  }

  std::string& bytes_;
};

std::string_view take_value(std::string_view& rest) {
  const auto size = load<u64>(take_bytes(rest, sizeof(u64)).data());
  return take_bytes(rest, size);
}

struct MeshDecoder {
  static void get(std::string_view bytes, std::filesystem::path& path) { path = bytes; }

  static void get(std::string_view name, FormatTraits& format) {
    std::vector<const FormatTraits*> known{&no_format, &mixed_formats};
    for (const Codec* codec : codecs()) known.push_back(&codec->traits);
    const auto found = std::ranges::find(known, name, &FormatTraits::name);
    if (found == known.end())
      fail(ErrorCode::unsupported, "the snapshot is of a mesh in the unknown format {}", quote(name));
    format = **found;
  }

  static void get(std::string_view bytes, std::shared_ptr<const Origin>& origin) {
    if (!bytes.empty()) origin = std::make_shared<const Origin>(decode<Origin>(bytes));
  }

  template <class T>
  static void get(std::string_view bytes, T& value) {
    if constexpr (std::ranges::range<T>) value = {};
    if constexpr (StoredNumber<T>) {
      value = get_number<T>(bytes);
    } else if constexpr (StoredArray<T>) {
      if constexpr (requires { value.resize(0); }) value.resize(bytes.size() / sizeof value[0]);
      if (!bytes.empty() && std::span(value).size_bytes() != bytes.size()) refuse_damaged_snapshot();
      bytes.copy(reinterpret_cast<char*>(value.data()), bytes.size());
    } else if constexpr (std::ranges::range<T>) {
      while (!bytes.empty()) value.insert(value.end(), decode<typename T::value_type>(take_value(bytes)));
    } else {
      get_record(bytes, value);
    }
  }

  template <class T>
  static T decode(std::string_view bytes) {
    T value{};
    get(bytes, value);
    return value;
  }

  template <class T>
  static T get_number(std::string_view bytes) {
    u64 bits = 0;
    if (bytes.size() > sizeof bits) refuse_damaged_snapshot();
    bytes.copy(reinterpret_cast<char*>(&bits), bytes.size());
    if (std::is_enum_v<T> && bits > last_enumerator<T>) refuse_damaged_snapshot();
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(bits);
    } else {
      return static_cast<T>(bits);
    }
  }

  template <class Record>
  static void get_record(std::string_view bytes, Record& record) {
    std::map<std::string_view, std::string_view> stored;
    while (!bytes.empty()) {
      const std::string_view name = take_value(bytes);
      stored[name] = take_value(bytes);
    }
    const auto get_field = [&](auto field) {
      const auto found = stored.extract(field.name);
      get(found ? found.mapped() : "", record.*field.member);
    };
    std::apply([&](auto... field) { (get_field(field), ...); }, fields_of<Record>);
    if (!stored.empty())
      fail(ErrorCode::unsupported, "the snapshot has the field {} of a later release", quote(stored.begin()->first));
  }
};

/// The bytes that end a snapshot.
std::string seal_of(std::string_view content) {
  const Digest digest = digest_of(content);
  return {reinterpret_cast<const char*>(&digest), sizeof digest};
}

}  // namespace

void refuse_damaged_snapshot() { fail(ErrorCode::bad_file, "the snapshot is damaged or cut short"); }

std::string_view take_bytes(std::string_view& rest, u64 size) {
  if (size > rest.size()) refuse_damaged_snapshot();
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

std::string encode_mesh(const Mesh& mesh) {
  std::string bytes;
  MeshEncoder(bytes).put(mesh);
  return bytes;
}

Mesh decode_mesh(std::string_view bytes) { return MeshDecoder::decode<Mesh>(bytes); }

}  // namespace io

std::string to_snapshot(const Mesh& mesh) {
  with_threads(0, [&] { check_mesh(mesh); });
  std::string bytes(io::snapshot_signature);
  io::MeshEncoder encoder(bytes);
  encoder.put(io::snapshot_version);
  encoder.put(mesh);
  bytes += io::seal_of(bytes);
  return bytes;
}

Mesh from_snapshot(std::string_view bytes) {
  if (!bytes.starts_with(io::snapshot_signature)) fail(ErrorCode::bad_file, "the bytes are not a snapshot of a mesh");
  if (bytes.size() < io::snapshot_signature.size() + sizeof(Digest)) io::refuse_damaged_snapshot();
  const std::string_view sealed = bytes.substr(0, bytes.size() - sizeof(Digest));
  std::string_view content = sealed.substr(io::snapshot_signature.size());
  const auto version = load<u32>(io::take_bytes(content, sizeof(u32)).data());
  if (version == 0 || version > io::snapshot_version) {
    fail(ErrorCode::unsupported, "the snapshot is of version {}, and this release reads versions up to {}", version,
         io::snapshot_version);
  }
  if (!bytes.ends_with(io::seal_of(sealed))) io::refuse_damaged_snapshot();
  Mesh mesh = version == 1 ? io::decode_mesh(io::migrate_version_1(content)) : io::decode_mesh(content);
  with_threads(0, [&] { check_mesh(mesh); });
  return mesh;
}

}  // namespace meshweld
