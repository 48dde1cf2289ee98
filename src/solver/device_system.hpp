#pragma once

#include <optional>
#include <vector>

#include "grid/executor.hpp"
#include "grid/field.hpp"
#include "solver/residual.hpp"
#include "solver/structure.hpp"

namespace halogrid {

/// A rank's share of a system, as weights on its device. In single precision each weight has a
/// second field with its rounding error: the sweeps skip those, and the residual adds them back.
template <class T>
class DeviceSystem {
 public:
  /// Collective.
  DeviceSystem(const Executor& executor, const Subgrid& grid, const System& system,
               const Structure& structure);

  static Index bytes(const Subgrid& grid, const Structure& structure);

  [[nodiscard]] const SystemView<T>& view() const { return view_; }

  /// Writes the values beyond the sides into a field's halo, where the sweeps leave them alone.
  void set_boundary_values(Field<T>& x) const;

 private:
  /// The cells just beyond one side that this rank stores, and their values.
  struct Boundary {
    Block cells;
    std::vector<T> values;
    Buffer<double> exact;
  };

  void load_weights(const Subgrid& grid, const System& system, const Structure& structure);
  void load_boundaries(const Subgrid& grid, const System& system, const Structure& structure);

  Executor executor_;
  std::vector<Field<T>> weights_;
  std::vector<Field<float>> remainders_;
  std::optional<Field<double>> factors_;
  std::vector<Boundary> boundaries_;
  SystemView<T> view_;
};

}  // namespace halogrid
