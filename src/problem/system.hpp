#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "grid/shape.hpp"

namespace halogrid {

/// The arrays of
///     center x[i,j] + west x[i,j-1] + east x[i,j+1] + south x[i-1,j] + north x[i+1,j] = rhs,
/// and the values that x starts from.
enum class Term : std::uint8_t { center, west, east, south, north, rhs, start };

inline constexpr std::array all_terms{Term::center, Term::west, Term::east, Term::south,
                                      Term::north,  Term::rhs,  Term::start};
inline constexpr std::array neighbour_terms{Term::west, Term::east, Term::south, Term::north};

template <class T>
struct PerTerm {
  std::array<T, all_terms.size()> values{};

  constexpr T& operator[](Term term) { return values[static_cast<std::size_t>(term)]; }
  constexpr const T& operator[](Term term) const { return values[static_cast<std::size_t>(term)]; }
};

inline constexpr PerTerm<const char*> term_names{
    {"center", "west", "east", "south", "north", "rhs", "x0"}};

class Material;

/// A five-point system that any rank can read piece by piece. Beyond the grid, x is 0.
class System {
 public:
  System() = default;
  virtual ~System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  /// For messages.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual GridShape shape() const = 0;

  /// True if it is known without reading that the terms vary only in the outermost cells.
  [[nodiscard]] virtual bool uniform_inside() const = 0;

  /// Reading is quick when it goes north through panels of this width, one after another.
  [[nodiscard]] virtual Index panel_columns() const { return GridShape::max_nx; }

  /// How many threads may read blocks at once that are whole rows or part of one row. 0 if only one
  /// may, and small blocks are slow too.
  [[nodiscard]] virtual int piece_readers() const { return 0; }

  /// The files that the values come from.
  [[nodiscard]] virtual std::vector<std::filesystem::path> files() const { return {}; }

  /// Null unless the system comes from a material.
  [[nodiscard]] virtual const Material* material() const { return nullptr; }

  /// Throws an InputError if the values cannot be read.
  virtual void read(Term term, const Block& block, std::span<double> values) const = 0;
};

}  // namespace halogrid
