#include "runtime/quantities.hpp"

#include <gtest/gtest.h>

#include "runtime/errors.hpp"

namespace halogrid {
namespace {

TEST(Quantities, Counts) {
  for (const char* text :
       {"1000000", "1_000_000", "1e6", "10^6", "+1000000", "1.0E6", "01000000"}) {
    EXPECT_EQ(parse_count(text), 1'000'000) << text;
  }
  EXPECT_EQ(parse_count("2^62"), Index{1} << 62);
  EXPECT_EQ(parse_count("9223372036854775807"), 9'223'372'036'854'775'807);
  for (const char* text : {"", "-1", "1.5", "1,000", "0x10", "2^63", "2^-1", "^", "1e19", "nan",
                           "inf", "5 ", "9223372036854775808"}) {
    EXPECT_THROW(parse_count(text), InputError) << text;
  }
}

TEST(Quantities, Sizes) {
  EXPECT_EQ(parse_size("512MiB"), 536'870'912);
  EXPECT_EQ(parse_size("4GB"), 4'000'000'000);
  EXPECT_EQ(parse_size("4.1GB"), 4'100'000'000);
  EXPECT_EQ(parse_size("1.5 gib"), 1'610'612'736);
  EXPECT_EQ(parse_size("2^20"), 1'048'576);
  for (const char* text : {"", "GiB", "4G", "-4GB", "0.5B", "1e30TB"}) {
    EXPECT_THROW(parse_size(text), InputError) << text;
  }
}

TEST(Quantities, Durations) {
  for (const char* text : {"5400", "5400s", "90m", "1.5h", "01:30:00", "0.0625d"}) {
    EXPECT_EQ(parse_duration(text).count(), 5400) << text;
  }
  for (const char* text : {"", "0", "-1s", "1:30", "1:60:00", "::", "1y", "1e99s"}) {
    EXPECT_THROW(parse_duration(text), InputError) << text;
  }
}

}  // namespace
}  // namespace halogrid
