#include "validation/validation.h"

#include "validation/case_groups.h"

namespace dynascope {

std::vector<Validation> all_validations() {
  return named_by_group<Validation>({{"angiogenesis", angiogenesis::validations()},
                                     {"angiogenesis", angiogenesis::flow_validations()},
                                     {"angiogenesis", angiogenesis::tissue_validations()},
                                     {"angiogenesis", angiogenesis::graph_validations()},
                                     {"fluid", fluid::validations()},
                                     {"reaction", reaction::validations()},
                                     {"geometry", geometry::validations()},
                                     {"granular", granular::contact_validations()},
                                     {"granular", granular::bulk_validations()},
                                     {"neural-gas", neural_gas::validations()},
                                     {"sweep", sweep::validations()}});
}

}  // namespace dynascope
