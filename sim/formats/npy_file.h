// NumPy's .npy files, in which a scene keeps the arrays that were written into its run.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/array_view.h"

namespace dynascope {

// What comes before the numbers, which are float or double, with the last axis fastest.
std::string npy_header(std::size_t number_bytes, std::span<const Index> shape);

// A view of these bytes. Throws InputError, without the file's name.
ArrayView parse_npy(std::string_view bytes);

}  // namespace dynascope
