// The window times itself for `bench`, prints the figures and quits.
#pragma once

namespace dynascope {

class MainWindow;

// With DYNASCOPE_TIME_START, it prints the steady clock at the first picture that has moved. With
// DYNASCOPE_TIME_IMPORT, which is a purpose's label, a line break and a file, it then imports that file, and prints the
// seconds to its preview, from there to its first whole picture, and of the longest stall. Otherwise it does nothing.
void time_if_asked(MainWindow& window);

}  // namespace dynascope
