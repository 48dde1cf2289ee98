#include "runtime/quantities.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "runtime/errors.hpp"

namespace halogrid {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto size_units = std::to_array<Unit>({{"b", 1},
                                                 {"kb", 1e3},
                                                 {"mb", 1e6},
                                                 {"gb", 1e9},
                                                 {"tb", 1e12},
                                                 {"kib", 0x1p10},
                                                 {"mib", 0x1p20},
                                                 {"gib", 0x1p30},
                                                 {"tib", 0x1p40}});
constexpr auto time_units =
    std::to_array<Unit>({{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
constexpr double longest_seconds = 366 * 86400.0;

template <class T>
std::optional<T> to_number(std::string_view text) {
  std::string digits(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  std::erase(digits, '_');
  T value{};
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  if (error != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Refuses numbers from 2^53 on, which a double may have rounded.
std::optional<Index> to_whole(std::optional<double> value) {
  if (!value || *value < 0 || *value >= 0x1p53 || *value != std::floor(*value)) return std::nullopt;
  return static_cast<Index>(*value);
}

std::optional<Index> to_power(std::optional<Index> base, std::optional<Index> exponent) {
  constexpr Index largest_exponent = 63;
  if (!base || !exponent || *base < 0 || *exponent < 0 || *exponent > largest_exponent) {
    return std::nullopt;
  }
  Index power = 1;
  for (Index i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(power, *base, &power)) return std::nullopt;
  }
  return power;
}

std::optional<Index> to_count(std::string_view text) {
  if (const auto caret = text.find('^'); caret != std::string_view::npos) {
    return to_power(to_number<Index>(text.substr(0, caret)),
                    to_number<Index>(text.substr(caret + 1)));
  }
  if (const auto count = to_number<Index>(text); count && *count >= 0) return count;
  return to_whole(to_number<double>(text));
}

std::optional<double> with_unit(std::string_view text, std::span<const Unit> units) {
  const std::size_t number_end = text.find_last_of("0123456789") + 1;
  std::string name;
  for (const char letter : text.substr(number_end)) {
    if (letter != ' ') name += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  const auto unit = std::ranges::find(units, name, &Unit::name);
  const auto number = to_number<double>(text.substr(0, number_end));
  if (unit == units.end() || !number) return std::nullopt;
  return *number * unit->factor;
}

/// Hours, minutes and seconds. Two parts alone could be either pair, and are refused.
std::optional<double> from_clock(std::string_view text) {
  if (std::ranges::count(text, ':') != 2) return std::nullopt;
  double seconds = 0;
  for (int part = 0; part < 3; ++part) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    const auto number = to_number<unsigned>(text.substr(0, colon));
    if (!number || (part > 0 && *number >= 60)) return std::nullopt;
    seconds = seconds * 60 + *number;
    text.remove_prefix(std::min(colon + 1, text.size()));
  }
  return seconds;
}

}  // namespace

Index parse_count(std::string_view text) {
  if (const auto count = to_count(text)) return *count;
  throw InputError(
      "'{}' is not a count such as 1000, 1_000 or 2^20 (from 0 to 2^63 - 1), or 1e6 (up to 9e15)",
      text);
}

Index parse_size(std::string_view text) {
  if (const auto count = to_count(text)) return *count;
  auto bytes = with_unit(text, size_units);
  // 4.1 times 1e9 misses its whole number by a rounding error.
  if (bytes && std::abs(*bytes - std::round(*bytes)) <= *bytes * 1e-15) bytes = std::round(*bytes);
  if (const auto whole = to_whole(bytes)) return *whole;
  throw InputError("'{}' is not a whole number of bytes such as 4096, 512MiB or 4GB", text);
}

Seconds parse_duration(std::string_view text) {
  const bool is_clock = text.find(':') != std::string_view::npos;
  const auto seconds = is_clock ? from_clock(text) : with_unit(text, time_units);
  if (seconds && *seconds > 0 && *seconds <= longest_seconds) return Seconds(*seconds);
  throw InputError("'{}' is not a duration such as 90s, 30m or 01:30:00 (above 0, up to a year)",
                   text);
}

double parse_real(std::string_view text) {
  if (const auto value = to_number<double>(text)) return *value;
  throw InputError("'{}' is not a finite number such as 0.9 or 1e-8", text);
}

double parse_positive(std::string_view text) {
  const double value = parse_real(text);
  if (value > 0) return value;
  throw InputError("{} is not above 0", text);
}

std::string format_bytes(Index bytes) {
  auto value = static_cast<double>(bytes);
  for (const char* unit : {"B", "KiB", "MiB", "GiB", "TiB"}) {
    if (value < 1024) return fmt::format("{:.4g} {}", value, unit);
    value /= 1024;
  }
  return fmt::format("{:.4g} PiB", value);
}

std::string format_duration(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 120) return fmt::format("{:.3g} s", seconds);
  if (seconds < 7200) return fmt::format("{:.3g} min", seconds / 60);
  if (seconds < 172800) return fmt::format("{:.3g} h", seconds / 3600);
  return fmt::format("{:.3g} days", seconds / 86400);
}

std::string format_rate(double rate) { return fmt::format("{:.{}f}", rate, rate < 1 ? 4 : 1); }

std::string counted(Index count, std::string_view noun, std::string_view ending) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

}  // namespace halogrid
