#include "sim/models/reaction/solver_inputs.h"
#include "sim/models/reaction/regions.h"

namespace dynascope::reaction {

namespace {

std::optional<Scheme> scheme_of(const Settings& settings) {
  if (settings.word("scheme") == "auto") return std::nullopt;
  if (settings.word("scheme") == "euler") return Scheme::Euler;
  return settings.word("scheme") == "rk4" ? Scheme::RungeKutta : Scheme::Implicit;
}

}  // namespace

std::vector<ParameterAxis> axes_of(const Settings& settings) {
  std::vector<ParameterAxis> axes;
  for (int axis = 0; axis < std::min(settings.integer("dimensions"), 2) && settings.flag("map.on"); ++axis) {
    const std::string key = axis == 0 ? "map.x" : "map.y";
    if (settings.word(key) == "none") continue;
    ParameterAxis found{axis, settings.word(key), settings.number(key + "_from"), settings.number(key + "_to")};
    if (!axes.empty() && axes[0].key == found.key) continue;
    if (found.from == found.to) {
      // Of the text as it is, whose sliders may have moved since the schema was made.
      const auto declared = settings.schema().declarations()->schema_for(settings.word("equations"));
      std::tie(found.from, found.to) = *(*declared)[found.key].slider_range;
    }
    axes.push_back(found);
  }
  return axes;
}

StepOptions step_options_of(const Settings& settings, const Model& model, const Domain& domain) {
  const auto any_law = [&](bool (Graph::*fact)(int) const) {
    return std::ranges::any_of(model.system.equations, [&](const Equation& equation) {
      return (model.system.formulas.*fact)(equation.formula);
    });
  };
  const bool draws = any_law(&Graph::draws);
  const bool is_fractional = std::ranges::min(domain.orders) < 1;
  // With noise, the step's only role is to scale it.
  const bool is_discrete =
      std::ranges::any_of(model.system.equations, &Equation::assigns) || (any_law(&Graph::uses_step) && !draws);
  return {.target = {scheme_of(settings), settings.number("step.tolerance"), settings.number("accuracy"),
                     settings.number("longest_step"), any_law(&Graph::uses_time), any_law(&Graph::jumps)},
          .given = settings.number("time_step"),
          .stop_time = settings.number("step.lands_at"),
          .is_fractional = is_fractional,
          .is_discrete = is_discrete,
          .can_repeat_steps = !is_fractional && !is_discrete && !draws};
}

Method method_of(const Settings& settings, const Model& model, const std::vector<ParameterAxis>& axes, bool has_mask) {
  Method method;
  if (settings.word("evaluator") == "typed") method.evaluator = Evaluator::Typed;
  if (settings.word("evaluator") == "plain") method.evaluator = Evaluator::Plain;
  Discretisation& how = method.discretisation;
  how.dimensions = settings.integer("dimensions");
  how.isotropic = settings.word("stencil") == "isotropic";
  if (has_mask) how.mask_plane = static_cast<int>(model.species.size());
  for (unsigned s = 0; s < model.species.size() && has_mask; ++s) {
    if (settings.word(model.species[s] + ".wall") == "fixed") how.fixed_at_wall |= 1U << s;
  }
  for (const ParameterAxis& axis : axes) {
    const auto named = std::ranges::find(model.parameters, axis.key, &NamedParameter::name);
    how.mapped[axis.axis] = variable::kParameter + static_cast<int>(named - model.parameters.begin());
  }
  int replacement = variable::kParameter + static_cast<int>(model.parameters.size());
  for (const OwnValue& own : own_parameters(settings, model))
    how.region_values.push_back({own.label, variable::kParameter + own.index, replacement++});
  return method;
}

Variables variables_of(const Settings& settings, const Model& model, const std::vector<ParameterAxis>& axes,
                       const Domain& domain) {
  Variables values(variable::kParameter);
  values[variable::kSpacing] = domain.shape.spacing;
  for (int axis = 0; axis < 3; ++axis) {
    values[variable::kLength + axis] = domain.size[axis];
    values[variable::kOrigin + axis] = domain.shape.origin[axis];
  }
  for (const auto& [axis, key, from, to] : axes) {
    values[variable::kMapStart + axis] = from + (to - from) * domain.shape.origin[axis] / domain.size[axis];
    values[variable::kMapSlope + axis] = (to - from) * domain.shape.spacing / domain.size[axis];
  }
  for (std::size_t s = 0; s < model.species.size(); ++s) {
    const std::string wall = model.species[s] + ".wall";
    values[variable::kOrder + s] = domain.orders[s];
    values[variable::kWallValue + s] = settings.word(wall) == "fixed" ? settings.number(wall + "_value") : 0;
  }
  for (const NamedParameter& parameter : model.parameters) values.push_back(parameter.value);
  for (const OwnValue& own : own_parameters(settings, model)) values.push_back(own.value);
  return values;
}

}  // namespace dynascope::reaction
