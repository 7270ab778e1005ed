// The window's colours and icons.
#pragma once

#include <QIcon>

namespace dynascope {

// In the palette, Link is for headings, BrightText for warnings and LinkVisited for errors.
bool is_light_theme();
// It is kept for the next start.
void set_theme(bool is_light);
void apply_theme();

// In the colour of the text, and sharp at any scale. It is empty if there is none of that name.
QIcon icon(const QString& name);

}  // namespace dynascope
