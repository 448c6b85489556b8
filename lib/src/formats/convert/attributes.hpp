// Taking from a mesh what a format can hold, in the shape that it needs. What is left afterwards is lost.
#pragma once

#include <optional>

#include "formats/formats.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {

/// Removes the column of that name if it has `least` to `most` components, and returns it in the usual order of its
/// components: nx, ny, nz, or u, v, or red, green, blue, alpha.
std::optional<Column> take_attribute(std::vector<Column>& columns, const ColumnKey& key, u32 least, u32 most);
std::optional<CornerColumn> take_corner_attribute(Elements& elements, const ColumnKey& key, u32 least, u32 most);

/// Removes the colours, and returns them as three or four floats or doubles from 0 to 1. Missing ones are white.
std::optional<Column> take_colours(std::vector<Column>& columns);
bool is_opaque(const Column& colours);
/// As bytes if they are bytes in disguise, and otherwise as they are.
Column colours_as_bytes(const Column& colours);

/// Corner values where there are some, and the vertex's elsewhere.
CornerColumn overlay(std::optional<CornerColumn> corners, Column vertices, const Array<u32>& indices);

/// Whether all corners of each vertex have the same row.
bool follows_vertices(const Mesh& mesh, const CornerColumn& column);

/// Turns the faces' corner attributes of these names into vertex attributes. A vertex whose corners differ is split,
/// and its further copies go after all others, so that vertex numbers still hold.
void move_to_vertices(Mesh& mesh, const std::vector<std::string>& names, const Target& target);

/// For formats other than STL: drops facet normals that the winding implies, and turns colour words into colours.
void settle_facet_data(Mesh& mesh);

/// Notes every attribute and table that the mesh still has as lost.
void lose_attributes(const Mesh& mesh, Target& target);
/// The same for each kind of name in `names` that some part has, and for OBJ statements that only OBJ can hold.
void lose_names(const Mesh& mesh, Target& target, std::initializer_list<std::string Part::*> names);

}  // namespace meshweld::io
