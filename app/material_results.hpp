#pragma once

#include <string>

#include "command.hpp"
#include "problem/flows.hpp"

namespace halogrid::app {

/// What a material adds to a solver's results.
class MaterialResults {
 public:
  explicit MaterialResults(const Options& options) : save_fluxes_(options.flag("save-fluxes")) {}

  /// Collective. Adds its option and the bytes that it will save, if the system is a material.
  void prepare(const Context& context, const System& system, Preparation& preparation) const;

  /// Collective. Writes `active` and the fluxes under `group`, and adds the inflows to the
  /// report's attributes and summary. See `side_inflows` for the halo of u.
  template <class T>
  void write(const Context& context, ResultFile& file, const std::string& group,
             const Material& material, const Subgrid& grid, const Field<T>& u,
             const Field<T>* remainder, const Inflows& inflows, Report& report) const;

  [[nodiscard]] bool saves_fluxes() const { return save_fluxes_; }

 private:
  bool save_fluxes_;
};

}  // namespace halogrid::app
