// STL, binary and text.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec stl_codec;

/// Whether the size is just what the count at byte 80 calls for.
bool is_binary_stl(std::string_view bytes);
bool is_text_stl(std::string_view bytes);

inline bool reads_as_text_stl(std::string_view bytes) { return !is_binary_stl(bytes) && is_text_stl(bytes); }

/// Of a binary file. It tells of bytes that do not fit the header's count.
u64 count_stl_facets(const Source& source);
Mesh read_binary_facets(const Source& source, Range range, Origin& origin);

/// Whether a line of text starts with a facet.
bool starts_facet(std::string_view text, u64 offset);
Mesh read_text_facets(const Source& source, Range bytes, Origin& origin, Tally& tally);
/// Tells of what is odd in the text, given the tallies of all its stretches.
void finish_text_stl(const Source& source, std::span<const Tally> tallies);

std::unique_ptr<Stretches> cut_stl(Source& source, const Cutting& cutting);
void write_stl(MeshRows& rows, Target& target);
/// Rounds the positions, if the file will have floats.
bool fit_to_stl(Mesh& mesh, const WriteOptions& options);

}  // namespace meshweld::io
