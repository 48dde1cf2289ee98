set(version_file "${CMAKE_CURRENT_BINARY_DIR}/version.cpp")
add_custom_target(
  halogrid_version
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}"
          "-DOUTPUT=${version_file}" -P "${PROJECT_SOURCE_DIR}/cmake/write_version.cmake"
  BYPRODUCTS "${version_file}"
  VERBATIM)

add_library(
  halogrid_app STATIC
  axpby_command.cpp
  check_command.cpp
  command.cpp
  command_line.cpp
  config.cpp
  devices_command.cpp
  element_check.cpp
  environment.cpp
  failure.cpp
  fieldmul_command.cpp
  jacobi_command.cpp
  job.cpp
  job_settings.cpp
  load_report.cpp
  material_options.cpp
  material_results.cpp
  options.cpp
  pacer.cpp
  poseidon_command.cpp
  problem_options.cpp
  progress.cpp
  rank_lines.cpp
  report_command.cpp
  schedule.cpp
  solve_command.cpp
  solver_common.cpp
  stencil_command.cpp
  stopping.cpp
  task.cpp
  telemetry.cpp
  "${version_file}")
add_dependencies(halogrid_app halogrid_version)
target_include_directories(halogrid_app PUBLIC .)
target_link_libraries(
  halogrid_app
  PUBLIC halogrid_io halogrid_report
  PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus halogrid_warnings)

add_executable(halogrid main.cpp)
target_link_libraries(halogrid PRIVATE halogrid_app halogrid_warnings)
