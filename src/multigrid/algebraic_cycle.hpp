#pragma once

#include "multigrid/cycle.hpp"

namespace halogrid {

/// Collective. A cycle that treats the level's operator as a matrix with no geometry.
template <class T>
std::unique_ptr<Cycle> make_algebraic_cycle(const TaskSpace& space, Level<T>& level);

}  // namespace halogrid
