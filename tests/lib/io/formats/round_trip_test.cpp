// Seeded properties of the readers and writers.
#include <random>

#include "mesh/columns.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

class RoundTrip : public MeshTest {
 protected:
  unsigned pick(unsigned choices) { return static_cast<unsigned>(random_() % choices); }

  Column random_column(const std::string& name, Scalar type, u32 components, u64 rows) {
    Column column = new_column(name, type, components, rows);
    with_type(type, [&]<class T>(T /*zero*/) {
      for (T& value : column.values<T>()) {
        if constexpr (std::is_integral_v<T>) {
          value = static_cast<T>(random_());
        } else {
          value =
              static_cast<T>(std::ldexp(pick(2'000'001) / 1e6 - 1, pick(4) == 0 ? static_cast<int>(pick(80)) - 40 : 0));
        }
      }
    });
    return column;
  }

  Mesh random_mesh(Scalar type, bool polygons, unsigned size = 40) {
    Mesh mesh;
    const unsigned vertices = 1 + pick(size);
    mesh.positions = random_column("position", type, 3, vertices);
    if (polygons) mesh.faces.offsets = {0};
    for (unsigned f = pick(size); f-- != 0;) {
      for (unsigned c = polygons ? 3 + pick(3) : 3; c-- != 0;) mesh.faces.indices.push_back(pick(vertices));
      if (polygons) mesh.faces.offsets.push_back(mesh.faces.indices.size());
    }
    return mesh;
  }

  /// OBJ text that uses every statement, relative indices, continued lines and all line ends.
  std::string random_obj() {
    std::string text = "v 0 0 0\nvt 0 0\nvn 0 0 1\n";
    std::array<unsigned, 3> counts{1, 1, 1};
    const auto index = [&](int pool) { return (pick(2) == 0 ? "-" : "") + std::to_string(1 + pick(counts[pool])); };
    const auto end = [&] { return std::string(std::array{"\n", "\n", "\r\n", "\r"}[pick(4)]); };
    for (int line = 0; line < 60; ++line) {
      const unsigned kind = pick(8);
      text += std::array{"v", "vt", "vn", "f", "f", "l", "g", "# c"}[kind];
      if (kind < 3) ++counts[kind];
      for (unsigned word = kind == 0 ? std::array{3U, 4U, 6U}[pick(3)] : kind < 3 ? 3 : 3 + pick(2); word-- != 0;) {
        text += kind != 7 && pick(12) == 0 ? " \\" + end() : " ";
        text += kind < 3 || kind > 5
                    ? std::to_string(pick(99)) + ".5"
                    : index(0) + std::array<std::string, 3>{"", "/" + index(1), "//" + index(2)}[pick(3)];
      }
      text += end();
    }
    return text;
  }

  static void expect_same(const Column& a, const Column& b) {
    EXPECT_EQ(std::tie(a.name, a.type, a.components), std::tie(b.name, b.type, b.components));
    EXPECT_TRUE(a.data == b.data && a.offsets == b.offsets) << a.name;
  }

  static void expect_same_faces(const Mesh& a, const Mesh& b) {
    ASSERT_EQ(a.faces.size(), b.faces.size());
    for (u64 f = 0; f < a.faces.size(); ++f) ASSERT_TRUE(std::ranges::equal(a.faces.view()[f], b.faces.view()[f]));
  }

 private:
  std::mt19937_64 random_{7};
};

TEST_F(RoundTrip, Ply) {
  for (int run = 0; run < 60; ++run) {
    const Encoding encoding = run % 2 == 0 ? Encoding::ascii : Encoding::binary;
    Mesh mesh = random_mesh(encoding == Encoding::ascii || pick(2) == 0 ? Scalar::float64 : Scalar::float32,
                            pick(2) == 0, run < 4 ? 50'000 : 40);
    mesh.attributes.push_back(random_column("normal", Scalar::float32, 3, mesh.vertex_count()));
    mesh.attributes.push_back(random_column("own", static_cast<Scalar>(run / 2 % 10), 1, mesh.vertex_count()));
    make_list(mesh.attributes.emplace_back(
        random_column("list", Scalar::int16, 1 + pick(run < 4 ? 3 : 300), mesh.vertex_count())));
    const Mesh back = read("a.ply", write(mesh, "ply", {.encoding = encoding}));
    expect_same(back.positions, mesh.positions);
    for (std::size_t a = 0; a < 3; ++a) expect_same(back.attributes.at(a), mesh.attributes[a]);
    expect_same_faces(back, mesh);
  }
}

TEST_F(RoundTrip, Obj) {
  for (int run = 0; run < 40; ++run) {
    Mesh mesh = random_mesh(Scalar::float64, pick(2) == 0, run < 2 ? 50'000 : 40);
    if (mesh.faces.size() == 0) continue;
    CornerColumn& uvs =
        mesh.faces.corner_attributes.emplace_back(CornerColumn{random_column("uv", Scalar::float64, 2 + pick(2), 9)});
    for (std::size_t c = 0; c < mesh.faces.indices.size(); ++c)
      uvs.indices.push_back(pick(5) == 0 ? no_index : pick(9));
    const Mesh back = read("a.obj", write(mesh, "obj"));
    expect_same(back.positions, mesh.positions);
    expect_same(back.faces.corner_attributes.at(0).values, uvs.values);
    EXPECT_EQ(back.faces.corner_attributes[0].indices, uvs.indices);
    expect_same_faces(back, mesh);
  }
}

TEST_F(RoundTrip, StlAndGltf) {
  for (int run = 0; run < 40; ++run) {
    const bool text = run % 2 == 0;
    const Mesh mesh = random_mesh(text ? Scalar::float64 : Scalar::float32, false);
    if (mesh.faces.size() == 0) continue;
    const Mesh soup = read("a.stl", write(mesh, "stl", {.encoding = text ? Encoding::ascii : Encoding::binary}));
    expect_same(soup.positions, take_rows(mesh.positions, mesh.faces.indices));
    if (text) continue;
    const Mesh back = read("a", write(mesh, run % 4 == 1 ? "glb" : "gltf"));
    expect_same(back.positions, mesh.positions);
    expect_same_faces(back, mesh);
  }
}

TEST_F(RoundTrip, WhereChunksAreCutDoesNotMatter) {
  for (int run = 0; run < 12; ++run) {
    const std::string obj = random_obj();
    const Mesh mesh = read("a.obj", obj);
    const WriteOptions text{.encoding = Encoding::ascii};
    for (const auto& [format, bytes] :
         {std::pair{"obj", obj}, {"ply", write(mesh, "ply", text)}, {"stl", write(mesh, "stl", text)}}) {
      const std::string name = std::string("a.") + format;
      std::string broken = bytes;
      broken[broken.find_first_of("123456789", broken.size() * 3 / 4)] = '@';
      const auto outcome = [&, format = format](const std::string& file, u64 chunk) {
        try {
          return write(read(name, file, chunk), format);
        } catch (const Error& error) {
          return std::string(error.what());
        }
      };
      for (const u64 chunk : {1U, 2 + pick(30), 100 + pick(300)}) {
        on_threads(3, [&, bytes = bytes] {
          EXPECT_EQ(outcome(bytes, chunk), outcome(bytes, 1 << 20));
          EXPECT_EQ(outcome(broken, chunk), outcome(broken, 1 << 20));
        });
      }
    }
  }
}

}  // namespace
}  // namespace meshweld::test
