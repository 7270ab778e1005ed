#include "sim/core/migration.h"

namespace dynascope {

Changes values_before_their_keys(std::string_view simulation) {
  using namespace std::string_literals;
  if (simulation == "fluid") return {{"scan_axes", "stored"s}, {"channel", Index{1}}, {"frame", Index{1}}};
  if (simulation != "geometry" && simulation != "neural-gas") return {};
  return {{"columns", "numeric"s},
          {"input.unit", "plain"s},
          {"no_data", ""s},
          {"input.keep_flagged", true},
          {"input.decimal_comma", true}};
}

}  // namespace dynascope
