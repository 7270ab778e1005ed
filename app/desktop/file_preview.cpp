#include "app/desktop/file_preview.h"

#include <fmt/format.h>

#include <QMouseEvent>
#include <QPainter>
#include <QtMath>

#include "app/charts/chart_painter.h"
#include "app/desktop/qt_text.h"
#include "kernels/core/extent.h"
#include "sim/base/text.h"
#include "sim/formats/points/point_settings.h"
#include "sim/formats/table/table_layout.h"

namespace dynascope {
namespace {

constexpr std::size_t kMaxDrawn = 40'000;

void list_columns(const Input& file, const PointOptions& options, FileContents& contents) {
  try {
    std::string storage;
    const std::string_view text = as_utf8(*file.bytes, storage);
    contents.columns = find_layout(text).names;
    const TableLayout layout = find_layout(text, options.columns);
    if (layout.column_doubt.empty()) contents.axes = layout.axes;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): reading says why, unless typed columns settle it
  }
}

void read_points(const Input& file, const Settings& settings, FileContents& contents) {
  const std::string_view start = std::string_view(*file.bytes).substr(0, 1000);
  if (start.find('\0') == std::string_view::npos)
    contents.head = qt(as_utf8(start)).remove('\r').split('\n').mid(0, 4).join('\n');
  PointOptions options = point_options(settings);
  if (is_point_table(file.path)) list_columns(file, options, contents);
  options.needs_columns = false;
  const PointFile read = parse_features(*file.bytes, file.path, options);
  std::vector<Double3> sample;
  for (std::size_t i = 0; i < read.points.size(); i += read.points.size() / kMaxDrawn + 1)
    sample.push_back(read.points[i]);
  contents.points = std::make_shared<const std::vector<Double3>>(std::move(sample));
  const Double3 size = bounds_of(read.points).size();
  contents.facts = {{"Points", std::to_string(read.points.size())},
                    {"Extent in the file", fmt::format("{:.4g} × {:.4g} × {:.4g}", size.x, size.y, size.z)}};
  contents.choices["class"] = class_choices(read.classes);
  contents.facts.push_back({"Unit", coordinate_scale(read, settings).unit});
}

void show_slice(const ScanSlice& slice, FileContents& contents) {
  const Int3 cells = slice.cells;
  Statistics levels;
  for (const float level : slice.levels) levels.add(level);
  contents.picture = QImage(cells.x, cells.y, QImage::Format_RGB32);
  for (int i = 0; i < cells.x * cells.y; ++i) {
    const float share = (slice.levels[i] - levels.low) / std::max(levels.high - levels.low, 1e-30F);
    const int grey = qBound(0, qRound(255 * share), 255);
    contents.picture.setPixel(i % cells.x, cells.y - 1 - i / cells.x,
                              slice.is_picked[i] ? qRgb(grey / 4, 90 + grey / 4, 220) : qRgb(grey, grey, grey));
  }
  contents.facts = {{"Voxels", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
                    {"Levels in this slice", fmt::format("{} to {}", levels.low, levels.high)}};
  for (const auto& [label, value] : slice.facts) contents.facts.push_back({label, value});
}

void read_mesh(const Input& file, FileContents& contents) {
  contents.assembly = file.assembly();
  if (std::vector<Part> pieces = contents.assembly->pieces(); !pieces.empty())
    contents.pieces = std::make_shared<const Assembly>(Assembly{std::move(pieces), contents.assembly->metres});
}

}  // namespace

FileContents read_contents(const Input& file, const Purpose& purpose, const Settings& settings) {
  using enum Purpose::Holds;
  FileContents contents{file};
  try {
    if (purpose.holds == Mesh) read_mesh(file, contents);
    if (purpose.holds == Points) read_points(file, settings, contents);
    if (purpose.holds == Scan) show_slice(purpose.slice_of(file, settings), contents);
    if (purpose.holds == Other) contents.picture = QImage::fromData(QByteArrayView(*file.bytes), "PNG");
  } catch (const std::exception& error) {
    contents.problem = error.what();
  }
  return contents;
}

FilePreview::FilePreview() {
  setObjectName("preview");
  setAccessibleName("Preview");
  setToolTip("Drag to look round");
  setMinimumSize(300, 220);
}

QColor FilePreview::colour_of(std::size_t piece) { return curve_colour(static_cast<int>(piece), false); }

void FilePreview::display(const FileContents& contents, std::optional<MeshImport> import) {
  picture_ = contents.picture;
  facets_.clear();
  if (contents.points) {
    for (const Double3& p : *contents.points) facets_.push_back({{p, p, p}, palette().link().color()});
  }
  if (contents.assembly && import) {
    const bool is_split = contents.pieces && import->pieces.size() > 1;
    const std::vector<Part>& parts = (is_split ? contents.pieces : contents.assembly)->parts;
    const Matrix<double> placing = import->placing();
    std::size_t total = 0;
    for (const Part& part : parts) total += part.mesh.triangles.size();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::size_t piece = import->pieces.size() > 1 ? i : 0;
      const Mesh& mesh = parts[i].mesh;
      if (import->pieces[piece].role == kNoRole) continue;
      for (std::size_t t = 0; t < mesh.triangles.size(); t += total / kMaxDrawn + 1) {
        Facet& facet = facets_.emplace_back(Facet{{}, colour_of(piece)});
        for (int k = 0; k < 3; ++k) facet.corners[k] = placing * mesh.vertices[mesh.triangles[t][k]];
        // So that parts show through each other.
        if (import->pieces.size() > 1) facet.colour.setAlpha(130);
      }
    }
  }
  Extent extent;
  for (const Facet& facet : facets_) {
    for (const Double3& p : facet.corners) extent.merge({p, p});
  }
  bounds_ = {extent.low, extent.high};
  if (!facets_.empty() && bounds_.size().z == 0) angles_ = {-90, 90};
  update();
}

void FilePreview::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), palette().base());
  if (!picture_.isNull()) {
    QRect place({}, picture_.size().scaled(size(), Qt::KeepAspectRatio));
    place.moveCenter(rect().center());
    painter.drawImage(place, picture_);
  }
  if (facets_.empty()) return;
  const double azimuth = qDegreesToRadians(angles_.x());
  const double elevation = qDegreesToRadians(angles_.y());
  const Double3 back{std::cos(azimuth) * std::cos(elevation), std::sin(azimuth) * std::cos(elevation),
                     std::sin(elevation)};
  const Double3 right{-std::sin(azimuth), std::cos(azimuth), 0};
  const auto turned = [&](Double3 p) { return QPointF(dot(p, right), -dot(p, cross(back, right))); };
  const double scale = std::min(width(), height()) / std::max(length(bounds_.size()), 1e-300);
  std::ranges::sort(facets_, {}, [&](const Facet& facet) {
    return dot(facet.corners[0] + facet.corners[1] + facet.corners[2], back);
  });
  painter.setPen(Qt::NoPen);
  for (const auto& [corners, colour] : facets_) {
    QPolygonF outline;
    for (const Double3& p : corners) outline << turned(p - bounds_.centre()) * scale + QPointF(width(), height()) / 2;
    const Double3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const QColor lit =
        colour.darker(length(normal) > 0 ? qRound(230 - 130 * std::abs(dot(normal, back)) / length(normal)) : 100);
    if (const QSizeF span = outline.boundingRect().size(); span.width() + span.height() < 3) {
      painter.fillRect(QRectF(outline[0], QSizeF(2, 2)), lit);
    } else {
      painter.setBrush(lit);
      painter.drawConvexPolygon(outline);
    }
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(palette().text().color());
  const QPointF origin(34, height() - 30);
  for (int axis = 0; axis < 3; ++axis) {
    const QPointF arm = turned(unit_step(axis).as<double>()) * 20;
    painter.drawLine(origin, origin + arm);
    painter.drawText(origin + arm * 1.3 + QPointF(-3, 3), QStringList{"x", "y", "up"}[axis]);
  }
}

void FilePreview::mousePressEvent(QMouseEvent* event) { pressed_ = event->position(); }

void FilePreview::mouseMoveEvent(QMouseEvent* event) {
  const QPointF drag = event->position() - std::exchange(pressed_, event->position());
  angles_ = {angles_.x() - drag.x() / 2, std::clamp(angles_.y() + drag.y() / 2, -90.0, 90.0)};
  update();
}

}  // namespace dynascope
