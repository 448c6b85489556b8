// Draco and meshopt, made by their own encoders.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "gltf_fixture.hpp"
#include "meshweld/compare.hpp"
#include "meshweld/weld_file.hpp"
#include "support/files.hpp"

namespace meshweld::test {
namespace {

/// The fixture's square, with its diagonal opened by 1/1024.
constexpr std::array<float, 18> cracked_square{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0x1p-10F, 0, 1, 1 + 0x1p-10F, 0, 0, 1, 0};

class CompressedGltf : public Gltf, public testing::WithParamInterface<std::string> {
 protected:
  CompressedGltf() {
    std::memcpy(buffer.data(), cracked_square.data(), sizeof cracked_square);
    plain = flattened();
    file["extensionsUsed"] = {GetParam()};
    file["extensionsRequired"] = {GetParam()};
    if (GetParam() == "KHR_draco_mesh_compression") {
      compress_with_draco();
    } else {
      compress_with_meshopt();
    }
    warnings.clear();
  }

  void compress_with_draco() {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (u32 face = 0; face < 2; ++face) {
      const float* corners = &cracked_square[std::size_t{9} * face];
      builder.SetAttributeValuesForFace(positions, draco::FaceIndex(face), corners, corners + 3, corners + 6);
    }
    draco::EncoderBuffer packed;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
    first_packed_byte = buffer.size();
    primitive()["extensions"][GetParam()] = {{"bufferView", view({packed.data(), packed.size()})},
                                             {"attributes", {{"POSITION", 0}}}};
    file["accessors"][0].erase("bufferView");
  }

  void compress_with_meshopt() {
    constexpr std::size_t stride = 3 * sizeof(float);
    std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(6, stride));
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), cracked_square.data(), 6, stride));
    first_packed_byte = buffer.size();
    buffer.append(packed.begin(), packed.end());
    file["buffers"][1] = {{"byteLength", sizeof cracked_square}, {"extensions", {{GetParam(), {{"fallback", true}}}}}};
    file["bufferViews"][0]["buffer"] = 1;
    file["bufferViews"][0]["extensions"][GetParam()] = {{"buffer", 0},
                                                        {"byteOffset", first_packed_byte},
                                                        {"byteLength", packed.size()},
                                                        {"byteStride", stride},
                                                        {"count", 6},
                                                        {"mode", "ATTRIBUTES"}};
  }

  Json welded_file(const FileWeldOptions& options) {
    file_report = weld_file(folder.put("a.gltf", text()), folder / "b.gltf", options);
    return Json::parse(folder.get("b.gltf"));
  }

  Mesh plain;
  std::size_t first_packed_byte = 0;
  Folder folder;
  FileReport file_report;
};

TEST_P(CompressedGltf, AConversionDecodesIt) {
  EXPECT_TRUE(compare_meshes(flattened(), plain).same());
  EXPECT_THAT(warnings, testing::Not(HasSubstr("compression")));
}

TEST_P(CompressedGltf, PlainPositionsWithoutPlainIndicesAreNoFallback) {
  file["accessors"][0]["bufferView"] = 0;
  if (GetParam() == "KHR_draco_mesh_compression") {
    primitive()["indices"] = file["accessors"].size();
    file["accessors"].push_back({{"componentType", 5121}, {"type", "SCALAR"}, {"count", 6}});
  }
  EXPECT_TRUE(compare_meshes(flattened(), plain).same());
}

TEST_P(CompressedGltf, APlainWeldCopiesItEvenWithAPreview) {
  EXPECT_EQ(welded_file({.preview = folder / "a.png"}), Json::parse(text()));
  EXPECT_EQ(file_report.passed_through.size(), 1);
}

TEST_P(CompressedGltf, AJobThatChangesNothingLeavesItCompressed) {
  EXPECT_EQ(welded_file({.topology = true}), Json::parse(text()));
  EXPECT_EQ(file_report.faces.after, 2);
  EXPECT_TRUE(file_report.passed_through.empty());
}

TEST_P(CompressedGltf, AToleranceDecodesItAndSaysSo) {
  const Json out = welded_file({.mesh = {.tolerance = 0.01}});
  EXPECT_EQ(file_report.vertices.after, 4);
  EXPECT_THAT(file_report.warnings, testing::Contains(HasSubstr("was compressed, and this is not")));
  EXPECT_THAT(out.dump(), testing::Not(HasSubstr("compression")));
  EXPECT_EQ(out["buffers"].size(), 1);
  EXPECT_EQ(view_bytes(out, out["extensions"]["VENDOR_blob"]["bufferView"]), "keep");
  EXPECT_EQ(read_mesh(folder / "b.gltf").vertex_count(), 4);
}

TEST_P(CompressedGltf, DamageIsNamed) {
  buffer[first_packed_byte] = '?';
  EXPECT_THAT(refusal("a.gltf", text()), testing::AllOf(HasSubstr("a.gltf"), HasSubstr(" 0 is damaged")));
}

TEST_P(CompressedGltf, IndicesWithoutATypeAreNamed) {
  primitive()["indices"] = file["accessors"].size();
  file["accessors"].push_back({{"type", "SCALAR"}, {"count", 6}});
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("needs a whole number for 'componentType'"));
}

INSTANTIATE_TEST_SUITE_P(, CompressedGltf, testing::Values("KHR_draco_mesh_compression", "EXT_meshopt_compression"));

TEST_F(Gltf, MeshoptCountsAreCheckedBeforeTheyAreUsed) {
  Json& extension = file["bufferViews"][0]["extensions"]["EXT_meshopt_compression"];
  extension = {{"buffer", 0}, {"byteLength", 8}, {"byteStride", 6}, {"count", 6}, {"mode", "ATTRIBUTES"}};
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("does not fit ATTRIBUTES"));
  extension["byteStride"] = 12;
  extension["count"] = 1'000'000;
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("too few bytes"));
  extension["count"] = 1'000'000'000'000;
  EXPECT_THAT(refusal("a.gltf", text()), HasSubstr("would pass the limit"));
}

}  // namespace
}  // namespace meshweld::test
