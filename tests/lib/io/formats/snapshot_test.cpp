#include "meshweld/snapshot.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "mesh/origin.hpp"
#include "meshweld/document.hpp"
#include "support/engines.hpp"
#include "support/files.hpp"

namespace meshweld::test {
namespace {

template <std::size_t>
struct AnyField {
  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    return {};
  }
};

template <class Record, std::size_t... place>
constexpr bool takes_fields(std::index_sequence<place...> /*places*/) {
  return requires { Record{AnyField<place>()...}; };
}

template <class Record, std::size_t count>
constexpr bool has_fields = takes_fields<Record>(std::make_index_sequence<count>()) &&
                            !takes_fields<Record>(std::make_index_sequence<count + 1>());

// A new field has to be listed in formats/snapshot.cpp.
static_assert(has_fields<Column, 7> && has_fields<CornerColumn, 2> && has_fields<Elements, 5>);
static_assert(has_fields<Part, 10> && has_fields<Table, 3> && has_fields<Mesh, 10>);
static_assert(has_fields<Sampler, 4> && has_fields<Texture, 9> && has_fields<Material, 15>);
static_assert(has_fields<Frame, 2> && has_fields<Loss, 2>);
static_assert(has_fields<Origin::Library, 2> && has_fields<Origin, 19>);

TEST(Snapshot, AMeshComesBackAndIsWrittenAsTheSameBytes) {
  for (const char* name : {"crate.obj", "flat_cube.ply", "cracked.stl", "golden/crate.glb"}) {
    const Mesh mesh = read_mesh(sample(name));
    const Mesh back = from_snapshot(to_snapshot(mesh));
    for (const char* format : {"", "obj", "glb"})
      EXPECT_EQ(Document(back).to_bytes({.format = format}), Document(mesh).to_bytes({.format = format})) << name;
  }
  EXPECT_EQ(from_snapshot(to_snapshot(Mesh())).origin, nullptr);
}

TEST(Snapshot, KeepsWhatOnlyJoinedMeshesAndScenesHave) {
  Origin origin;
  origin.format = mixed_formats;
  origin.frame = {0.001, UpAxis::z};
  origin.further_folders = {"/a", "/\xff"};
  origin.only_for_viewing = "a negative part";
  origin.named_files = {"/skin.png"};
  origin.has_blank_normals = true;
  origin.colour_steps = 255;
  origin.libraries = {{"newmtl a", "/b"}};
  origin.materials.emplace_back().extension_maps.emplace_back().sampler.min_filter = 9;
  const Mesh back = from_snapshot(to_snapshot({.origin = std::make_shared<Origin>(origin)}));
  EXPECT_TRUE(comes_from(back, mixed_formats));
  EXPECT_EQ(back.origin->frame.metres_per_unit, 0.001);
  EXPECT_EQ(back.origin->further_folders, origin.further_folders);
  EXPECT_EQ(back.origin->only_for_viewing, origin.only_for_viewing);
  EXPECT_EQ(back.origin->named_files, origin.named_files);
  EXPECT_TRUE(back.origin->has_blank_normals);
  EXPECT_EQ(back.origin->colour_steps, 255);
  EXPECT_EQ(back.origin->libraries.at(0).text, "newmtl a");
  EXPECT_EQ(back.origin->materials.at(0).extension_maps.at(0).sampler.min_filter, 9);
}

TEST(Snapshot, StoredOnesOfEveryVersionStillOpen) {
  for (const auto& [name, source] :
       {std::pair{"crate.snapshot-1", "crate.obj"}, std::pair{"crate-glb.snapshot-1", "golden/crate.glb"},
        std::pair{"crate-glb.snapshot-2", "golden/crate.glb"}}) {
    const Mesh stored = from_snapshot(read_file(sample("../tests/compat") / name));
    const Mesh fresh = Document::from_bytes(read_file(sample(source))).flatten();
    EXPECT_EQ(to_snapshot(stored), to_snapshot(fresh)) << name;
  }
}

TEST(Snapshot, AnyCutOrChangedByteIsRefused) {
  const std::string bytes = to_snapshot(read_mesh(sample("flat_cube.ply")));
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 1;
    EXPECT_THROW(from_snapshot(changed), Error) << at;
    EXPECT_THROW(from_snapshot(bytes.substr(0, at)), Error) << at;
  }
  std::string later = bytes;
  later[later.find('\n') + 1] = 99;
  EXPECT_THAT([&] { from_snapshot(later); }, fails_with(ErrorCode::unsupported, "version 99"));
}

}  // namespace
}  // namespace meshweld::test
