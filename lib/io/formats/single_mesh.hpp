#pragma once

#include "formats/contents.hpp"
#include "mesh/validate.hpp"

namespace meshweld::io {

/// The contents of a format that holds one mesh, or of a scene that has been flattened or joined.
class SingleMesh final : public Contents {
 public:
  SingleMesh(Mesh mesh, std::string format, std::shared_ptr<Notes> notes);

  /// For `differs_from_file`. The mesh is still as it was read.
  void keep_input(std::shared_ptr<Input> input);

  [[nodiscard]] std::unique_ptr<Contents> clone() const override { return std::make_unique<SingleMesh>(*this); }
  std::span<Mesh> meshes() override { return {&mesh_, 1}; }
  std::vector<std::filesystem::path> named_files() override;
  bool has_normal_maps() override;
  void check() const override { check_mesh(mesh_); }
  void with_whole(Notes& /*losses*/, Callback<const Mesh&> use) override { use(mesh_); }
  Mesh take_whole(Notes& /*losses*/) override { return std::move(mesh_); }
  [[nodiscard]] bool fits(const Codec& /*codec*/) const override { return true; }
  WriteReport write(const Codec& codec, Target& target) override;
  bool differs_from_file(const WriteOptions& options) override;

 private:
  Mesh mesh_;
  std::shared_ptr<Input> input_;
  u64 vertices_read_ = 0;
  u64 faces_read_ = 0;
};

}  // namespace meshweld::io
