#include "app/desktop/exports.h"

#include <fmt/format.h>

#include <QApplication>
#include <QClipboard>
#include <QGuiApplication>
#include <QProcess>
#include <QProgressDialog>
#include <QRegularExpression>
#include <QStatusBar>
#include <QTemporaryDir>

#include "app/charts/report.h"
#include "app/desktop/child_failure.h"
#include "app/desktop/qt_text.h"
#include "kernels/core/error.h"
#include "sim/base/folder_lock.h"
#include "sim/engine/checkpoint.h"
#include "sim/formats/points/feature_writer.h"
#include "sim/results/isosurface_export.h"
#include "sim/results/present_results.h"
#include "sim/results/probe_files.h"
#include "sim/results/run_folder.h"
#include "sim/results/shape_export.h"
#include "sim/scene/scene_file.h"
#include "sim/script/python_writer.h"

namespace dynascope {
namespace {

using namespace std::string_literals;

std::vector<Parameter> size_options() {
  const auto side = [](const std::string& key, const std::string& label, Index initial) {
    return Parameter{key,
                     label,
                     initial,
                     kSmallestPicture,
                     kLargestPicture,
                     "pixels",
                     Applies::Live,
                     Scale::Linear,
                     "4K is 3840 × 2160, 8K is 7680 × 4320, and 16K is 15360 × 8640."};
  };
  return {side("width", "Width", 1920), side("height", "Height", 1080)};
}

std::function<void(const Path&)> check_for_run(const Scene& scene, bool has_frames = false) {
  return [names = names_written_by(scene, has_frames)](const Path& folder) { refuse_folder_for_run(folder, names); };
}

// A headless run, with a progress bar. It deletes itself when the run ends.
class ReplayJob : public QProgressDialog {
 public:
  ReplayJob(QWidget& parent, std::function<void(const std::string& error)> on_end)
      : QProgressDialog("Repeating the run for export…", "Cancel", 0, 101, &parent), on_end_(std::move(on_end)) {
    setWindowTitle("Exporting");
    setMinimumDuration(0);
    setValue(0);
    connect(this, &QProgressDialog::canceled, &process_, &QProcess::terminate);
    connect(&process_, &QProcess::readyReadStandardError, this, [this] { read_progress(); });
    connect(&process_, &QProcess::finished, this,
            [this](int code, QProcess::ExitStatus status) { end(status == QProcess::NormalExit && code == 0); });
    connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
      if (error == QProcess::FailedToStart) end(false);
    });
  }
  ~ReplayJob() override {
    process_.disconnect(this);
    process_.terminate();
    process_.waitForFinished();
  }

  [[nodiscard]] QString scratch(const QString& name) const { return scratch_.filePath(name); }
  void start(const QString& program, const QStringList& arguments) { process_.start(program, arguments); }

 private:
  void read_progress() {
    static const QRegularExpression percent(R"((\d+)% done)");
    const QString text = process_.readAllStandardError();
    log_ += text;
    for (const QRegularExpressionMatch& match : percent.globalMatch(text)) {
      if (!wasCanceled()) setValue(match.captured(1).toInt());
    }
  }

  void end(bool succeeded) {
    if (!wasCanceled()) on_end_(succeeded ? "" : "the export failed: " + failure_of(process_, log_));
    deleteLater();
  }

  std::function<void(const std::string&)> on_end_;
  QTemporaryDir scratch_;
  QProcess process_;
  QString log_;
};

}  // namespace

Exports::Exports(Controller& controller, Document& document, QMainWindow& window, Viewport& viewport, QString program)
    : controller_(controller),
      document_(document),
      window_(window),
      viewport_(viewport),
      program_(std::move(program)) {}

std::optional<ExportChoice> Exports::ask(ExportRequest request) {
  if (controller_.status().playing) controller_.toggle_play();
  controller_.finish();
  viewport_.catch_up();
  if (!request.preview) request.preview = [shown = viewport_.grabFramebuffer()](const Settings&) { return shown; };
  return ask_export(window_, request);
}

void Exports::report(const std::vector<BranchResults>& branches) {
  const auto choice = ask({"Export a report",
                           "The set-up, this view, the results and the plots, with the scene that repeats them.",
                           "report.html",
                           {},
                           {"pdf"}});
  if (!choice) return;
  std::unique_ptr<Report> made;
  controller_.session().with_run([&](Run& run) { made = std::make_unique<Report>(run, controller_.view()); }).get();
  Report& report = *made;
  report.picture = viewport_.photograph({1600, 900});
  std::vector<BranchResults> plotted = branches;
  plotted[0] = controller_.status().results;
  report.charts = charts_of(*report.scene.type, controller_.view(), plotted, controller_.status().references);
  write_report(choice->path, report);
  announce(choice->path);
}

void Exports::announce(const std::string& path) const {
  window_.statusBar()->showMessage("Exported " + qt(path), 8000);
}

void Exports::picture() {
  ExportRequest request{
      "Export a picture",
      "The view as a PNG. Text grows with the picture. Opening it brings this run, step and view back.", "picture.png",
      size_options()};
  Parameter& transparent = request.options.emplace_back(controller_.view().settings.schema()["transparent"]);
  transparent.label = "Transparent";
  transparent.initial = controller_.view().settings["transparent"];
  request.preview = [this](const Settings& options) {
    const QSize size = QSize(options.integer("width"), options.integer("height"))
                           .scaled(800, 456, Qt::KeepAspectRatio)
                           .expandedTo({kSmallestPicture, kSmallestPicture});
    const Picture small = viewport_.photograph({size.width(), size.height()});
    return QImage(small.rgb.data(), small.width, small.height, qsizetype{3} * small.width, QImage::Format_RGB888)
        .copy();
  };
  const auto choice = ask(request);
  if (!choice) return;
  QApplication::setOverrideCursor(Qt::WaitCursor);
  const auto restore = qScopeGuard(QApplication::restoreOverrideCursor);
  const Settings& options = choice->options;
  controller_.view().settings.set("transparent", options["transparent"]);
  const Picture picture =
      viewport_.photograph({options.integer("width"), options.integer("height")}, options.flag("transparent"));
  write_png(
      choice->path, picture,
      png_metadata_of(controller_.scene(), viewport_.picture()->frame().clock.step, Path(choice->path).parent_path()));
  announce(choice->path);
}

void Exports::isosurface() {
  const std::vector<Layer> layers = controller_.view().layers;
  ExportRequest request{
      "Export the isosurfaces", "Each one that is visible, as it is now.", "isosurface.stl", {}, {"ply", "vtp", "obj"}};
  request.files = [&](const Path& path) { return isosurface_files(layers, path); };
  request.files("isosurface.stl");  // it refuses now if there is none
  const auto choice = ask(request);
  if (choice)
    write_with_notes(choice->path, [layers, path = choice->path](Run& run, ProbeSampler&) {
      return export_isosurfaces(run, layers, path);
    });
}

void Exports::probes() {
  if (controller_.view().probes.empty()) throw InputError("there are no probes. Double-click the picture to drop one");
  ExportRequest request{
      "Export the probes",
      "A CSV file for each probe of this branch, with spectra, and with the tracks of features and their events.",
      "probes"};
  request.files = [probes = controller_.view().probes](const Path& folder) {
    std::vector<Path> files;
    for (const Probe& probe : probes) {
      for (const std::string& name : probe_file_names(probe)) files.push_back(folder / name);
    }
    return files;
  };
  const auto choice = ask(request);
  if (!choice) return;
  write_with_notes(choice->path, [folder = choice->path](Run& run, ProbeSampler& sampler) {
    make_folder(folder);
    sampler.refresh(run);
    return write_probe_files(folder, sampler);
  });
}

void Exports::write_with_notes(const std::string& path,
                               const std::function<std::vector<std::string>(Run&, ProbeSampler&)>& write) {
  const auto notes = std::make_shared<std::vector<std::string>>();
  controller_.track(
      controller_.session().with_sampler([=](Run& run, ProbeSampler& sampler) { *notes = write(run, sampler); }),
      [=, this] { announce(fmt::format("{}. {}", path, fmt::join(*notes, " "))); });
}

void Exports::mesh() {
  const SimulationType* type = controller_.status().scene->type;
  ExportRequest request{"Export the mesh", "The result as it is now.", "mesh.ply"};
  for (const std::string& extension : writable_extensions()) {
    if (extension != ".ply") request.other_extensions << qt(extension.substr(1));
  }
  request.files = [type](const Path& path) { return shape_files(*type, path); };
  const auto choice = ask(request);
  if (!choice) return;
  write_with_notes(choice->path, [path = choice->path](Run& run, ProbeSampler&) {
    std::vector<std::string> notes = export_shapes(run, path);
    if (run.scene().type->finishes && !run.clock().is_finished) notes.emplace_back(kUnfinished);
    return notes;
  });
}

void Exports::metrics() {
  const auto choice = ask({"Export the metrics", "Every metric so far, as plotted, in a CSV file.", "series.csv", {}});
  if (!choice) return;
  write_file(choice->path, format_csv(controller_.status().scene->type->metrics, *controller_.status().results.series));
  announce(choice->path);
}

void Exports::results() {
  ExportRequest request{"Export the results",
                        "The present state as VTK files, the metrics so far, and a scene.toml that repeats the run.",
                        "results"};
  request.check = check_for_run(controller_.scene());
  const auto choice = ask(request);
  if (!choice) return;
  const auto write = [folder = Path(choice->path), view = controller_.view(),
                      series = *controller_.status().results.series,
                      path = std::string(viewport_.picture() != nullptr ? viewport_.picture()->path().name() : "none")](
                         Run& run, ProbeSampler& sampler) mutable {
    view.settings.set("pause_at_end", true);
    write_present_results(folder, run, sampler, view, series, path);
  };
  controller_.track(controller_.session().with_sampler(write), [this, path = choice->path] { announce(path); });
}

void Exports::copy_as_python() {
  controller_.finish();
  if (!controller_.has_scene()) return;
  Scene scene = controller_.scene();
  scene.view = controller_.view();
  QGuiApplication::clipboard()->setText(qt(format_python(scene, controller_.status().clock.step)));
  window_.statusBar()->showMessage("Copied a Python script that repeats this run", 8000);
}

void Exports::checkpoint() {
  const auto choice = ask({"Export a checkpoint",
                           "The whole state, to open later or to continue with 'dynascope run'.",
                           "checkpoint.h5",
                           {}});
  if (!choice) return;
  const auto write = [path = choice->path, view = controller_.view()](Run& run) {
    Scene scene = run.scene();
    scene.view = view;
    scene.opens_at.reset();
    write_checkpoint(run, scene, path);
  };
  controller_.track(controller_.session().with_run(write), [this, path = choice->path] { announce(path); });
}

std::optional<ExportChoice> Exports::ask_film(ExportRequest request) {
  const SessionStatus& status = controller_.status();
  Settings film = controller_.view().film;
  const Moment end = controller_.scene().end;
  if (film.number("to") == 0 && !end.finished && (!end.is_set() || end.steps_from(status.clock) == 0))
    film.set("to", status.clock.time());
  request.options = film.schema().parameters();
  for (Parameter& option : request.options) option.initial = film[option.key];
  const auto choice = ask(request);
  if (choice) film.carry_over(choice->options);
  if (choice && film != controller_.view().film) document_.change_view("Film", [&](View& view) { view.film = film; });
  return choice;
}

void Exports::replay(const ExportChoice& choice, const std::string& folder, QStringList arguments) {
  controller_.finish();
  Scene scene = controller_.scene();
  const SessionStatus& status = controller_.status();
  const Schema& options = choice.options.schema();
  if (!scene.end.is_set() || status.fault || (options.has("until") && choice.options.word("until") == "now")) {
    scene.end = {.steps = status.fault ? status.last_sound_step : status.clock.step};
  }
  auto job = std::make_unique<ReplayJob>(window_, [this, path = choice.path](const std::string& error) {
    error.empty() ? announce(path) : controller_.on_error(error);
  });
  write_scene(scene, job->scratch("scene.toml").toStdString());
  arguments << "--force"
            << "--backend" << backend_name(controller_.session().executor().backend()) << "--out"
            << (folder.empty() ? job->scratch("run") : qt(folder));
  if (folder.empty())
    arguments << "--checkpoint-every"
              << "0";
  job->start(program_, QStringList{"run", job->scratch("scene.toml")} + arguments);
  job.release()->show();  // the window owns it from here
}

void Exports::frames() {
  ExportRequest request{
      "Export frames",
      "The film as numbered PNGs. They go in frames/ within this folder, beside the scene and its results.", "run"};
  request.check = check_for_run(controller_.scene(), true);
  const auto choice = ask_film(request);
  if (choice) replay(*choice, choice->path, {"--frames", QString::number(frames_of(controller_.view().film))});
}

void Exports::video() {
  const auto choice = ask_film({"Export a film",
                                "This branch with your edits, the present view and the Film panel's keys.",
                                "film.mp4",
                                {},
                                {"webm", "gif"}});
  if (choice) replay(*choice, "", {"--video", qt(choice->path)});
}

void Exports::time_series() {
  ExportRequest request{"Export a time series",
                        "VTK files of the run from its start, with your edits. ParaView opens results.pvd.",
                        "time-series"};
  request.check = check_for_run(controller_.scene());
  request.options.push_back({"every", "Write every", std::max<Index>(controller_.status().clock.step / 20, 1), 1, 1e9,
                             "steps", Applies::Live, Scale::Logarithmic, "The last state is written too."});
  if (controller_.status().scene->end.is_set()) {
    request.options.push_back({"until",
                               "Until",
                               "now"s,
                               0,
                               0,
                               "",
                               Applies::Live,
                               Scale::Linear,
                               "Where the export stops.",
                               {"now", "the scene's end"}});
  }
  const auto choice = ask(request);
  if (choice) replay(*choice, choice->path, {"--every", QString::number(choice->options.integer("every"))});
}

}  // namespace dynascope
