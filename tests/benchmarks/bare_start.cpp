// The start-up that no program on MPI and CUDA can avoid. With the argument `nccl` it starts NCCL
// too, and sends itself one byte, because NCCL connects only at the first message.

#include <stdexcept>
#include <string>
#include <string_view>

#include <cuda_runtime_api.h>
#include <mpi.h>
#include <nccl.h>

namespace {

/// All three libraries return 0 for success.
void check(int status, const char* call) {
  if (status != 0) throw std::runtime_error(call + (" returned " + std::to_string(status)));
}

void exchange_over_nccl(char* two_bytes) {
  ncclUniqueId id{};
  ncclComm_t ranks = nullptr;
  check(ncclGetUniqueId(&id), "ncclGetUniqueId");
  check(ncclCommInitRank(&ranks, 1, id, 0), "ncclCommInitRank");
  check(ncclGroupStart(), "ncclGroupStart");
  check(ncclSend(two_bytes, 1, ncclChar, 0, ranks, nullptr), "ncclSend");
  check(ncclRecv(two_bytes + 1, 1, ncclChar, 0, ranks, nullptr), "ncclRecv");
  check(ncclGroupEnd(), "ncclGroupEnd");
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  check(ncclCommDestroy(ranks), "ncclCommDestroy");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): any failure should end the benchmark
int main(int count, char** words) {
  check(MPI_Init(&count, &words), "MPI_Init");
  void* memory = nullptr;
  check(cudaMalloc(&memory, 2), "cudaMalloc");
  if (count > 1 && std::string_view(words[1]) == "nccl")
    exchange_over_nccl(static_cast<char*>(memory));
  check(cudaFree(memory), "cudaFree");
  check(MPI_Finalize(), "MPI_Finalize");
}
