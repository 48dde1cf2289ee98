#include "report/colour.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"
#include "report/raster.hpp"

namespace halogrid::report {
namespace {

struct Picture {
  std::string address;
  std::vector<Key> keys;
};

Picture paint(const Raster& raster, const Axis& scale) {
  std::vector<Colour> pixels;
  bool has_obstacles = false;
  bool all_finite = true;
  for (Index row = raster.height() - 1; row >= 0; --row) {
    for (Index column = 0; column < raster.width(); ++column) {
      const auto [mean, obstacle_share] = raster.at(row, column);
      has_obstacles = has_obstacles || obstacle_share > 0;
      all_finite = all_finite && std::isfinite(mean);
      // The root keeps a wall visible that is much thinner than a pixel.
      pixels.push_back(std::isfinite(mean) ? mix(viridis(scale.share(mean)), obstacle_colour,
                                                 std::sqrt(obstacle_share))
                                           : not_finite_colour);
    }
  }
  Picture picture{png_address(pixels, raster.width()), {}};
  if (has_obstacles) picture.keys.push_back({"obstacle", "obstacle"});
  if (!all_finite) picture.keys.push_back({"not-finite", "not finite"});
  return picture;
}

Markup draw_scale(const Axis& scale, double width) {
  constexpr int steps = 128;
  std::vector<std::string> colours;
  colours.reserve(steps);
  for (int i = 0; i < steps; ++i) colours.push_back(to_hex(viridis(i / (steps - 1.0))));
  Plot plot(scale, {}, {width, 14});
  plot.stripes(colours);
  return plot.finish("The colour scale");
}

}  // namespace

void add_field(const Run& run, std::vector<Figure>& figures) {
  const std::optional<SavedGrid> grid = run.result().grid(run.group());
  if (!grid) return;
  Raster raster(grid->shape);
  run.result().scan(
      run.path_of(grid->dataset),
      grid->has_mask ? std::optional(run.path_of("active")) : std::nullopt,
      [&](const SavedSlab& slab) { raster.add(slab.block, slab.values, slab.others); });
  const Extent extent = raster.extent();
  const Axis scale = Axis::exact(
      extent.empty()
          ? "no finite value"
          : fmt::format("{}, from {:.6g} to {:.6g}", grid->dataset, extent.least, extent.most),
      extent);
  const Picture picture = paint(raster, scale);

  Extent x{0, 0};
  Extent y{0, 0};
  x.include(static_cast<double>(grid->shape.nx) * grid->dx);
  y.include(static_cast<double>(grid->shape.ny) * grid->dy);
  const double true_aspect = x.most / y.most;
  const double aspect = std::fmin(std::fmax(true_aspect, 0.25), 8);
  const bool is_wide = aspect > 1.8;
  const double longest = is_wide ? wide_plot : Size{}.width;
  const Size size{std::min(longest, longest * aspect), std::min(longest, longest / aspect)};
  constexpr double pixels_per_tick = 75;
  const auto axis = run.record().has("dx") ? Axis::exact : Axis::counting;
  Plot plot(axis("x, to the east", x, size.width / pixels_per_tick),
            axis("y, to the north", y, size.height / pixels_per_tick), size);
  plot.image(picture.address);

  std::string caption = fmt::format("The {}, north up", grid->dataset);
  if (raster.width() * raster.height() < grid->shape.cells())
    caption += fmt::format(", averaged to {} x {}", raster.width(), raster.height());
  if (run.record().has("dx") && !grid->has_mask) caption += ", with any obstacles as 0";
  if (aspect != true_aspect) caption += ", not to scale";
  figures.push_back({caption, Markup("{}{}", plot.finish(caption), draw_scale(scale, longest)),
                     picture.keys, is_wide});
}

}  // namespace halogrid::report
