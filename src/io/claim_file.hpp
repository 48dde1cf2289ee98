#pragma once

#include <filesystem>
#include <string>

#include "runtime/descriptor.hpp"

// A running job keeps .halogrid-TAG.claim beside its output, and its drafts
// .halogrid-TAG-N.partial. The claim names the host and the output, is locked where the file system
// has locks, and is written to by every rank's `Heartbeat`. So others can tell whether its job
// still lives.

namespace halogrid {

/// Eight random hexadecimal digits.
std::string random_tag();

/// Of two claims, the later sorts last.
std::filesystem::path new_claim_path(const std::filesystem::path& target);
std::filesystem::path draft_path(const std::filesystem::path& claim, Index number);

/// Holds the lock for as long as it is open. Throws an InputError if the folder takes no file.
Descriptor create_claim(const std::filesystem::path& claim, const std::filesystem::path& target,
                        int ranks);

/// Where in a claim a rank counts its beats.
Index beat_offset(int rank);

/// Removes what this user's killed jobs have left in the claim's folder.
void remove_leftovers(const std::filesystem::path& claim);

/// Throws an InputError if an earlier job is known to be writing the same target.
void refuse_rivals(const std::filesystem::path& claim, const std::filesystem::path& target);

}  // namespace halogrid
