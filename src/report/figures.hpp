#pragma once

#include <vector>

#include "report/document.hpp"
#include "report/run.hpp"

// Each adds nothing if the run has nothing of its kind.

namespace halogrid::report {

void add_field(const Run& run, std::vector<Figure>& figures);
void add_convergence(const Run& run, std::vector<Figure>& figures);
/// Rates against the card's peak, and mean power against its limit.
void add_rank_bars(const Run& run, std::vector<Figure>& figures);
/// Power and temperature over time.
void add_traces(const Run& run, std::vector<Figure>& figures);

}  // namespace halogrid::report
