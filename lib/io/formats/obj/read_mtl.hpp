#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/file/references.hpp"
#include "formats/obj/mtl_syntax.hpp"
#include "formats/obj/obj.hpp"

namespace meshweld::io {

/// The text of a material library as UTF-8, if it may be read.
std::optional<std::string> mtl_text(const References& references, const std::filesystem::path& file);

/// The name in a `newmtl` line, or nothing.
std::string_view material_defined_by(const MtlLine& line);

/// The materials of a library in `folder`. What `Material` has no room for is noted as lost.
std::vector<Material> parse_mtl(std::string_view text, const References& references,
                                const std::filesystem::path& folder, Target& target);

}  // namespace meshweld::io
