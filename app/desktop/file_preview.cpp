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
#include "sim/formats/volume/volume_reader.h"

namespace dynascope {
namespace {

constexpr std::size_t kMaxDrawn = 40'000;

void read_points(const Input& file, const Settings& settings, FileContents& contents) {
  const std::string_view start = std::string_view(*file.bytes).substr(0, 1000);
  if (start.find('\0') == std::string_view::npos)
    contents.head = qt(as_utf8(start)).remove('\r').split('\n').mid(0, 4).join('\n');
  const PointFile read = parse_features(*file.bytes, file.path, point_options(settings));
  std::vector<Double3> sample;
  Extent extent;
  for (std::size_t i = 0; const Double3& p : read.points) {
    extent.merge({p, p});
    if (i++ % (read.points.size() / kMaxDrawn + 1) == 0) sample.push_back(p);
  }
  contents.points = std::make_shared<const std::vector<Double3>>(std::move(sample));
  const Double3 size = extent.high - extent.low;
  contents.facts = {{"Points", std::to_string(read.points.size())},
                    {"Extent in the file", fmt::format("{:.4g} × {:.4g} × {:.4g}", size.x, size.y, size.z)}};
  contents.choices["class"] = class_choices(read.classes);
  contents.facts.push_back({"Unit", coordinate_scale(read, settings).unit});
}

// Its middle slice, with the voxels that the settings pick out in blue.
void read_scan(const Input& file, const Settings& settings, FileContents& contents) {
  const Volume volume = parse_volume(*file.bytes, file.path, {settings.integer("channel"), settings.integer("frame")});
  const Int3 cells = volume.cells;
  const auto value = [&](int x, int y) { return volume[cell_index(cells, {x, y, cells.z / 2})]; };
  Statistics levels;
  for (int i = 0; i < cells.x * cells.y; ++i) {
    const auto level = static_cast<float>(value(i % cells.x, i / cells.x));
    levels.merge({level, 0, 1, level, level});
  }
  const double threshold = settings.number("threshold");
  contents.picture = QImage(cells.x, cells.y, QImage::Format_RGB32);
  for (int i = 0; i < cells.x * cells.y; ++i) {
    const double level = value(i % cells.x, i / cells.x);
    const int grey = qBound(0, qRound(255 * (level - levels.low) / std::max(levels.high - levels.low, 1e-30F)), 255);
    const bool is_picked = (threshold == 0 ? level : level >= threshold ? 1 : 0) == settings.integer("pore_label");
    contents.picture.setPixel(i % cells.x, cells.y - 1 - i / cells.x,
                              is_picked ? qRgb(grey / 4, 90 + grey / 4, 220) : qRgb(grey, grey, grey));
  }
  contents.facts = {{"Voxels", fmt::format("{} × {} × {}", cells.x, cells.y, cells.z)},
                    {"Levels in this slice", fmt::format("{} to {}", levels.low, levels.high)},
                    {"Blue", "the pores"}};
  if (settings.number("voxel_size") > 0) return;
  const std::optional<Double3> spacing = volume.spacing();
  contents.facts.push_back({"Voxel size in the file", spacing ? format_number(spacing->x) + " m" : "not given"});
}

}  // namespace

FileContents read_contents(const Input& file, Purpose::Holds holds, const Settings& settings) {
  FileContents contents{file};
  try {
    if (holds == Purpose::Holds::Mesh)
      contents.assembly = std::make_shared<const Assembly>(parse_assembly(*file.bytes, file.path));
    if (holds == Purpose::Holds::Points) read_points(file, settings, contents);
    if (holds == Purpose::Holds::Scan) read_scan(file, settings, contents);
    if (holds == Purpose::Holds::Other) contents.picture = QImage::fromData(QByteArrayView(*file.bytes), "PNG");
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

void FilePreview::display(FileContents contents, std::optional<MeshImport> import) {
  contents_ = std::move(contents);
  facets_.clear();
  if (contents_.points) {
    for (const Double3& p : *contents_.points) facets_.push_back({{p, p, p}, palette().link().color()});
  }
  if (contents_.assembly && import) {
    const std::vector<Part>& parts = contents_.assembly->parts;
    std::size_t total = 0;
    for (const Part& part : parts) total += part.mesh.triangles.size();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::size_t piece = import->pieces.size() > 1 ? i : 0;
      const Mesh& mesh = parts[i].mesh;
      if (import->pieces[piece].role == kNoRole) continue;
      for (std::size_t t = 0; t < mesh.triangles.size(); t += total / kMaxDrawn + 1) {
        Facet& facet = facets_.emplace_back(Facet{{}, colour_of(piece)});
        for (int k = 0; k < 3; ++k) facet.corners[k] = import->placed(mesh.vertices[mesh.triangles[t][k]]);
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
  if (!contents_.picture.isNull()) {
    QRect place({}, contents_.picture.size().scaled(size(), Qt::KeepAspectRatio));
    place.moveCenter(rect().center());
    painter.drawImage(place, contents_.picture);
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
