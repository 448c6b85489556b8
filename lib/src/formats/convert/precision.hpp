#pragma once

#include "formats/formats.hpp"

namespace meshweld::io {

/// What a format can store positions as.
enum class Storage { text, float_or_double, only_float };

/// Gives the positions the type that the options and the format call for, and warns if that moves vertices together.
void fit_precision(Mesh& mesh, const Target& target, Storage storage);

/// The nearest float, or an infinity.
float narrow(double value);

/// Whether that float, rounded to as many digits as the shortest spelling of the value has, gives the value back.
bool keeps_digits(double value);

/// Turns doubles that came from text into floats, if each float rounds back to all the digits that its double has.
void narrow_if_lossless(Column& column);

/// Any numbers as floats. Those too large become infinite.
Column as_floats(const Column& column);

}  // namespace meshweld::io
