#include "runtime/relay.hpp"

namespace halogrid {
namespace {

/// All other messages have the tag 0.
constexpr int tag = 1;

}  // namespace

bool Relay::spread(bool knows) {
  if (told_next_) return true;
  int heard = 0;
  check_mpi(MPI_Iprobe(world_.previous(), tag, world_.handle(), &heard, MPI_STATUS_IGNORE),
            "MPI_Iprobe");
  told_next_ = knows || heard != 0;
  if (told_next_) {
    check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, world_.next(), tag, world_.handle(), &telling_),
              "MPI_Isend");
  }
  return told_next_;
}

void Relay::close() {
  if (world_.all_gather(told_next_ ? 1 : 0)[static_cast<std::size_t>(world_.previous())] != 0) {
    check_mpi(
        MPI_Recv(nullptr, 0, MPI_BYTE, world_.previous(), tag, world_.handle(), MPI_STATUS_IGNORE),
        "MPI_Recv");
  }
  check_mpi(MPI_Wait(&telling_, MPI_STATUS_IGNORE), "MPI_Wait");
}

}  // namespace halogrid
