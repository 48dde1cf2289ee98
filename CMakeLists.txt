cmake_minimum_required(VERSION 3.25)
project(
  halogrid
  VERSION 0.1.0
  DESCRIPTION "Solves five-point systems on GPU clusters, and measures their GPUs"
  LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
set(HALOGRID_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO for wherever nvcc is")
option(HALOGRID_TESTS "Build the unit tests and the benchmark's baselines" OFF)
option(HALOGRID_WERROR "Treat warnings as errors" OFF)

if(HALOGRID_CUDA STREQUAL AUTO AND NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No nvcc found: building for the CPU alone")
  set(HALOGRID_CUDA OFF)
endif()
if(HALOGRID_CUDA)
  # A100 and H100 as machine code, and PTX for later GPUs.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "80-real;90" CACHE STRING "GPU architectures, 80 or later")
  endif()
  enable_language(CUDA)
  # Debian 12's CMake 3.25.1 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  find_package(CUDAToolkit 12.6 REQUIRED)
  find_package(NCCL 2.17 REQUIRED)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL)
  message(FATAL_ERROR "The HDF5 in ${HDF5_INCLUDE_DIRS} was built without MPI; set HDF5_ROOT")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.1)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(PNG 1.6.21 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)

add_library(halogrid_warnings INTERFACE)
target_compile_options(
  halogrid_warnings
  INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow;-Wdouble-promotion>"
            "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${HALOGRID_WERROR})

add_subdirectory(src)
add_subdirectory(app)
include(cmake/install.cmake)
if(HALOGRID_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
