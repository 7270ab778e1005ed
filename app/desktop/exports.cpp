#include "app/desktop/exports.h"

#include <fmt/format.h>

#include <QApplication>
#include <QProcess>
#include <QProgressDialog>
#include <QRegularExpression>
#include <QStatusBar>
#include <QTemporaryDir>

#include "app/desktop/qt_text.h"
#include "sim/core/scene_file.h"
#include "sim/io/checkpoint.h"
#include "sim/io/feature_writer.h"
#include "sim/io/results_writer.h"
#include "sim/io/run_folder.h"
#include "sim/io/shape_export.h"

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
                     "4K is 3840 × 2160, and 8K is 7680 × 4320."};
  };
  return {side("width", "Width", 1920), side("height", "Height", 1080)};
}

QStringList picture_arguments(const Settings& options) {
  return {"--size", QString("%1x%2").arg(options.integer("width")).arg(options.integer("height")), "--frames",
          QString::number(options.integer("frames"))};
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
    static const QRegularExpression message(R"(dynascope: (.*))");
    const QRegularExpressionMatch match = message.match(log_);
    const QString why = match.hasMatch() ? match.captured(1) : process_.errorString();
    if (!wasCanceled()) on_end_(succeeded ? "" : "the export failed: " + why.toStdString());
    deleteLater();
  }

  std::function<void(const std::string&)> on_end_;
  QTemporaryDir scratch_;
  QProcess process_;
  QString log_;
};

}  // namespace

Exports::Exports(Controller& controller, QMainWindow& window, Viewport& viewport, QString program)
    : controller_(controller), window_(window), viewport_(viewport), program_(std::move(program)) {}

void Exports::announce(const std::string& path) const {
  window_.statusBar()->showMessage("Exported " + qt(path), 8000);
}

void Exports::picture() {
  const auto choice = ask_export(
      window_, {"Export a picture", "The view as a PNG. Text grows with the picture.", "picture.png", size_options()});
  if (!choice) return;
  QApplication::setOverrideCursor(Qt::WaitCursor);
  const auto restore = qScopeGuard(QApplication::restoreOverrideCursor);
  write_png(choice->path, viewport_.photograph({choice->options.integer("width"), choice->options.integer("height")}));
  announce(choice->path);
}

void Exports::mesh() {
  const SimulationType* type = controller_.status().scene->type;
  ExportRequest request{"Export the mesh", "The result as it is now. The name's ending picks the format:", "mesh.ply"};
  for (const std::string& extension : writable_extensions()) {
    request.explanation += " " + qt(extension);
    if (extension != ".ply") request.other_extensions << qt(extension.substr(1));
  }
  request.files = [type](const Path& path) { return shape_files(*type, path); };
  const auto choice = ask_export(window_, request);
  if (!choice) return;
  const auto notes = std::make_shared<std::vector<std::string>>();
  controller_.track(
      controller_.session().with_run([notes, path = choice->path](Run& run) {
        *notes = export_shapes(run, path);
        if (run.scene().type->finishes && !run.clock().is_finished) notes->emplace_back(kUnfinished);
      }),
      [this, notes, path = choice->path] { announce(fmt::format("{}. {}", path, fmt::join(*notes, " "))); });
}

void Exports::metrics() {
  const auto choice =
      ask_export(window_, {"Export the metrics", "Every metric so far, as plotted, in a CSV file.", "series.csv", {}});
  if (!choice) return;
  write_file(choice->path, format_csv(*controller_.status().scene->type, *controller_.status().series));
  announce(choice->path);
}

void Exports::results() {
  const auto choice =
      ask_export(window_, {"Export the results",
                           "The present state as VTK files, the metrics so far, and a scene.toml that repeats the run.",
                           "results",
                           {}});
  if (!choice) return;
  const auto write = [folder = Path(choice->path), view = controller_.view(), series = *controller_.status().series,
                      path = std::string(viewport_.picture() != nullptr ? viewport_.picture()->path().name() : "none")](
                         Run& run) mutable {
    make_folder(folder);
    remove_results(folder);
    Scene scene = run.scene();
    scene.view = view;
    scene.view.settings.set("pause_at_end", true);
    scene.end = {.steps = run.clock().step};
    write_scene(scene, folder / "scene.toml");
    record(series, run);
    write_file(folder / "series.csv", format_csv(*scene.type, series));
    ResultsWriter writer(run.executor().backend(), folder, 0);
    writer.add(run);
    writer.finish();
    write_summary(folder, run,
                  {run.check_health() ? "done" : "diverged", path, kUndefined, run.simulation().warnings()});
  };
  controller_.track(controller_.session().with_run(write), [this, path = choice->path] { announce(path); });
}

void Exports::checkpoint() {
  const auto choice = ask_export(window_, {"Export a checkpoint",
                                           "The whole state, to open later or to continue with 'dynascope run'.",
                                           "checkpoint.h5",
                                           {}});
  if (!choice) return;
  const auto write = [path = choice->path, view = controller_.view()](Run& run) {
    Scene scene = run.scene();
    scene.view = view;
    write_checkpoint(run, scene, path);
  };
  controller_.track(controller_.session().with_run(write), [this, path = choice->path] { announce(path); });
}

std::vector<Parameter> Exports::replay_options(bool with_pictures) const {
  std::vector<Parameter> options;
  if (with_pictures) {
    options = size_options();
    options.push_back({"frames", "Frames", Index{240}, 1, 100000, "", Applies::Live, Scale::Logarithmic,
                       "Spread evenly over the run. A film shows 30 a second."});
  } else {
    options.push_back({"every", "Write every", std::max<Index>(controller_.status().clock.step / 20, 1), 1, 1e9,
                       "steps", Applies::Live, Scale::Logarithmic, "The last state is written too."});
  }
  if (controller_.status().scene->end.is_set()) {
    options.push_back({"until",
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
  return options;
}

void Exports::replay(const ExportChoice& choice, const std::string& folder, QStringList arguments) {
  controller_.finish();
  Scene scene = controller_.scene();
  const SessionStatus& status = controller_.status();
  if (!choice.options.schema().has("until") || choice.options.word("until") == "now") {
    scene.end = {.steps = status.fault ? status.last_sound_step : status.clock.step};
  }
  auto job = std::make_unique<ReplayJob>(window_, [this, path = choice.path](const std::string& error) {
    error.empty() ? announce(path) : controller_.on_error(error);
  });
  write_scene(scene, job->scratch("scene.toml").toStdString());
  arguments << "--force" << "--backend" << backend_name(controller_.session().executor().backend()) << "--out"
            << (folder.empty() ? job->scratch("run") : qt(folder));
  job->start(program_, QStringList{"run", job->scratch("scene.toml")} + arguments);
  job.release()->show();  // the window owns it from here
}

void Exports::frames() {
  const auto choice =
      ask_export(window_, {"Export frames",
                           "Numbered PNGs of the run from its start, with your edits and the present view. They go in "
                           "frames/ within this folder, beside the scene and its results.",
                           "run", replay_options(true)});
  if (choice) replay(*choice, choice->path, picture_arguments(choice->options));
}

void Exports::video() {
  const auto choice =
      ask_export(window_, {"Export a film",
                           "An MP4 of the run from its start, with your edits and the present view. It needs ffmpeg.",
                           "film.mp4", replay_options(true)});
  if (choice) replay(*choice, "", picture_arguments(choice->options) << "--video" << qt(choice->path));
}

void Exports::time_series() {
  const auto choice =
      ask_export(window_, {"Export a time series",
                           "VTK files of the run from its start, with your edits. ParaView opens results.pvd.",
                           "time-series", replay_options(false)});
  if (choice) replay(*choice, choice->path, {"--every", QString::number(choice->options.integer("every"))});
}

}  // namespace dynascope
