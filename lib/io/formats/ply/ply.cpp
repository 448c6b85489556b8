#include "formats/ply/ply.hpp"

#include "formats/ply/header.hpp"

namespace meshweld::io {
namespace {

bool claims_ply(const Clues& clues) { return is_ply(clues.bytes); }

}  // namespace

const Codec ply_codec{
    .traits = {.name = "ply",
               .material_names = false,
               .numbered_names = true,
               .texture_comments = true,
               .any_properties = true},
    .claims_bytes = claims_ply,
    .claims_text = claims_ply,
    .read = read_ply,
    .write = write_whole<write_ply>,
    .cut = cut_ply,
    .write_rows = write_ply,
    .memory_to_weld = memory_to_weld_ply,
};

}  // namespace meshweld::io
