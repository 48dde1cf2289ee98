#pragma once

#include <memory>

#include "problem/material_input.hpp"

namespace halogrid {

/// Cell-centred finite volumes with harmonic face averages. Reads no array yet: a bad value is an
/// InputError from reading its cell's terms, so `survey_system` finds them all.
std::unique_ptr<Material> discretise(MaterialInput input);

}  // namespace halogrid
