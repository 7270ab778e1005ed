// The light viewer's controls, all generated from the declarations.
#pragma once

#include "app/live/controller.h"

namespace dynascope {

// What is being typed, which is kept until the run has it.
struct EquationsBox {
  std::string typed;
  std::string running;
};

void draw_panel(Controller& controller, EquationsBox& equations);
// Shows the last error, or a diverged run's fault and the ways back. Clears `error` when it is dismissed.
void draw_messages(Controller& controller, std::string& error);

}  // namespace dynascope
