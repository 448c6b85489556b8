// A weld in parts gives the bytes, the report and the warnings of one in memory.
#include <nlohmann/json.hpp>

#include "file/gzip.hpp"
#include "jobs/in_parts/budget.hpp"
#include "jobs/in_parts/disk_store.hpp"
#include "jobs/weld_job.hpp"
#include "meshweld/json.hpp"
#include "meshweld/options.hpp"
#include "support/meshes.hpp"
#include "support/random_files.hpp"
#include "support/thread_ranks.hpp"

namespace meshweld::test {
namespace {

using testing::Each;

class InParts : public testing::Test {
 protected:
  /// What a job has written and reported, or its error.
  struct Result {
    std::map<std::string, std::string> files{};
    nlohmann::json report{};
    std::string error{};
  };

  /// With 0 ranks, it is a plain call.
  Result run(const std::string& format, FileWeldOptions options, u64 limit, unsigned ranks) {
    fs::remove_all(folder / "out");
    fs::create_directory(folder / "out");
    const fs::path output = folder / ("out/welded." + format);
    options.memory_limit = limit;
    options.mesh.weld.execution.device = device;
    FileReport report;
    const auto errors = on_thread_ranks(std::max(ranks, 1U), [&](const detail::Transport& transport) {
      const FileReport own =
          ranks == 0 ? weld_file(inputs, output, options) : weld_file_across(transport, inputs, output, options);
      if (transport.rank == 0) report = own;
    });
    EXPECT_THAT(errors, Each(errors.front()));
    Result result{.error = errors.front()};
    for (const auto& entry : fs::directory_iterator(folder / "out"))
      result.files[entry.path().filename()] = read_file(entry.path());
    if (!result.error.empty()) return result;

    EXPECT_EQ(report.in_parts.has_value(), (limit != 0 && limit < mebibyte) || ranks != 0);
    block_count = report.in_parts.value_or(InPartsReport()).blocks;
    result.report = nlohmann::json::parse(to_json(report));
    return result;
  }

  /// A run has its own times and blocks. In parts, the two hints that need the whole mesh are unknown.
  [[nodiscard]] nlohmann::json expected_report(nlohmann::json whole, const nlohmann::json& own, u64 limit) const {
    if (own.is_null()) return whole;
    for (const char* key : {"seconds", "stages", "in_parts"}) whole[key] = own[key];
    if (!own["in_parts"].is_null()) whole.update({{"made_non_manifold", nullptr}, {"flat_shaded", nullptr}});
    if (limit != 0 && limit < io::least_kept_limit) {
      const std::string subject = inputs.size() == 1 ? inputs[0].string() : own["output"].get<std::string>();
      const std::string caution =
          ": a `memory_limit` below 48M may be exceeded, since the process itself takes much of it";
      whole["warnings"].insert(whole["warnings"].begin(), subject + caution);
    }
    return whole;
  }

  /// Returns false for content that is refused in parts.
  bool expect_same(const std::string& format, const FileWeldOptions& options, u64 limit, unsigned ranks = 0) {
    const Result whole = run(format, options, 0, 0);
    const Result parts = run(format, options, limit, ranks);
    if (parts.error.ends_with("cannot be welded in parts")) return false;
    EXPECT_EQ(parts.error, whole.error);
    const nlohmann::json expected =
        whole.error.empty() ? expected_report(whole.report, parts.report, limit) : whole.report;
    EXPECT_EQ(parts.report, expected) << nlohmann::json::diff(expected, parts.report);
    EXPECT_EQ(parts.files, whole.files);
    return true;
  }

  /// Returns false if the files are refused in parts.
  bool compare_random(unsigned seed, unsigned ranks) {
    SCOPED_TRACE(seed);
    RandomFiles files(seed, folder);
    const std::array<std::string, 3> formats{"stl", "ply", "obj"};
    const bool is_mixed = files.pick(5) == 0;
    inputs.clear();
    const unsigned count = files.pick(2) == 0 ? 1 : 2 + files.pick(4);
    for (unsigned k = 0; k < count; ++k)
      inputs.push_back(files.make(message("tile{}", k), formats.at(is_mixed ? files.pick(3) : seed % 3), 4 * k));

    const std::string& format = formats.at(seed / 3 % 3);
    FileWeldOptions options;
    MeshWeldOptions& mesh = options.mesh;
    mesh.tolerance = std::array<Tolerance, 6>{0, 0, 0.025, 0.015, 1.2, Tolerance::percent(0.3)}.at(files.pick(6));
    mesh.keep_degenerate = files.pick(4) == 0;
    mesh.drop_duplicate_faces = files.pick(3) == 0;
    mesh.drop_unused = files.pick(3) == 0;
    if (files.pick(5) == 0) mesh.ignore = {files.pick(2) == 0 ? "normal" : "all"};
    if (files.pick(6) == 0) mesh.normal_angle = 8;
    if (files.pick(8) == 0) mesh.scale = files.pick(2) == 0 ? -1 : 0.001;
    if (files.pick(8) == 0) mesh.up = UpChange::parse("z:y");
    if (files.pick(2) == 0) options.remap = folder / "out/remap.npy";
    if (files.pick(3) == 0)
      options.encoding = files.pick(2) == 0 || format == "obj" ? Encoding::ascii : Encoding::binary;
    if (files.pick(6) == 0) options.precision = files.pick(2) == 0 ? Precision::float32 : Precision::float64;
    if (files.pick(4) == 0) mesh.normals = Normals::drop();
    const u64 limit = std::array<u64, 4>{8000, 30'000, 150'000, ranks == 0 ? u64{1} << 30 : 0}.at(files.pick(4));
    return expect_same(format, options, limit, ranks);
  }

  std::string refusal_of(const std::string& name, const std::string& bytes, const FileWeldOptions& options = {},
                         const std::string& format = "ply") {
    inputs = {folder.put(name, bytes)};
    const Result result = run(format, options, 200, 0);
    EXPECT_THAT(result.files, IsEmpty());
    return result.error;
  }

  Folder folder;
  std::vector<fs::path> inputs;
  u64 block_count = 0;
  Device device = Device::automatic;
};

unsigned seed_count(unsigned usual) {
  const char* asked = std::getenv("MESHWELD_SEEDS");
  return asked != nullptr ? static_cast<unsigned>(std::stoul(asked)) : usual;
}

TEST_F(InParts, RandomFilesUnderTinyLimits) {
  const unsigned count = seed_count(180);
  unsigned compared = 0;
  for (unsigned seed = 0; seed < count && !HasFailure(); ++seed) compared += compare_random(seed, 0) ? 1 : 0;
  EXPECT_GT(compared, count * 8 / 10);
}

TEST_F(InParts, RandomFilesOnRanks) {
  const unsigned count = seed_count(72);
  unsigned compared = 0;
  for (unsigned seed = 0; seed < count && !HasFailure(); ++seed)
    compared += compare_random(1'000'000 + seed, std::array{1U, 2U, 3U, 5U}.at(seed % 4)) ? 1 : 0;
  EXPECT_GT(compared, count * 8 / 10);
}

TEST_F(InParts, RandomFilesOnTheGpu) {
  require_gpu();
  if (IsSkipped() || HasFailure()) return;
  device = Device::cuda;
  unsigned compared = 0;
  for (unsigned seed = 0; seed < 12; ++seed) compared += compare_random(seed, seed % 2 * 2) ? 1 : 0;
  EXPECT_GT(compared, 9);
}

TEST_F(InParts, AnOrderedRowThatCrossesEveryBlock) {
  std::string text;
  for (int k = 0; k < 2000; ++k) text += message("v {} 0 0\n", 0.6 * k);
  inputs = {folder.put("row.obj", text)};
  for (const unsigned ranks : {0U, 1U, 2U, 3U, 5U}) {
    EXPECT_TRUE(expect_same("obj", {.mesh = {.tolerance = 1}, .remap = folder / "out/remap.npy"}, 1, ranks));
    EXPECT_GE(block_count, 50);
  }
}

TEST_F(InParts, RanksMayDifferInTheirLimitsAndThreads) {
  inputs = {sample("torus.stl"), sample("broken.stl")};
  const std::string whole = run("ply", {}, 0, 0).files.at("welded.ply");
  for (const std::array<u64, 3>& limits : {std::array<u64, 3>{0, 0, 0}, {9000, 1 << 30, 0}, {0, 40'000, 9000}}) {
    const auto errors = on_thread_ranks(3, [&](const detail::Transport& transport) {
      FileWeldOptions options{.memory_limit = limits.at(transport.rank)};
      options.mesh.weld.execution.threads = transport.rank == 1 ? 1 : 0;
      on_threads(4, [&] { weld_file_across(transport, inputs, folder / "ranks.ply", options); });
    });
    EXPECT_THAT(errors, Each(IsEmpty()));
    EXPECT_TRUE(folder.get("ranks.ply") == whole) << limits[0];
  }
}

TEST_F(InParts, RanksHaveToNameTheSameInputs) {
  const auto errors = on_thread_ranks(2, [&](const detail::Transport& transport) {
    const std::vector<fs::path> own{sample(transport.rank == 0 ? "torus.stl" : "broken.stl")};
    weld_file_across(transport, own, folder / "a.ply", {});
  });
  EXPECT_THAT(errors, Each(HasSubstr("do not find the same inputs")));
}

TEST_F(InParts, WhatOutgrowsItsFileIsRefusedBeforeItPassesTheLimit) {
  const auto packed = [](const std::string& text) {
    io::GzipStream stream;
    const io::GzipStream::Piece piece = io::GzipStream::pack(text);
    stream.add(piece);
    return io::GzipStream::header() + piece.packed + stream.trailer();
  };
  std::string members;
  for (int k = 0; k < 40; ++k) members += packed("#" + std::string(100'000, ' ') + "\nv 0 0 0\n");
  EXPECT_THAT(refusal_of("a.obj.gz", members), HasSubstr("and a gzip file of this size"));

  const auto cloud = [](int count, int attributes) {
    std::string text = message("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", count);
    for (const char axis : {'x', 'y', 'z'}) text += message("property float {}\n", axis);
    for (int k = 0; k < attributes; ++k) text += message("property float a{}\n", k);
    return text + "end_header\n" + std::string(sizeof(float) * count * (3 + attributes), '\0');
  };
  inputs = {folder.put("narrow.ply", cloud(100'000, 0)), folder.put("wide.ply", cloud(1, 250))};
  EXPECT_THAT(run("ply", {}, 48 << 20, 0).error, HasSubstr("narrow.ply: its faces, or the attributes that it gets"));
}

TEST_F(InParts, SkewedPoints) {
  std::string all_equal;
  std::string dense_corner = "v 1e30 0 0\n";
  for (int k = 0; k < 3000; ++k) {
    all_equal += "v 1 2 3\n";
    dense_corner += k % 10 == 0 ? message("v {} 5 0\n", k) : message("v {} 0 0\n", 1e-7 * (k * 7919 % 3000));
  }
  for (const std::string& text : {all_equal, dense_corner}) {
    inputs = {folder.put("points.obj", text)};
    for (const double tolerance : {0.0, 1e-5})
      EXPECT_TRUE(expect_same("ply", {.mesh = {.tolerance = tolerance}, .remap = folder / "out/remap.npy"}, 1));
  }
}

TEST_F(InParts, RoundingToFloatIsToldOf) {
  std::string text;
  for (int k = 0; k < 300; ++k) text += message("v {} {} 0\n", 5e6 + 0.11 * k, k % 2 * 0.01);
  for (int k = 1; k < 298; ++k) text += message("f {} {} {}\n", k, k + 1, k + 2);
  inputs = {folder.put("map.obj", text)};
  EXPECT_TRUE(expect_same("stl", {}, 1));
  EXPECT_EQ(run("stl", {}, 1, 0).report["losses"].size(), 2);
  inputs = {folder.put("far.obj", text + "v 1e60 0 0\n")};
  EXPECT_THAT(run("stl", {}, 1, 0).error, HasSubstr("welded.stl: vertex 300 is too large for a float"));
}

TEST_F(InParts, ABadFileGetsTheUsualMessageOnEveryRank) {
  const std::string stl = read_file(sample("torus.stl"));
  const std::string ply = Document::open(sample("torus.stl")).to_bytes({.format = "ply"});
  const std::string text_ply =
      Document::open(sample("torus.stl")).to_bytes({.format = "ply", .encoding = Encoding::ascii});
  const std::string obj = Document::open(sample("torus.stl")).to_bytes({.format = "obj"});
  const std::map<std::string, std::string> bad_files{{"short.stl", stl.substr(0, 9000)},
                                                     {"short.ply", ply.substr(0, ply.size() - 40)},
                                                     {"index.ply", ply.substr(0, ply.size() - 2) + "\1\1"},
                                                     {"lines.ply", text_ply.substr(0, text_ply.rfind("\n3 ") + 1)},
                                                     {"index.obj", obj + "f 1 2 9999\n"},
                                                     {"word.obj", obj + "v 1 x 3\n"}};
  for (const auto& [name, bytes] : bad_files) {
    inputs = {sample("torus.stl"), folder.put(name, bytes), sample("torus.stl")};
    EXPECT_THAT(run("ply", {}, 0, 0).error, HasSubstr(name));
    for (const unsigned ranks : {0U, 3U}) EXPECT_TRUE(expect_same("ply", {}, 20'000, ranks)) << name;
  }
}

TEST_F(InParts, WhatFollowsTheRowsIsALoss) {
  for (const Encoding encoding : {Encoding::ascii, Encoding::binary}) {
    inputs = {folder.put(
        "more.ply", Document::open(sample("torus.stl")).to_bytes({.format = "ply", .encoding = encoding}) + "1 2 3\n")};
    EXPECT_TRUE(expect_same("ply", {}, 1));
    EXPECT_EQ(run("ply", {}, 1, 0).report["losses"].size(), 1);
  }
}

TEST_F(InParts, OptionsThatNeedTheWholeMeshAreRefusedByName) {
  const std::map<std::string, FileWeldOptions> refused{
      {"`chain`", {.mesh = {.weld = {.chain = true}}}},
      {"`order` sorted", {.mesh = {.weld = {.order = Order::sorted}}}},
      {"`tolerance` auto", {.mesh = {.tolerance = Tolerance::automatic()}}},
      {"`per_object`", {.mesh = {.per_object = true}}},
      {"`boundary_only`", {.mesh = {.boundary_only = true}}},
      {"`repair`", {.mesh = {.repair = true}}},
      {"`merge` mean", {.mesh = {.merge = Merge::mean}}},
      {"`normals`", {.mesh = {.normals = Normals::flat()}}},
      {"`topology`", {.topology = true}},
      {"`preview`", {.preview = folder / "out/a.png"}},
      {"`require`", {.require = Requirement::solid}}};
  for (const auto& [name, options] : refused)
    EXPECT_THAT(refusal_of("bad.obj", "not even a mesh", options),
                testing::EndsWith("bad.obj: the job does not fit `memory_limit` as a whole, and " + name +
                                  " cannot work in parts"));
  EXPECT_THAT(refusal_of("a.obj", "v 0 0 0\n", {}, "glb"), HasSubstr("welded.glb: only "));
  EXPECT_THAT(refusal_of("a.obj", "v 0 0 0\n", {}, "ply.gz"), HasSubstr("gzip cannot be written in parts"));
}

TEST_F(InParts, ContentThatNeedsTheWholeMeshIsRefusedByName) {
  EXPECT_THAT(refusal_of("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n"), HasSubstr("and lines and edges cannot"));
  EXPECT_THAT(refusal_of("a.off", "OFF\n1 0 0\n0 0 0\n"), HasSubstr("and a .off file cannot"));
  EXPECT_THAT(refusal_of("a.obj", "v 0 0 0 1 1 1\nv 1 0 0\nv 2 0 0\n"), HasSubstr("differ"));
  EXPECT_THAT(refusal_of("a.obj", "v 0 0 0\n#MRGB ff102030\n"), HasSubstr("polypaint"));
}

TEST_F(InParts, InputsThatDoNotFitGoInPartsByThemselves) {
  const auto weld_with = [&](u64 available, const FileWeldOptions& options) {
    FileReport report;
    report.inputs = {sample("torus.stl")};
    report.output = folder / "a.ply";
    io::run_weld_job({.kind = FileDestination::Kind::path,
                      .format_from = io::FormatFrom::output_name,
                      .available_memory = available},
                     options, report);
    return report;
  };
  EXPECT_FALSE(weld_with(100'000'000, {}).in_parts);
  const std::string whole = folder.get("a.ply");
  const FileReport in_parts = weld_with(20'000, {});
  EXPECT_TRUE(in_parts.in_parts);
  EXPECT_THAT(in_parts.warnings, IsEmpty());
  EXPECT_EQ(folder.get("a.ply"), whole);

  const FileReport repaired = weld_with(20'000, {.mesh = {.repair = true}});
  EXPECT_FALSE(repaired.in_parts);
  EXPECT_EQ(repaired.vertices.after, 144);
}

TEST_F(InParts, SizesAreReadAsPeopleWriteThem) {
  const auto size_of_text = [](const char* text) {
    FileWeldOptions options;
    set_option(options, "memory_limit", text);
    return options.memory_limit;
  };
  for (const char* text : {"128M", "128m", "128MB", "128 MiB", "0.125G", "131072K", "134217728"})
    EXPECT_EQ(size_of_text(text), 128 << 20) << text;
  for (const char* text : {"", "M", "0", "-1G", "12Q", "1e99T", "nan", "8 gigs"})
    EXPECT_THROW(size_of_text(text), Error) << text;
}

TEST_F(InParts, TheStoreUsesItsRoomAgain) {
  io::DiskStore store(folder / "", 1);
  Array<u32> numbers(200'000);
  std::iota(numbers.begin(), numbers.end(), 0U);
  std::vector<blocks::Kept<u32>> kept(3, {&store, Array<u32>(70'000, 1)});
  kept[1] = {&store, Array<u32>(70'000, 2)};
  kept[2] = {&store, Array<u32>(70'000, 3)};
  kept[0] = {};
  kept[2] = {};
  const u64 peak = store.peak_bytes();
  const blocks::Kept<u32> scattered(&store, Array<u32>(numbers.begin(), numbers.begin() + 150'000));
  EXPECT_EQ(store.peak_bytes(), peak);
  Array<u32> middle(100'000);
  scattered.read(30'001, middle);
  EXPECT_TRUE(std::ranges::equal(middle, std::span(numbers).subspan(30'001, 100'000)));
  EXPECT_EQ(kept[1].copy(), Array<u32>(70'000, 2));
  EXPECT_THAT(folder.names(), IsEmpty());
}

}  // namespace
}  // namespace meshweld::test
