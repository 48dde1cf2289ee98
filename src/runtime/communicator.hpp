#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <mpi.h>

namespace halogrid {

/// Throws a RunError that names `call` unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

/// Keeps MPI initialised. Only the thread that made it may call MPI.
class MpiSession {
 public:
  MpiSession();
  ~MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
};

/// Owns an MPI communicator. All but the accessors are collective, construction included.
class Communicator {
 public:
  /// A number for each rank.
  using Counts = std::vector<std::size_t>;

  /// Duplicates `parent`, so that no message mixes with the caller's.
  explicit Communicator(MPI_Comm parent);
  ~Communicator();
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;

  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// In a ring.
  [[nodiscard]] int next() const { return (rank_ + 1) % size_; }
  [[nodiscard]] int previous() const { return (rank_ + size_ - 1) % size_; }

  /// The ranks that share this rank's memory, in the same order.
  [[nodiscard]] Communicator node() const;

  void barrier() const;
  [[nodiscard]] double max(double value) const;
  [[nodiscard]] bool any(bool holds) const { return max(holds ? 1 : 0) > 0; }
  void max_in_place(std::span<double> values) const;
  void sum_in_place(std::span<std::uint64_t> values) const;
  void sum_in_place(std::span<double> values) const;
  [[nodiscard]] std::string broadcast(std::string text, int root = 0) const;
  [[nodiscard]] std::vector<std::string> all_gather(const std::string& text) const;

  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> all_gather(const T& value) const {
    std::vector<T> values(static_cast<std::size_t>(size_));
    check_mpi(
        MPI_Allgather(&value, sizeof(T), MPI_BYTE, values.data(), sizeof(T), MPI_BYTE, handle_),
        "MPI_Allgather");
    return values;
  }

  /// Sends rank r the next `sent[r]` of `values`, and returns the `received[r]` that each rank
  /// sends here, in rank order.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> all_to_all(const std::vector<T>& values, const Counts& sent,
                                          const Counts& received) const {
    std::vector<T> arrived(std::reduce(received.begin(), received.end(), std::size_t{0}));
    trade(values.data(), sent, arrived.data(), received, sizeof(T));
    return arrived;
  }

  template <class T>
  [[nodiscard]] std::vector<T> all_to_all(const std::vector<T>& values, const Counts& sent) const {
    return all_to_all(values, sent, counts_to_receive(sent));
  }

  /// What each rank will send here, if this one sends `sent`.
  [[nodiscard]] Counts counts_to_receive(const Counts& sent) const;

  /// Every rank's `values`, one after another.
  template <class T>
  [[nodiscard]] std::vector<T> concatenate(const std::vector<T>& values) const {
    std::vector<T> repeated;
    for (int rank = 0; rank < size_; ++rank)
      repeated.insert(repeated.end(), values.begin(), values.end());
    const Counts sent(static_cast<std::size_t>(size_), values.size());
    return all_to_all(repeated, sent);
  }

  /// The same on the root, and nothing on the others.
  template <class T>
  [[nodiscard]] std::vector<T> concatenate_on_root(const std::vector<T>& values) const {
    Counts sent(static_cast<std::size_t>(size_));
    sent.front() = values.size();
    return all_to_all(values, sent);
  }

 private:
  void trade(const void* values, const Counts& sent, void* arrived, const Counts& received,
             std::size_t value_bytes) const;

  struct Adopt {};
  Communicator(Adopt /*tag*/, MPI_Comm handle);

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 0;
};

/// An InputError that every rank throws at the same point, so that all may unwind.
class AgreedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Collective. Runs `work`; if that throws an InputError on any rank, all ranks throw an
/// AgreedError with the lowest such rank's message. `work` must not throw between collectives.
void agree(const Communicator& ranks, const std::function<void()>& work);

}  // namespace halogrid
