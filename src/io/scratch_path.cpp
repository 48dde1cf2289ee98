#include "io/scratch_path.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <stdexcept>
#include <utility>

#include <unistd.h>

namespace halogrid {
namespace {

/// Global, because a signal handler or a failing rank must find them without unwinding.
std::array<std::atomic<const char*>, 3> entries{};

}  // namespace

ScratchPath::ScratchPath(std::filesystem::path path)
    : path_(std::move(path)),
      entry_(std::ranges::find_if(entries, [](const auto& entry) { return entry == nullptr; })) {
  if (entry_ == entries.end()) throw std::logic_error("too many scratch files");
  *entry_ = path_.c_str();
}

ScratchPath::~ScratchPath() {
  unlink(path_.c_str());
  *entry_ = nullptr;
}

void ScratchPath::remove_all() noexcept {
  // The first is the claim, by which the next job would find any others.
  for (const char* path : std::views::reverse(entries)) {
    if (path != nullptr) unlink(path);
  }
}

}  // namespace halogrid
