// JSON trees, whatever they describe.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "file/source.hpp"

namespace meshweld::io {

/// Keeps the order of keys, so that a file that is written back reads as it did. Looking a key up is a linear search.
/// Read a constant one with `at`, because its `[]` does not check that the key is there.
using Json = nlohmann::ordered_json;

/// Parses a part of the source's bytes, in linear time.
Json parse_json(const Source& source, std::string_view text);

/// What stands before a member for each level that it is in. Nothing for a text on one line.
using JsonIndent = std::optional<std::string>;
JsonIndent indent_of(std::string_view text);

/// Bytes that are not UTF-8 become U+FFFD.
std::string text_of(const Json& json, const JsonIndent& indent = {});

/// The list or the object under a key, or an empty one. A value of another type throws.
const Json& list_in(const Json& object, const char* key);
const Json& object_in(const Json& object, const char* key);

/// A value of another type throws.
const std::string& text_in(const Json& value);

/// Removes a member of the object under "extensions", and that object if nothing else is in it.
void remove_extension(Json& owner, const char* name);

/// A number that can count or index something, however it is spelled: 2, 2.0 or 2e0.
std::optional<u64> whole_number(const Json& value);

}  // namespace meshweld::io
