#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace meshweld::io {

/// Extensions name their files under "uri" too, or under a key such as "schemaUri".
inline bool names_a_file(std::string_view key) { return key == "uri" || key.ends_with("Uri"); }

bool is_data_uri(std::string_view uri);
/// Nothing if the URI is not valid base64.
std::optional<std::string> decode_data_uri(std::string_view uri);
std::string encode_data_uri(std::string_view bytes);

/// The path that a relative URI names. Nothing for a URI with a scheme or a host, which is never followed.
std::optional<std::string> uri_to_path(std::string_view uri);
std::string path_to_uri(std::string_view path);

}  // namespace meshweld::io
