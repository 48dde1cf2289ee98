#include "report/colour.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <png.h>

#include "runtime/errors.hpp"

namespace halogrid::report {
namespace {

std::string base64(std::span<const std::uint8_t> bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint32_t{bytes[at + i]} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

Colour viridis(double share) {
  // Evenly spaced samples of Nathaniel Smith and Stefan van der Walt's map, which is under CC0.
  static constexpr auto samples = std::to_array<Colour>({{68, 1, 84},
                                                         {72, 23, 105},
                                                         {71, 42, 122},
                                                         {67, 61, 132},
                                                         {61, 78, 138},
                                                         {53, 94, 141},
                                                         {46, 109, 142},
                                                         {41, 123, 142},
                                                         {35, 137, 142},
                                                         {31, 151, 139},
                                                         {33, 165, 133},
                                                         {46, 179, 124},
                                                         {70, 192, 111},
                                                         {101, 203, 94},
                                                         {137, 213, 72},
                                                         {176, 221, 47},
                                                         {216, 226, 25},
                                                         {253, 231, 37}});
  const double position = share * (samples.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), samples.size() - 2);
  return mix(samples.at(below), samples.at(below + 1), position - static_cast<double>(below));
}

Colour mix(Colour from, Colour to, double share) {
  std::ranges::transform(from, to, from.begin(), [share](double one, double other) {
    return static_cast<std::uint8_t>(std::lround(std::lerp(one, other, share)));
  });
  return from;
}

std::string to_hex(Colour colour) {
  return fmt::format("#{:02x}{:02x}{:02x}", colour[0], colour[1], colour[2]);
}

std::string png_address(std::span<const Colour> pixels, Index width) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width);
  image.height = static_cast<png_uint_32>(std::ssize(pixels) / width);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::vector<std::uint8_t> bytes(size);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw RunError("making a picture failed: {}", std::data(image.message));
  return "data:image/png;base64," + base64(std::span(bytes).first(size));
}

}  // namespace halogrid::report
