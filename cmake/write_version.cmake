# Runs at every build, so that the commit is never stale. An unchanged file is left untouched.
set(commit unknown)
if(EXISTS "${SOURCE_DIR}/.git")
  execute_process(
    COMMAND git describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY "${SOURCE_DIR}"
    OUTPUT_VARIABLE described
    RESULT_VARIABLE status
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(status EQUAL 0)
    set(commit "${described}")
  endif()
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "version.hpp"
const char* const halogrid::app::version = "@VERSION@";
const char* const halogrid::app::commit = "@commit@";
]] @ONLY)
