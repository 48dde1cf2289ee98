// What halogrid is measured against on a GPU: cuBLAS for axpby, and one sweep per pass for the
// rest. Prints one JSON object.

#include <cstdio>
#include <memory>
#include <stdexcept>

#include <cublas_v2.h>

#include "device/cuda_calls.hpp"
#include "device/cuda_device.hpp"
#include "device/cuda_primitives.cuh"
#include "runtime/stopwatch.hpp"
#include "workloads/axpby_kernels.hpp"

namespace halogrid {
namespace {

constexpr int side = 16382;
constexpr int pitch = side + 2;
constexpr int block_threads = 256;

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <class T>
__global__ void fill(T* values, std::uint64_t seed, T scale) {
  values[cuda::global_thread()] = scale * seeded_value<T>(seed, Sequence::x, cuda::global_thread());
}

/// Dense data, because zeros draw less power and so run faster.
template <class T>
Buffer<T> random_array(Device& device, Index size, std::uint64_t seed, T scale) {
  Buffer<T> array(device, size);
  fill<<<size / block_threads, block_threads>>>(array.data(), seed, scale);
  cuda::check(cudaGetLastError(), "fill");
  return array;
}

/// Seconds for one call, as the mean of many after a first that is not timed.
template <class Work>
double seconds_each(int repetitions, Work work) {
  work();
  cuda::check(cudaDeviceSynchronize(), "warming up");
  const Stopwatch stopwatch;
  for (int i = 0; i < repetitions; ++i) work();
  cuda::check(cudaDeviceSynchronize(), "timing");
  return stopwatch.seconds() / repetitions;
}

template <class T, class Geam>
double geam_gbytes_per_second(Device& device, Geam geam, Index bytes, int repetitions) {
  cublasHandle_t raw = nullptr;
  check_blas(cublasCreate(&raw));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> blas(raw, cublasDestroy);
  const Index size = bytes / size_of<T>;
  const Buffer<T> x = random_array<T>(device, size, 1, 1);
  const Buffer<T> y = random_array<T>(device, size, 2, 1);
  const T alpha = 0.7;
  const T beta = -0.4;
  // As a single column, geam is many times slower.
  const int rows = bytes > (1 << 24) ? 16384 : 512;
  const double seconds = seconds_each(repetitions, [&] {
    check_blas(geam(raw, CUBLAS_OP_N, CUBLAS_OP_N, rows, static_cast<int>(size / rows), &alpha,
                    x.data(), rows, &beta, y.data(), rows, y.data(), rows));
  });
  return 3e-9 * static_cast<double>(bytes) / seconds;
}

/// `weights` holds the source and the four neighbours' weights, one array after another.
template <class T>
__global__ void plain_sweep(const T* __restrict__ x, T* __restrict__ next,
                            const T* __restrict__ weights) {
  const Index column = cuda::global_thread();
  if (column == 0 || column > side) return;
  const Index i = (blockIdx.y + 1) * Index{pitch} + column;
  const auto weight = [&](Index which) { return weights[which * pitch * pitch + i]; };
  next[i] = weight(0) + weight(1) * x[i - 1] + weight(2) * x[i + 1] + weight(3) * x[i - pitch] +
            weight(4) * x[i + pitch];
}

template <class T>
double plain_gcells_per_second(Device& device) {
  constexpr Index size = Index{pitch} * pitch;
  Buffer<T> x = random_array<T>(device, size, 1, 1);
  Buffer<T> next = random_array<T>(device, size, 1, 1);
  const Buffer<T> weights = random_array<T>(device, 5 * size, 2, 0.25);
  const double seconds = seconds_each(50, [&] {
    plain_sweep<T><<<dim3(pitch / block_threads, side), block_threads>>>(x.data(), next.data(),
                                                                         weights.data());
    cuda::check(cudaGetLastError(), "plain_sweep");
    std::swap(x, next);
  });
  return 1e-9 * side * side / seconds;
}

__global__ void plain_stencil_step(const std::uint32_t* __restrict__ x,
                                   std::uint32_t* __restrict__ next) {
  const Index column = cuda::global_thread();
  const Index i = (blockIdx.y + 1) * Index{pitch} + column;
  if (column > 0 && column <= side)
    next[i] = 1 + x[i] + x[i - 1] + x[i + 1] + x[i - pitch] + x[i + pitch];
}

double plain_stencil_gcells_per_second(Device& device) {
  Buffer<std::uint32_t> x(device, Index{pitch} * pitch);
  Buffer<std::uint32_t> next(device, Index{pitch} * pitch);
  const double seconds = seconds_each(200, [&] {
    plain_stencil_step<<<dim3(pitch / block_threads, side), block_threads>>>(x.data(), next.data());
    cuda::check(cudaGetLastError(), "plain_stencil_step");
    std::swap(x, next);
  });
  return 1e-9 * pitch * pitch / seconds;
}

template <class T, class Geam>
void measure(Device& device, const char* precision, Geam geam) {
  std::printf(R"("%s": {"geam 2GiB": %f, "geam 1MiB": %f, "plain five diagonals": %f})", precision,
              geam_gbytes_per_second<T>(device, geam, Index{2} << 30, 200),
              geam_gbytes_per_second<T>(device, geam, Index{1} << 20, 10000),
              plain_gcells_per_second<T>(device));
}

}  // namespace
}  // namespace halogrid

int main() {  // NOLINT(bugprone-exception-escape): any failure should end the benchmark
  using namespace halogrid;
  const std::unique_ptr<Device> device = cuda::open_device(cuda::visible_gpus().at(0), 1);
  std::printf("{");
  measure<float>(*device, "f32", cublasSgeam);
  std::printf(", ");
  measure<double>(*device, "f64", cublasDgeam);
  std::printf(R"(, "u32": {"plain stencil": %f}})"
              "\n",
              plain_stencil_gcells_per_second(*device));
}
