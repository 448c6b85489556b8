#pragma once

/// Marks what a shared build exports. Everything else is hidden. The tag keeps programs that were built for version
/// 0.1, which had no symbol versions, from finding calls whose types have grown since.
#define MESHWELD_API __attribute__((visibility("default"), abi_tag("versioned")))
