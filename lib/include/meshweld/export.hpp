#pragma once

#include "meshweld/visibility.h"

/// Marks what a shared build exports. Everything else is hidden. The tag keeps programs that were built for version
/// 0.1, which had no symbol versions, from finding calls whose types have grown since.
#ifdef __ELF__
#define MESHWELD_API MESHWELD_C_API __attribute__((abi_tag("versioned")))
#else
#define MESHWELD_API MESHWELD_C_API
#endif
