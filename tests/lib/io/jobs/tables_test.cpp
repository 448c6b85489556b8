// The tables of options and of report fields, and what is made from them.
#include <gmock/gmock.h>

#include <functional>
#include <regex>

#include "base/message.hpp"
#include "jobs/options.hpp"
#include "ops/report_fields.hpp"
#include "support/files.hpp"

namespace meshweld::test {
namespace {

/// The names of a struct's fields, from its header.
std::vector<std::string> fields_of(const std::string& name, const std::string& header) {
  const std::string text = read_file(sample("../lib/include/meshweld/" + header));
  const std::size_t start = text.find("struct " + name + " ");
  std::istringstream lines(text.substr(start, text.find("\n};", start) - start));
  const std::regex declaration(R"(  [\w:<>, ]+ (\w+)(\{\}| = [^;]+)?;.*)");
  std::vector<std::string> fields;
  std::smatch found;
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_match(line, found, declaration)) fields.push_back(found[1]);
  }
  return fields;
}

TEST(Tables, EveryOptionHasARow) {
  std::set<std::string> fields;
  for (const auto& [name, header] : std::map<std::string, std::string>{{"FileWeldOptions", "weld_file.hpp"},
                                                                       {"MeshWeldOptions", "weld_mesh.hpp"},
                                                                       {"WeldOptions", "weld.hpp"},
                                                                       {"Execution", "execution.hpp"}}) {
    for (const std::string& field : fields_of(name, header)) {
      if (!field.starts_with("on_") && !is_one_of(field, {"mesh", "weld", "execution"})) fields.insert(field);
    }
  }
  std::vector<std::string> rows;
  for (const OptionInfo& option : list_options()) rows.emplace_back(option.name);
  EXPECT_THAT(rows, testing::UnorderedElementsAreArray(fields));
}

TEST(Tables, EveryCountOfARepairHasARow) {
  std::vector<std::string> keys;
  for_each_field(repair_fields, [&](const auto& field) { keys.emplace_back(field.key); });
  EXPECT_EQ(keys, fields_of("RepairReport", "weld_mesh.hpp"));
}

TEST(Tables, AnOptionIsSetByItsName) {
  FileWeldOptions options;
  EXPECT_TRUE(io::requests_in(options).empty());
  set_option(options, "drop_unused", "true");
  set_option(options, "tolerance", "0.5%");
  set_option(options, "ignore", "uv");
  set_option(options, "ignore", "normal");
  set_option(options, "device", "cuda:2");
  EXPECT_TRUE(options.mesh.drop_unused);
  EXPECT_EQ(options.mesh.tolerance, Tolerance::percent(0.5));
  EXPECT_THAT(options.mesh.ignore, testing::ElementsAre("uv", "normal"));
  EXPECT_EQ(options.mesh.weld.execution.cuda_index, 2);
  EXPECT_EQ(io::requests_in(options).size(), 5);
  EXPECT_THAT([&] { set_option(options, "order", "last"); },
              testing::ThrowsMessage<Error>("`order` takes first or sorted, not 'last'"));
  EXPECT_THROW(set_option(options, "tolerence", "1"), Error);
}

/// The type of the values that an option's shape stands for.
std::string python_type_of(const OptionInfo& option) {
  if (option.shape.empty()) return "bool";
  const std::map<std::string, std::string> type_of_shape{{"D", "float"},
                                                         {"F", "float"},
                                                         {"DEGREES", "float"},
                                                         {"N", "int"},
                                                         {"SIZE", "int | str"},
                                                         {"P%", "str"},
                                                         {"EXT", "str"},
                                                         {"FROM:TO", "str"},
                                                         {"DIR", "Path"},
                                                         {"FILE.npy", "Path"},
                                                         {"FILE.png", "Path"},
                                                         {"cuda[:N]", "str"},
                                                         {"X,Y,Z", "Sequence[float]"},
                                                         {"NAME,...", "Collection[str]"},
                                                         {"NAME=D", "Mapping[str, float]"}};
  const std::map<std::string_view, std::string> further_words{
      {"precision", "|float32|float64"}, {"normals", "|keep"}, {"require", "|none"}, {"fill_holes", "|none"}};
  std::string shapes(option.shape);
  if (further_words.contains(option.name)) shapes += further_words.at(option.name);
  std::istringstream alternatives(shapes);
  std::vector<std::string> types;
  std::vector<std::string> words;
  for (std::string shape; std::getline(alternatives, shape, '|');) {
    if (type_of_shape.contains(shape)) {
      add_once(types, type_of_shape.at(shape));
    } else {
      words.push_back('"' + shape + '"');
    }
  }
  if (words.empty() || std::ranges::count(types, "str") != 0) return join(types, " | ");
  types.push_back("Literal[" + join(words) + "]");
  if (option.is_list) types.emplace_back("Collection[str]");
  return join(types, " | ");
}

std::string python_options() {
  const std::vector<std::pair<const char*, unsigned>> classes{{"Read", OptionInfo::reading},
                                                              {"Write", OptionInfo::writing},
                                                              {"Array", OptionInfo::welding_arrays},
                                                              {"Rank", OptionInfo::welding_across_ranks},
                                                              {"MeshWeld", OptionInfo::welding_meshes},
                                                              {"Batch", OptionInfo::welding_batches},
                                                              {"FileWeld", OptionInfo::welding_files},
                                                              {"Inspect", OptionInfo::inspecting},
                                                              {"Preview", OptionInfo::previewing},
                                                              {"Diff", OptionInfo::comparing}};
  std::vector<std::string> lists;
  for (const OptionInfo& option : list_options()) {
    if (option.is_list) lists.push_back(message("\"{}\"", option.name));
  }
  std::string text = "LISTS = {" + join(lists) + "}\n";
  text += "# What follows an option's name in a function's help.\n# ruff: noqa: E501\nHELP = {\n";
  for (const OptionInfo& option : list_options()) {
    const std::string type = std::regex_replace(python_type_of(option), std::regex(R"(Literal\[(.*?)\])"), "$1");
    std::string help = message(": {}\\n      {}", type, option.help);
    std::ranges::replace(help, '"', '\'');
    text += message("    \"{}\": \"{}\",\n", option.name, help);
  }
  text += "}\n";
  for (const auto& [name, call] : classes) {
    text += message("\n\nclass {}Options(TypedDict, total=False):\n", name);
    for (const OptionInfo& option : list_options()) {
      if ((option.calls & call) != 0) text += message("    {}: {} | None\n", option.name, python_type_of(option));
    }
  }
  return text;
}

template <class Report, class Fields>
std::string python_class(const std::string& head, const char* summary, const Fields& fields) {
  std::string text = message("\n\n@dataclass(frozen=True)\nclass {}:\n    \"\"\"{}\"\"\"\n\n", head, summary);
  for_each_field(fields, [&](const auto& field) {
    using Value = std::remove_cvref_t<std::invoke_result_t<decltype(field.member), const Report&>>;
    const char* type = std::is_floating_point_v<Value> ? "float = 0.0" : "int = 0";
    text += message("    {}: {}\n", field.key, std::is_same_v<Value, bool> ? "bool = False" : type);
  });
  return text;
}

TEST(Tables, PythonsTypesAreMadeFromThem) {
  const std::string text =
      R"("""The types of options and of reports. tests/lib/io/jobs/tables_test.cpp writes this from the library's tables."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
)" + python_options() +
      python_class<Topology>("Topology", "How faces connect, going by their indices alone.", edge_fields) +
      python_class<MeshTopology>("MeshTopology(Topology)", "Also which way they face.", solid_fields) +
      python_class<RepairReport>("RepairReport", "What a repair did.", repair_fields);
  const fs::path file = sample("../lib/bindings/python/meshweld/_tables.py");
  if (std::getenv("MESHWELD_UPDATE_GOLDEN") != nullptr) std::ofstream(file) << text;
  EXPECT_EQ(read_file(file), text) << "MESHWELD_UPDATE_GOLDEN=1 writes it anew";
}

}  // namespace
}  // namespace meshweld::test
