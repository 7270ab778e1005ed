// The window's exports.
//
// Those that span time repeat the run from its scene, edits included, in a `dynascope run` of their own. So they do
// not depend on how fast the window ran, and the window stays live meanwhile.
#pragma once

#include "app/desktop/viewport.h"

#include <QMainWindow>

#include "app/desktop/document.h"
#include "app/desktop/export_dialog.h"

namespace dynascope {

class Exports {
 public:
  // `program` is the dynascope executable.
  Exports(Controller& controller, Document& document, QMainWindow& window, Viewport& viewport, QString program);

  void picture();
  // The open branch is first.
  void report(const std::vector<BranchResults>& branches);
  void mesh();
  void isosurface();
  void metrics();
  void probes();
  void results();
  void checkpoint();
  void copy_as_python();
  void frames();
  void video();
  void time_series();

 private:
  // It pauses the run first, so that what is exported is what is seen.
  std::optional<ExportChoice> ask(ExportRequest request);
  void announce(const std::string& path) const;
  // On the solver's thread. What `write` returns is announced too.
  void write_with_notes(const std::string& path,
                        const std::function<std::vector<std::string>(Run&, ProbeSampler&)>& write);
  // Asks for the film's settings too, and keeps them in the scene.
  std::optional<ExportChoice> ask_film(ExportRequest request);
  // An empty `folder` sends the run's own files to a temporary one.
  void replay(const ExportChoice& choice, const std::string& folder, QStringList arguments);

  Controller& controller_;
  Document& document_;
  QMainWindow& window_;
  Viewport& viewport_;
  QString program_;
};

}  // namespace dynascope
