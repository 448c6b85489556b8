// For a format in which each object has to be a solid by itself.
#pragma once

#include "meshweld/mesh.hpp"

namespace meshweld {

/// How two faces are known to meet.
enum class Contact { by_index, by_position };

/// Makes one object of those that continue each other across open edges, and of a cavity and the object around it. It
/// has the name of the first, and its faces follow each other. Returns whether a name has been lost.
bool join_objects_of_one_solid(Mesh& mesh, Contact contact);

inline constexpr const char* names_of_joined_objects = "the names of objects that make one solid together";

}  // namespace meshweld
