#pragma once

/// Marks what a shared build exports. Everything else is hidden.
#define MESHWELD_API __attribute__((visibility("default")))
