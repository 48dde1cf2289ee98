#pragma once

namespace halogrid::app {

extern const char* const version;
/// "unknown" if the source was not a git checkout.
extern const char* const commit;

}  // namespace halogrid::app
