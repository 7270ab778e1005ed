#include "app/charts/report.h"

#include <fmt/format.h>

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QImage>
#include <QPdfWriter>
#include <QTextDocument>

#include "app/charts/chart_files.h"
#include "app/live/wording.h"
#include "sim/analysis/headlines.h"
#include "sim/base/text.h"
#include "sim/results/run_folder.h"
#include "sim/results/shape_export.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

constexpr int kWidth = 600;  // it fits A4 at any usual resolution of the screen

QString escaped(const std::string& text) { return QString::fromStdString(text).toHtmlEscaped(); }

QString table(const std::vector<Derived>& rows, const QString& style = "") {
  QString text = "<table cellpadding='2'>";
  for (const auto& [label, value] : rows)
    text += "<tr><td width='300' style='color:#555'>" + escaped(label) + "</td><td style='" + style + "'>" +
            escaped(value) + "</td></tr>";
  return text + "</table>\n";
}

QString image(const QImage& picture, int width, const std::string& name) {
  QBuffer png;
  png.open(QIODevice::WriteOnly);
  picture.save(&png, "PNG");
  return "<img width='" + QString::number(width) + "' alt=\"" + escaped(name) + "\" src='data:image/png;base64," +
         png.data().toBase64() + "'>\n";
}

// The values that are in effect, and that differ from the defaults or matter first.
std::vector<Derived> set_up(const Report& report) {
  constexpr std::size_t kMaxRows = 300;
  const Settings& settings = report.settings;
  const auto& main_keys = find_simulation(report.scene.type->name).guide.main_keys;
  std::vector<Derived> rows;
  if (report.scene.input) rows.push_back({"Input", report.scene.input->path.filename().string()});
  for (const Parameter& parameter : settings.schema().parameters()) {
    const Value& value = settings[parameter.key];
    const bool is_main = main_keys.contains("") && std::ranges::count(main_keys.at(""), parameter.key) > 0;
    const bool is_role = settings.schema().is_role_key(parameter.key);
    if (rows.size() >= kMaxRows || !settings.is_active(parameter) ||
        (value == parameter.initial && !is_main && !is_role && !settings.schema().declares_others(parameter.key)))
      continue;
    if (is_overruled(parameter, settings)) continue;
    std::string text = std::holds_alternative<std::string>(value) ? std::get<std::string>(value) : to_toml(value);
    if (const auto* v = std::get_if<Double3>(&value)) text = fmt::format("{:.6g}, {:.6g}, {:.6g}", v->x, v->y, v->z);
    if (const auto* flag = std::get_if<bool>(&value)) text = *flag ? "yes" : "no";
    if (parameter.line == Parameter::Line::Path) text = Path(text).filename().string();
    rows.push_back({full_label(parameter), std::string(trimmed(text + " " + parameter.unit))});
  }
  if (!report.scene.edits.empty())
    rows.push_back({"Changes during the run", std::to_string(report.scene.edits.size())});
  return rows;
}

QString page_of(const Report& report, const Path& folder) {
  const Scene& scene = report.scene;
  const QString title = escaped(scene.title.empty() ? scene.type->name : scene.title);
  QString page = "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'><title>" + title +
                 "</title><style>body { font-family: 'DejaVu Sans', sans-serif; font-size: 13px; max-width: 700px; "
                 "margin: auto; color: #111; background: #fff } pre { font-size: 10px; white-space: pre-wrap } "
                 "td { white-space: pre-wrap }</style></head><body>\n<h1>" +
                 title + "</h1><p>" + escaped(scene.description) + "</p>";
  page += table(headlines(*scene.type, scene.view.plotted, report.metrics), "font-weight:bold");
  for (const std::string& warning : report.warnings) page += "<p style='color:#9a4a00'>" + escaped(warning) + "</p>";
  const Picture& picture = report.picture;
  page += "<p>" +
          image(QImage(picture.rgb.data(), picture.width, picture.height, qsizetype{3} * picture.width,
                       QImage::Format_RGB888),
                kWidth, "The view") +
          "</p><p>";
  for (const Chart& chart : report.charts)
    page += image(chart_image(chart), report.charts.size() > 1 ? kWidth / 2 - 6 : 480, chart.name);
  page += "</p><h2>Results</h2>" + table(all_results(*scene.type, report.metrics));
  page += "<h2>Set-up</h2>" + table(set_up(report)) + "<h2>What follows from it</h2>" + table(report.derived);
  page += "<h2>To repeat it</h2><p>" +
          escaped(fmt::format("Dynascope {} reached this at step {}, t = {}, with the state hash {}. Save the scene "
                              "below as scene.toml beside this report, and give it to dynascope run.",
                              kVersion, report.clock.step,
                              trimmed(format_number(report.clock.time()) + " " + scene.type->time_unit),
                              report.state_hash));
  return page + "</p><pre id='scene'>" + escaped(format_scene(scene, folder)) + "</pre></body></html>\n";
}

}  // namespace

Report::Report(Run& run, const View& view)
    : scene(run.scene()),
      settings(run.settings()),
      clock(run.clock()),
      state_hash(run.state_hash()),
      metrics(run.metrics()),
      derived(run.simulation().derived()),
      warnings(run.simulation().warnings()) {
  scene.view = view;
  scene.view.settings.set("opens_at", Index{0});
  scene.end = {.steps = clock.step};
  scene.opens_at.reset();
  if (const std::optional<std::string>& fault = run.fault()) warnings.push_back(as_sentence(*fault));
  if (scene.type->finishes && !clock.is_finished) warnings.emplace_back(kUnfinished);
  if (run.scene().end.finished && scene.type->settles && !clock.is_finished)
    warnings.emplace_back("The run had not yet settled.");
}

void check_report_name(const Path& path) {
  if (extension_of(path) != ".html" && extension_of(path) != ".pdf")
    throw InputError(path.string() + ": a report's name must end in .html or .pdf");
}

void write_report(const Path& path, const Report& report) {
  const QString page = page_of(report, std::filesystem::absolute(path).parent_path());
  if (extension_of(path) == ".html") return write_file(path, page.toStdString());
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter paper(&bytes);
  paper.setResolution(96);
  paper.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {15, 15, 15, 15}, QPageLayout::Millimeter});
  paper.setTitle(QString::fromStdString(report.scene.title));
  paper.setCreator("Dynascope");
  QTextDocument document;
  document.documentLayout()->setPaintDevice(&paper);
  document.setPageSize(QSizeF(paper.width(), paper.height()));
  document.setHtml(page);
  document.print(&paper);
  write_file(path, bytes.data().toStdString());
}

}  // namespace dynascope
