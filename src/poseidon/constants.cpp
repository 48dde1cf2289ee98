#include "poseidon/constants.hpp"

#include <bitset>
#include <utility>

namespace halogrid::poseidon {
namespace {

/// The self-shrinking shift register from which Poseidon draws its constants.
class Grain {
 public:
  explicit Grain(Instance instance) {
    constexpr std::size_t prime_field = 1;
    // Filecoin's code for x^5, which is not the authors'.
    constexpr std::size_t s_box = 1;
    seed(prime_field, 2);
    seed(s_box, 4);
    seed(Prime::bits, 12);
    seed(instance.width(), 12);
    seed(Instance::full_rounds, 10);
    seed(instance.partial_rounds(), 10);
    seed(~std::size_t{0}, 30);
    for (std::size_t i = 0; i < 2 * length; ++i) step();
  }

  Scalar next_element() {
    for (;;) {
      Uint256 number{};
      for (std::size_t bit = Prime::bits; bit-- > 0;)
        number.words[bit / word_bits] |= static_cast<Word>(next_bit()) << bit % word_bits;
      if (number < Prime::value) return {number};
    }
  }

 private:
  static constexpr std::size_t length = 80;

  bool push(bool bit) {
    bits_ >>= 1;
    bits_[length - 1] = bit;
    return bit;
  }

  void seed(std::size_t value, unsigned bits) {
    while (bits-- > 0) push((value >> bits & 1U) != 0);
  }

  bool step() {
    bool parity = false;
    for (const std::size_t tap : {0U, 13U, 23U, 38U, 51U, 62U}) parity = parity != bits_[tap];
    return push(parity);
  }

  bool next_bit() {
    while (!step()) step();
    return step();
  }

  std::bitset<length> bits_;
};

/// A number with its inverse, which is far quicker to carry along than to find.
struct Scale {
  Scalar value;
  Scalar inverse;

  static Scale of(Scalar number) { return {number, number.inverse()}; }
  Scale operator*(const Scale& other) const {
    return {value * other.value, inverse * other.inverse};
  }
  Scale operator/(const Scale& other) const {
    return {value * other.inverse, inverse * other.value};
  }
};

Scalar weight_of_word(std::size_t position) {
  return Scalar::of(2).power(Uint256::of(position * word_bits));
}

FixedFactor fixed_factor(Scalar factor) {
  const Scalar radix = Scalar::of(std::uint64_t{1} << word_bits);
  for (std::size_t i = 0; i < FixedFactor::reduced_words; ++i) factor = factor * radix;
  FixedFactor fixed{};
  for (Uint256& multiple : fixed.by_word) {
    multiple = factor.value;
    factor = factor * radix;
  }
  return fixed;
}

/// Moves the constants that a partial round does not raise to a power on into the next round.
void fold_forward(Instance instance, std::vector<Scalar>& constants) {
  const std::size_t width = instance.width();
  const std::uint64_t whole = instance.common_denominator();
  const Scalar inverse = Scalar::of(whole).inverse();
  for (std::size_t round = 0; round < instance.rounds(); ++round) {
    if (instance.is_full(round)) continue;
    for (std::size_t column = 1; column < width; ++column) {
      const Scalar moved = std::exchange(constants[round * width + column], {}) * inverse;
      for (std::size_t row = 0; row < width; ++row) {
        Scalar& next = constants[(round + 1) * width + row];
        next = next + moved * Scalar::of(whole / instance.denominator(row, column));
      }
    }
  }
}

}  // namespace

std::vector<Scalar> round_constants(Instance instance) {
  Grain grain(instance);
  std::vector<Scalar> constants(instance.rounds() * instance.width());
  for (Scalar& constant : constants) constant = grain.next_element();
  return constants;
}

Constants::Constants(Instance instance) {
  std::vector<Scalar> plain = round_constants(instance);
  plain.front() = plain.front() + Scalar::of(instance.domain_tag());
  fold_forward(instance, plain);
  const auto add_row = [&](Scalar first_scale, Scalar other_scale) {
    for (std::size_t i = 0; i < instance.width(); ++i)
      added.push_back((plain[added.size()] * (i == 0 ? first_scale : other_scale)).value);
  };

  const Scale lost_in_power = Scale::of(weight_of_word(4 * Uint256::size));
  const Scale gained_in_mixing = Scale::of(Scalar::of(instance.common_denominator()));
  const Scale lost_in_mixing = Scale::of(weight_of_word(instance.mixing_words()));
  Scale scale{Scalar::of(1), Scalar::of(1)};
  add_row(scale.value, scale.value);
  for (std::size_t round = 0; round < instance.rounds(); ++round) {
    const Scale gained_in_power = scale * scale * scale * scale / lost_in_power;
    if (instance.is_full(round)) {
      scale = scale * gained_in_power;
    } else {
      factors.push_back(fixed_factor(gained_in_power.inverse));
    }
    const Scale unreduced = scale * gained_in_mixing;
    scale = unreduced / lost_in_mixing;
    if (round + 1 < instance.rounds()) add_row(unreduced.value, scale.value);
  }
  factors.push_back(fixed_factor(scale.inverse));
}

}  // namespace halogrid::poseidon
