// Where in a glTF's JSON a fault lies. These search the whole tree, so they are only for a message.
#pragma once

#include <string>

#include "formats/gltf/json.hpp"

namespace meshweld::io {

/// Such as "(/nodes/0/mesh) ", or nothing for a value outside the tree.
std::string place_of(const Json& root, const Json& value);

/// The JSON library names no place. This names the first value whose type glTF forbids, as in "(/nodes/0/name) has to
/// be text", and otherwise gives the library's words.
std::string explain(const Json& root, const Json::exception& error);

}  // namespace meshweld::io
