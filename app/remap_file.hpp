#pragma once

#include <span>
#include <string>

#include "platform/file/output_file.hpp"

namespace meshweld::app {

/// Writes a one-dimensional uint32 array in NumPy's .npy format, version 1.
inline void write_npy(std::span<const std::uint32_t> values, OutputFile& file) {
  constexpr std::size_t data_offset = 128;
  std::string header("\x93NUMPY\1\0", 8);
  header += {static_cast<char>(data_offset - 10), '\0'};
  header += "{'descr': '<u4', 'fortran_order': False, 'shape': (" + std::to_string(values.size()) + ",), }";
  header.resize(data_offset - 1, ' ');
  file.write(header + "\n");
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

}  // namespace meshweld::app
