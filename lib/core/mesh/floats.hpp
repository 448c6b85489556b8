// Doubles as floats.
#pragma once

#include <optional>

#include "meshweld/mesh.hpp"

namespace meshweld {

/// Whether a finite double is too large for a float.
bool overflows_float(double value);

/// The first row of a column of doubles that has such a one.
std::optional<std::uint64_t> first_too_large_for_float(const Column& column);

/// The nearest float, or an infinity.
float narrow(double value);

/// Whether that float, rounded to as many digits as the shortest spelling of the value has, gives the value back.
bool keeps_digits(double value);

/// The same for every number of a column of doubles.
bool keeps_all_digits(const Column& column);

/// Whether it holds doubles whose floats keep all their digits.
bool narrows_without_loss(const Column& column);

/// Any numbers as floats. Those too large become infinite.
Column as_floats(const Column& column);

}  // namespace meshweld
