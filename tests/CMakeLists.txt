find_package(GTest REQUIRED CONFIG)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_executable(
  unit_tests
  unit/grid/exact_sum_test.cpp
  unit/grid/halo_plan_test.cpp
  unit/runtime/gpu_choice_test.cpp
  unit/runtime/quantities_test.cpp
  unit/runtime/watchdog_test.cpp
  unit/solver/convergence_test.cpp
  unit/sweep/tiling_test.cpp
  unit/workloads/axpby_test.cpp)
target_link_libraries(unit_tests PRIVATE halogrid_core GTest::gmock_main rapidcheck halogrid_warnings)
gtest_discover_tests(unit_tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")

if(HALOGRID_CUDA)
  add_executable(gpu_baselines benchmarks/baselines.cu)
  target_link_libraries(gpu_baselines PRIVATE halogrid_core CUDA::cublas halogrid_warnings)
endif()
