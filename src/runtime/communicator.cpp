#include "runtime/communicator.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>

#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(parent, &copy), "MPI_Comm_dup");
  return copy;
}

}  // namespace

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  const bool known = MPI_Error_string(status, text.data(), &length) == MPI_SUCCESS;
  throw RunError("{} failed: {}", call, known ? text.data() : "unknown MPI error");
}

MpiSession::MpiSession() {
  // HDF5 needs no shared file pointers. OpenMPI's, which it keeps in files beside the result,
  // take locks and crash on a long path.
  check_system(setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 0), "setenv");
  int provided = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
  if (provided < MPI_THREAD_FUNNELED) throw RunError("this MPI was built without threads");
}

MpiSession::~MpiSession() { MPI_Finalize(); }

Communicator::Communicator(MPI_Comm parent) : Communicator(Adopt{}, duplicate(parent)) {}

Communicator::Communicator(Adopt /*tag*/, MPI_Comm handle) : handle_(handle) {
  check_mpi(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  check_mpi(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
  check_mpi(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

Communicator::~Communicator() { MPI_Comm_free(&handle_); }

Communicator Communicator::node() const {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  return {Adopt{}, node};
}

void Communicator::barrier() const { check_mpi(MPI_Barrier(handle_), "MPI_Barrier"); }

double Communicator::max(double value) const {
  max_in_place({&value, 1});
  return value;
}

void Communicator::max_in_place(std::span<double> values) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                          MPI_MAX, handle_),
            "MPI_Allreduce");
}

void Communicator::sum_in_place(std::span<std::uint64_t> values) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                          MPI_UINT64_T, MPI_SUM, handle_),
            "MPI_Allreduce");
}

void Communicator::sum_in_place(std::span<double> values) const {
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                          MPI_SUM, handle_),
            "MPI_Allreduce");
}

Communicator::Counts Communicator::counts_to_receive(const Counts& sent) const {
  Counts received(sent.size());
  constexpr int bytes = sizeof(Counts::value_type);
  check_mpi(MPI_Alltoall(sent.data(), bytes, MPI_BYTE, received.data(), bytes, MPI_BYTE, handle_),
            "MPI_Alltoall");
  return received;
}

// MPI_Alltoallv counts in `int`, so it could not carry 2 GiB.
void Communicator::trade(const void* values, const Counts& sent, void* arrived,
                         const Counts& received, std::size_t value_bytes) const {
  constexpr std::size_t piece_bytes = std::size_t{1} << 30U;
  std::vector<MPI_Request> requests;
  const auto post = [&](auto start, auto* data, const Counts& counts, const char* call) {
    for (int peer = 0; peer < size_; ++peer) {
      for (std::size_t left = counts[static_cast<std::size_t>(peer)] * value_bytes; left > 0;) {
        const std::size_t bytes = std::min(left, piece_bytes);
        check_mpi(start(data, static_cast<int>(bytes), MPI_BYTE, peer, 0, handle_,
                        &requests.emplace_back()),
                  call);
        data += bytes;
        left -= bytes;
      }
    }
  };
  post(MPI_Irecv, static_cast<std::byte*>(arrived), received, "MPI_Irecv");
  post(MPI_Isend, static_cast<const std::byte*>(values), sent, "MPI_Isend");
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
            "MPI_Waitall");
}

std::string Communicator::broadcast(std::string text, int root) const {
  auto length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, handle_), "MPI_Bcast");
  text.resize(static_cast<std::size_t>(length));
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_), "MPI_Bcast");
  return text;
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  const auto length = static_cast<int>(text.size());
  const std::vector<int> lengths = all_gather(length);
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string joined(static_cast<std::size_t>(starts.back() + lengths.back()), '\0');
  check_mpi(MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(),
                           starts.data(), MPI_CHAR, handle_),
            "MPI_Allgatherv");

  std::vector<std::string> texts;
  texts.reserve(lengths.size());
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    texts.emplace_back(joined.data() + starts[i], lengths[i]);
  }
  return texts;
}

void agree(const Communicator& ranks, const std::function<void()>& work) {
  std::optional<std::string> message;
  try {
    work();
  } catch (const InputError& error) {
    message = error.what();
  }
  const std::vector<int> failed = ranks.all_gather(message ? 1 : 0);
  const auto first = std::ranges::find(failed, 1);
  if (first == failed.end()) return;
  throw AgreedError(
      ranks.broadcast(message.value_or(""), static_cast<int>(first - failed.begin())));
}

}  // namespace halogrid
