#pragma once

#include <string>

#include "meshweld/diff.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/weld_file.hpp"

// Reports as the JSON of docs/json.md. Link `meshweld::io`. Bytes that are not UTF-8 become U+FFFD, and numbers that
// are not finite become null.
namespace meshweld {

MESHWELD_API std::string to_json(const FileReport& report);
MESHWELD_API std::string to_json(const BatchReport& report);
MESHWELD_API std::string to_json(const MeshTopology& topology);
MESHWELD_API std::string to_json(const FileInfo& info);
MESHWELD_API std::string to_json(const std::vector<FileInfo>& batch);
MESHWELD_API std::string to_json(const FileDiff& comparison);
MESHWELD_API std::string error_json(const std::string& message);

}  // namespace meshweld
