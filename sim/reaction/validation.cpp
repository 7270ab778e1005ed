#include "sim/reaction/reaction.h"
namespace dynascope::reaction { std::vector<Validation> validations() { return {}; } }
