// Any text gives a value in range or an InputError, and what is printed is read back.

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "job_settings.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

/// Pieces that the parsers know, with any bytes between them.
std::string draw_text() {
  static const std::vector<std::string> known{
      "0",   "1",   "2",  "59", "63",  "1e308", "1e-320", "4294967296", "9223372036854775807",
      "^",   "_",   ".",  "e",  "-",   "+",     ":",      ",",          " ",
      "nan", "inf", "0x", "GB", "KiB", "TiB",   "s",      "h",          "auto"};
  const auto piece = rc::gen::weightedOneOf<std::string>(
      {{9, rc::gen::elementOf(known)}, {1, rc::gen::arbitrary<std::string>()}});
  const auto count = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 7));
  return fmt::to_string(fmt::join(*rc::gen::container<std::vector<std::string>>(count, piece), ""));
}

template <class Parse, class IsValid>
void fuzz(Parse parse, IsValid is_valid) {
  for (int trial = 0; trial < 100; ++trial) {
    const std::string text = draw_text();
    try {
      RC_ASSERT(is_valid(parse(text)));
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).starts_with("'" + text.substr(0, text.find('\0'))));
    }
  }
}

RC_GTEST_PROP(Parsers, TakeAnyText, ()) {
  fuzz(parse_count, [](Index count) { return count >= 0; });
  fuzz(parse_size, [](Index bytes) { return bytes >= 0; });
  fuzz(parse_real, [](double value) { return std::isfinite(value); });
  fuzz(parse_duration, [](Seconds time) { return time.count() > 0 && time.count() < 32e6; });
  fuzz(parse_gpu_map, [](const std::optional<std::vector<int>>& map) {
    return !map || (!map->empty() && std::ranges::min(*map) >= 0);
  });
}

RC_GTEST_PROP(Parsers, ReadWhatIsPrinted, ()) {
  const Index count = *rc::gen::nonNegative<Index>();
  RC_ASSERT(parse_count(fmt::to_string(count)) == count);
  RC_ASSERT(parse_size(fmt::format("{} KiB", count % 1'000'000'000)) ==
            count % 1'000'000'000 * 1024);

  const int seconds = *rc::gen::inRange(1, 30'000'000);
  const std::string clock =
      fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  RC_ASSERT(parse_duration(clock).count() == seconds);

  const auto map =
      *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::nonNegative<int>()));
  RC_ASSERT(parse_gpu_map(fmt::to_string(fmt::join(map, ", "))).value_or(std::vector<int>{}) ==
            map);
}

}  // namespace
}  // namespace halogrid::app
