// Material libraries in MTL, which a mesh names and every format can take its materials from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "file/companions.hpp"

namespace meshweld::io {

/// All three point into the text of the library.
struct MtlLine {
  std::string_view whole;  ///< With its line end.
  std::string_view keyword;
  std::string_view rest;
};

std::vector<MtlLine> mtl_lines(std::string_view text);

/// A word as a number, with a decimal point or comma.
std::optional<double> mtl_number(std::string_view word);

struct MapOption {
  std::string_view name;  ///< Such as "-s".
  std::vector<std::string_view> values{};
};

/// What follows a keyword such as `map_Kd`.
struct MapStatement {
  std::string_view file;  ///< Without quotes.
  std::vector<MapOption> options;
};

bool is_map_keyword(std::string_view keyword);

/// The file name may hold spaces, and options may stand before or after it.
MapStatement parse_map_statement(std::string_view rest);

/// The text of a material library as UTF-8, if it may be read.
std::optional<std::string> mtl_text(const References& references, const std::filesystem::path& file);

/// The name in a `newmtl` line, or nothing.
std::string_view material_defined_by(const MtlLine& line);

/// The materials of a library in `folder`. What `Material` has no room for is noted as lost.
std::vector<Material> parse_mtl(std::string_view text, const References& references,
                                const std::filesystem::path& folder, Target& target);

/// The lines of an MTL file for one material. What MTL has no room for is noted as lost.
std::string mtl_definition(const Material& material, TextureFiles& textures, Target& target);

}  // namespace meshweld::io
