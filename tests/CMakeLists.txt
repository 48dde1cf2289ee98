find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_executable(
  unit_tests
  unit/algebraic/sparse_rows_test.cpp
  unit/app/pacer_test.cpp
  unit/app/parsers_test.cpp
  unit/app/reports_test.cpp
  unit/device/cpu_device_test.cpp
  unit/grid/exact_sum_test.cpp
  unit/grid/fingerprint_test.cpp
  unit/grid/halo_plan_test.cpp
  unit/grid/peer_access_test.cpp
  unit/health/trials_test.cpp
  unit/health/verdict_test.cpp
  unit/io/markup_test.cpp
  unit/multigrid/coarse_grid_test.cpp
  unit/poseidon/constants_test.cpp
  unit/poseidon/plan_test.cpp
  unit/report/axis_test.cpp
  unit/report/raster_test.cpp
  unit/report/scaling_test.cpp
  unit/runtime/gpu_choice_test.cpp
  unit/runtime/quantities_test.cpp
  unit/runtime/watchdog_test.cpp
  unit/solve/goal_test.cpp
  unit/solver/check_log_test.cpp
  unit/solver/convergence_test.cpp
  unit/sweep/schedule_test.cpp
  unit/sweep/tiling_test.cpp
  unit/telemetry/energy_test.cpp
  unit/telemetry/recording_test.cpp
  unit/workloads/faults_test.cpp)
target_link_libraries(unit_tests PRIVATE halogrid_app GTest::gmock_main rapidcheck halogrid_warnings)
target_include_directories(unit_tests PRIVATE unit)
gtest_discover_tests(unit_tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

find_path(NVML_INCLUDE_DIR nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NVML_INCLUDE_DIR)
  add_library(fake_nvml MODULE unit/telemetry/fake_nvml.cpp)
  target_include_directories(fake_nvml SYSTEM PRIVATE "${NVML_INCLUDE_DIR}")
  target_link_libraries(fake_nvml PRIVATE halogrid_warnings)
  target_sources(unit_tests PRIVATE unit/telemetry/sensors_test.cpp)
  target_compile_definitions(unit_tests PRIVATE FAKE_NVML="$<TARGET_FILE:fake_nvml>")
  add_dependencies(unit_tests fake_nvml)
else()
  message(STATUS "No nvml.h found: leaving out the tests of the NVML interface")
endif()

find_path(HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(HYPRE_INCLUDE_DIR AND HYPRE_LIBRARY)
  foreach(baseline hypre_jacobi hypre_pcg)
    add_executable(${baseline} benchmarks/${baseline}.cpp)
    target_include_directories(${baseline} SYSTEM PRIVATE "${HYPRE_INCLUDE_DIR}")
    target_link_libraries(${baseline} PRIVATE halogrid_io "${HYPRE_LIBRARY}" halogrid_warnings)
  endforeach()
endif()

if(HALOGRID_CUDA)
  target_sources(unit_tests PRIVATE unit/sweep/shapes_test.cu)
  add_executable(bare_start benchmarks/bare_start.cpp)
  target_link_libraries(bare_start PRIVATE MPI::MPI_CXX CUDA::cudart_static NCCL::NCCL halogrid_warnings)
  add_executable(gpu_baselines benchmarks/baselines.cu)
  target_link_libraries(gpu_baselines PRIVATE halogrid_core CUDA::cublas halogrid_warnings)
endif()
