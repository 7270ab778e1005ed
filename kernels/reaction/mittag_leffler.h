#pragma once

namespace dynascope::reaction {

// E_order(z), which is to Caputo's derivative what exp is to the ordinary one. NaN unless the order is in (0, 1].
double mittag_leffler(double order, double z);

}  // namespace dynascope::reaction
