// Small 3MF packages for tests to put together, and a way to look into the ones that are written.
#pragma once

#include <zip.h>

#include <map>

#include "base/message.hpp"
#include "mesh/columns.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {

class ThreeMf : public MeshTest {
 protected:
  using Parts = std::map<std::string, std::string>;

  static constexpr const char* root = "3D/3dmodel.model";
  static constexpr const char* built = R"(<item objectid="1"/>)";

  /// Two triangles of a square, each with vertices of its own.
  static constexpr const char* soup = R"(<vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>)"
                                      R"(<vertex x="1" y="1" z="0"/><vertex x="0" y="0" z="0"/>)"
                                      R"(<vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>)";

  static std::string model(const std::string& resources, const std::string& items = built,
                           const std::string& attributes = "") {
    return message(R"(<model {1} xmlns="{0}/core/2015/02" xmlns:m="{0}/material/2015/02" )"
                   R"(xmlns:p="{0}/production/2015/06" xmlns:b="{0}/beamlattice/2017/02" )"
                   R"(xmlns:t="{0}/trianglesets/2021/07" xmlns:x="urn:other">)"
                   "\n<resources>{2}</resources>\n<build>{3}</build></model>",
                   "http://schemas.microsoft.com/3dmanufacturing", attributes, resources, items);
  }

  static std::string triangle(int a, int b, int c, const std::string& more = "") {
    return message(R"(<triangle v1="{}" v2="{}" v3="{}"{}/>)", a, b, c, more);
  }

  static std::string object(const std::string& triangles = triangle(0, 1, 2) + triangle(3, 4, 5),
                            const std::string& more = "", const std::string& attributes = "") {
    return message(R"(<object id="1"{}><mesh>{}<triangles>{}</triangles>{}</mesh></object>)", attributes, soup,
                   triangles, more);
  }

  /// Objects 2 to `last`, each of which holds the one before so many times.
  static std::string nest(int last, int copies) {
    std::string objects;
    for (int id = 2; id <= last; ++id) {
      objects += message(R"(<object id="{}"><components>)", id);
      for (int copy = 0; copy < copies; ++copy) objects += message(R"(<component objectid="{}"/>)", id - 1);
      objects += "</components></object>";
    }
    return model(object() + objects, message(R"(<item objectid="{}"/>)", last));
  }

  std::string pack(Parts parts, const std::string& model_name = root,
                   const std::string& more_relationships = "") const {
    parts["_rels/.rels"] =
        message(R"(<Relationships><Relationship Target="/{}" Type="{}"/>{}</Relationships>)", model_name,
                "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel", more_relationships);
    zip_t* archive = zip_open((folder_ / "packed.zip").c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, bytes] : parts) {
      const auto entry =
          zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
      zip_set_file_compression(archive, static_cast<u64>(entry), ZIP_CM_DEFLATE, 1);
    }
    EXPECT_EQ(zip_close(archive), 0);
    return folder_.get("packed.zip");
  }

  Parts unpack(const std::string& bytes) const {
    Parts parts;
    zip_t* archive = zip_open(folder_.put("unpacked.zip", bytes).c_str(), ZIP_RDONLY | ZIP_CHECKCONS, nullptr);
    EXPECT_NE(archive, nullptr);
    for (i64 entry = 0; entry < zip_get_num_entries(archive, 0); ++entry) {
      zip_stat_t facts;
      zip_stat_index(archive, static_cast<u64>(entry), 0, &facts);
      EXPECT_FALSE(parts.contains(facts.name));
      std::string& part = parts[facts.name];
      part.resize(facts.size);
      zip_file_t* file = zip_fopen_index(archive, facts.index, 0);
      zip_fread(file, part.data(), part.size());
      zip_fclose(file);
    }
    zip_discard(archive);
    return parts;
  }

  Document open(const std::string& bytes) { return Document::from_bytes(bytes, "a.3mf", {.on_warning = collect()}); }
  Parts save(const Document& document) { return unpack(document.to_bytes({.on_warning = collect()})); }

  Parts edit(const std::string& bytes, const MeshWeldOptions& options = {}) {
    Document document = open(bytes);
    document.weld(options);
    return save(document);
  }

  /// The message with which a weld and a save are refused.
  std::string edit_refusal(const std::string& bytes, const MeshWeldOptions& options = {}) {
    try {
      edit(bytes, options);
    } catch (const Error& error) {
      return error.what();
    }
    return "not refused";
  }

  static std::vector<double> corner_positions(const Mesh& mesh) {
    return numbers<double>(reshape_items(take_rows(mesh.positions, mesh.faces.indices), Scalar::float64));
  }

 private:
  Folder folder_;
};

}  // namespace meshweld::test
