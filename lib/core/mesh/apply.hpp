// Changes to a whole checked mesh that keep its pieces in step.
#pragma once

#include <functional>

#include "meshweld/mesh.hpp"
#include "meshweld/weld.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Sends every index through `remap`, and moves the starts of the parts. `sources` has the old vertex of each new one.
void renumber_uses(Mesh& mesh, const Array<u32>& remap, const Array<u32>& sources);

/// Makes the new vertices as `apply_weld` does, and renumbers their uses.
void renumber_vertices(Mesh& mesh, const Array<u32>& remap, const Array<u32>& sources, const Array<u32>& anchors,
                       Order order = Order::first);

/// The same as `apply_means` does. Returns the largest move.
double merge_into_means(Mesh& mesh, const Weld& weld, Order order);

/// Drops the vertices that nothing uses, but for those that are `spared`, and returns their remap.
Array<u32> drop_unused_vertices(Mesh& mesh, const Array<u32>& spared = {});

/// Drops the faces, lines and points that use a position that is not finite. Returns whether there is such a position.
bool drop_elements_at_no_place(Mesh& mesh);

/// Keeps the elements whose numbers pass a test.
void keep_elements(Mesh& mesh, Elements Mesh::*which, const std::function<bool(u64)>& stays);

/// Replaces elements by others made from them, in the same order, and carries their attributes and parts along.
/// `corner_sources` is needed if there are corner attributes. Empty offsets mean `arity` corners each.
void replace_elements(Mesh& mesh, Elements Mesh::*which, CleanFaces& made, u32 arity = 3);

}  // namespace meshweld
