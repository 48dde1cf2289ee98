#pragma once

#include <string>
#include <string_view>

#include "runtime/index.hpp"
#include "runtime/stopwatch.hpp"

// Numbers as people type and read them. Each parser throws an InputError that shows what it takes.

namespace halogrid {

/// A whole number from 0 to 2^63 - 1: 1000000, 1_000_000, 1e6 or 2^20.
Index parse_count(std::string_view text);

/// Bytes: a count, or a number with a unit, as in 512MiB, 4GB or 1.5 GiB.
Index parse_size(std::string_view text);

/// More than 0 and at most a year: 90, 90s, 30m, 2h, 1d or 01:30:00.
Seconds parse_duration(std::string_view text);

/// A finite number.
double parse_real(std::string_view text);
double parse_positive(std::string_view text);

std::string format_bytes(Index bytes);
std::string format_duration(double seconds);
/// With a decimal, or four if it is below 1.
std::string format_rate(double rate);

/// "1 rank" or "2 ranks". The plural adds `ending`.
std::string counted(Index count, std::string_view noun, std::string_view ending = "s");

}  // namespace halogrid
