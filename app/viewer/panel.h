// The light viewer's controls, all generated from the declarations.
#pragma once

#include "app/live/controller.h"

namespace dynascope {

void draw_panel(Controller& controller);
// Shows the last error, or a diverged run's fault and the ways back. Clears `error` when it is dismissed.
void draw_messages(Controller& controller, std::string& error);

}  // namespace dynascope
