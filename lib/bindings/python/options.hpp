// The library's options from a dict that `native_options` in _options.py has made: for each name, its values as text.
// Every call that gets such options can be ended by Ctrl-C.
#pragma once

#include "meshweld/options.hpp"
#include "module.hpp"

namespace meshweld::python {

/// The device is the CPU unless one is given, since a process that has started CUDA cannot fork.
FileWeldOptions options_from(const nb::dict& given);

Execution execution_from(const nb::dict& given);
ReadOptions read_options_from(const nb::dict& given);
WriteOptions write_options_from(const nb::dict& given);
InspectOptions inspect_options_from(const nb::dict& given);
DiffOptions diff_options_from(const nb::dict& given);

}  // namespace meshweld::python
