# The solvers know neither CLI11 nor HDF5, so a simulation can link halogrid_core alone.
add_library(
  halogrid_core STATIC
  runtime/assignment.cpp
  runtime/communicator.cpp
  runtime/descriptor.cpp
  runtime/gpu_choice.cpp
  runtime/host_memory.cpp
  runtime/quantities.cpp
  runtime/relay.cpp
  runtime/spelling.cpp
  runtime/threads.cpp
  runtime/topology.cpp
  runtime/watchdog.cpp
  device/cpu_device.cpp
  device/device.cpp
  device/placement.cpp
  grid/capacity.cpp
  grid/exact_sum.cpp
  grid/fingerprint.cpp
  grid/halo.cpp
  grid/halo_plan.cpp
  grid/mpi_transport.cpp
  grid/peer_access.cpp
  grid/shape.cpp
  sweep/schedule.cpp
  sweep/sweeper.cpp
  sweep/tiling.cpp
  task/checksum.cpp
  task/memory_budget.cpp
  problem/builtin.cpp
  problem/conductances.cpp
  problem/finite_volumes.cpp
  problem/flows.cpp
  problem/piece_reader.cpp
  problem/survey.cpp
  solver/check_log.cpp
  solver/convergence.cpp
  solver/device_system.cpp
  solver/jacobi.cpp
  solver/jacobi_cpu.cpp
  solver/structure.cpp
  algebraic/coarse_level.cpp
  algebraic/device_matrix.cpp
  algebraic/ghosts.cpp
  algebraic/hierarchy.cpp
  algebraic/sparse_rows.cpp
  algebraic/splitting.cpp
  multigrid/algebraic_cycle.cpp
  multigrid/coarse_grid.cpp
  multigrid/cycle.cpp
  solve/cycle_choice.cpp
  solve/flux_system.cpp
  solve/goal.cpp
  solve/krylov.cpp
  solve/loaded_system.cpp
  solve/regions.cpp
  solve/row_weights.cpp
  solve/sealed_regions.cpp
  solve/solver.cpp
  workloads/axpby.cpp
  workloads/axpby_cpu.cpp
  workloads/fieldmul.cpp
  workloads/load.cpp
  workloads/stencil.cpp
  poseidon/batch.cpp
  poseidon/constants.cpp
  poseidon/hasher.cpp
  poseidon/plan.cpp
  poseidon/tree.cpp
  health/examination.cpp
  health/hash_trial.cpp
  health/link_trial.cpp
  health/sweep_trial.cpp
  health/verdict.cpp
  telemetry/energy.cpp
  telemetry/recording.cpp
  telemetry/sensors.cpp)
target_include_directories(halogrid_core PUBLIC .)
target_compile_definitions(halogrid_core PUBLIC HALOGRID_WITH_CUDA=$<BOOL:${HALOGRID_CUDA}>)
# Every fused multiply-add is written out, so that the CPU and the GPU round alike.
target_compile_options(
  halogrid_core PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>"
                       "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr>")
target_link_libraries(
  halogrid_core
  PUBLIC MPI::MPI_CXX fmt::fmt OpenMP::OpenMP_CXX Threads::Threads
  PRIVATE PkgConfig::hwloc nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS} halogrid_warnings)

if(HALOGRID_CUDA)
  target_sources(
    halogrid_core
    PRIVATE device/cuda_copy.cu
            device/cuda_device.cpp
            grid/handshake.cu
            grid/nccl_transport.cpp
            grid/peer_transport.cpp
            solver/jacobi_cuda.cu
            algebraic/tasks.cu
            multigrid/tasks.cu
            solve/tasks.cu
            workloads/axpby_cuda.cu
            workloads/fieldmul_cuda.cu
            workloads/stencil_cuda.cu
            poseidon/work.cu
            health/work.cu)
  # The static runtime loads the driver on demand, so the program starts without one.
  target_link_libraries(halogrid_core PRIVATE CUDA::cudart_static NCCL::NCCL)
endif()

add_library(
  halogrid_io STATIC
  io/claim.cpp
  io/claim_file.cpp
  io/derived_file.cpp
  io/diagonal_file.cpp
  io/element_array.cpp
  io/hdf5.cpp
  io/heartbeat.cpp
  io/input_array.cpp
  io/input_file.cpp
  io/markup.cpp
  io/material_file.cpp
  io/output.cpp
  io/output_name.cpp
  io/packing.cpp
  io/plain_storage.cpp
  io/record.cpp
  io/record_reader.cpp
  io/record_writer.cpp
  io/result_file.cpp
  io/saved_array.cpp
  io/saved_grid.cpp
  io/saved_result.cpp
  io/scratch_path.cpp
  io/seal.cpp
  io/xdmf.cpp)
target_link_libraries(
  halogrid_io
  PUBLIC halogrid_core HDF5::HDF5
  PRIVATE nlohmann_json::nlohmann_json halogrid_warnings)

add_library(
  halogrid_report STATIC
  report/axis.cpp
  report/colour.cpp
  report/comparison.cpp
  report/convergence_figure.cpp
  report/facts.cpp
  report/field_figure.cpp
  report/page.cpp
  report/plot.cpp
  report/rank_figures.cpp
  report/raster.cpp
  report/report.cpp
  report/run.cpp
  report/scaling.cpp
  report/tables.cpp
  report/text.cpp
  report/trace_figures.cpp)
target_link_libraries(
  halogrid_report
  PUBLIC halogrid_io
  PRIVATE PNG::PNG halogrid_warnings)
