// Reads a file for the import dialog, and draws what it holds.
#pragma once

#include <QImage>
#include <QWidget>

#include "sim/engine/simulation.h"
#include "sim/scene/import.h"

namespace dynascope {

struct FileContents {
  Input file;
  std::shared_ptr<const Assembly> assembly;
  std::shared_ptr<const Assembly> pieces;              // null unless its one part has several
  std::vector<std::string> columns;                    // of a table
  std::vector<std::size_t> axes;                       // those that hold x, y and z; none while that is in doubt
  std::shared_ptr<const std::vector<Double3>> points;  // a sample
  QImage picture;                                      // a slice of a scan, or the file itself
  QString head;                                        // the first lines of a table
  std::vector<Derived> facts;
  std::map<std::string, std::vector<std::string>> choices;  // as Simulation has them
  std::string problem;
};

// It is slow, and may be called on any thread. `settings` say how to read points and scans.
FileContents read_contents(const Input& file, const Purpose& purpose, const Settings& settings);

class FilePreview : public QWidget {
 public:
  FilePreview();

  // `import` turns a mesh's parts, and leaves some out.
  void display(const FileContents& contents, std::optional<MeshImport> import);
  [[nodiscard]] static QColor colour_of(std::size_t piece);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  struct Facet {
    std::array<Double3, 3> corners;  // a point has three equal ones
    QColor colour;
  };

  QImage picture_;
  std::vector<Facet> facets_;
  Box bounds_;
  QPointF angles_{-60, 25};
  QPointF pressed_;
};

}  // namespace dynascope
