#include "app/desktop/export_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>

#include "app/desktop/document.h"
#include "app/desktop/parameter_editor.h"
#include "app/desktop/qt_text.h"
#include "kernels/core/error.h"
#include "sim/base/folder_lock.h"
#include "sim/base/text.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

QString format_name(const QString& extension) {
  static const QHash<QString, QString> names = {
      {"csv", "Table"},           {"ele", "Triangle's elements"},  {"geojson", "GeoJSON map"},
      {"gif", "GIF, for slides"}, {"graphml", "GraphML graph"},    {"h5", "HDF5 checkpoint"},
      {"html", "Web page"},       {"mp4", "H.264 video"},          {"node", "Triangle's nodes"},
      {"obj", "Wavefront mesh"},  {"pdf", "PDF document"},         {"ply", "Stanford mesh"},
      {"png", "PNG picture"},     {"poly", "Triangle's segments"}, {"stl", "STL, for CAD and printing"},
      {"vtk", "Legacy VTK"},      {"vtp", "VTK, for ParaView"},    {"webm", "WebM video"}};
  return names.value(extension, extension.toUpper()) + " (." + extension + ")";
}

// With the chosen format's ending, if it has none. Throws InputError if it has that of a format that is not offered.
QString completed(QString path, const QStringList& extensions, const QString& chosen) {
  static const QRegularExpression ending("^[a-z][a-z0-9]{1,7}$");
  if (path.startsWith("~/")) path.replace(0, 1, QDir::homePath());
  if (const QString suffix = QFileInfo(path).suffix().toLower(); !chosen.isEmpty() && !extensions.contains(suffix)) {
    if (ending.match(suffix).hasMatch())
      throw InputError(("This cannot be written as ." + suffix + ". Use ." + extensions.join(", .")).toStdString());
    path += "." + chosen;
  }
  return QFileInfo(path).absoluteFilePath();
}

// It and the name's ending follow each other.
QComboBox* format_list(const QStringList& extensions, QLineEdit& path) {
  auto* formats = new QComboBox;
  formats->setObjectName("format");
  for (const QString& extension : extensions) formats->addItem(format_name(extension), extension);
  QObject::connect(formats, &QComboBox::activated, &path, [formats, &path] {
    const qsizetype suffix = QFileInfo(path.text()).suffix().size();
    path.setText(path.text().chopped(suffix > 0 ? suffix + 1 : 0) + "." + formats->currentData().toString());
  });
  QObject::connect(&path, &QLineEdit::textChanged, formats, [formats](const QString& text) {
    if (const int found = formats->findData(QFileInfo(text).suffix().toLower()); found >= 0)
      formats->setCurrentIndex(found);
  });
  return formats;
}

bool may_replace(QWidget& parent, const Path& path) {
  const bool is_folder = QFileInfo(qt(path)).isDir();
  if (is_folder ? !holds_results(path) : !QFileInfo::exists(qt(path))) return true;
  return confirms(parent, "Replace?",
                  qt(path) + (is_folder ? " holds another run's results. Replace them?" : " exists. Replace it?"));
}

}  // namespace

std::optional<ExportChoice> ask_export(QWidget& parent, const ExportRequest& request) {
  const QString extension = QFileInfo(request.suggested).suffix();
  const QStringList extensions = QStringList{extension} + request.other_extensions;
  const auto schema = std::make_shared<Schema>();
  schema->add_group("", request.options);
  Settings options(schema);

  QDialog dialog(&parent);
  dialog.setWindowTitle(request.title);
  dialog.setMinimumWidth(460);
  auto* column = new QVBoxLayout(&dialog);
  column->addWidget(plain_label(request.explanation));
  auto* preview = new QLabel;
  preview->setObjectName("preview");
  preview->setAlignment(Qt::AlignCenter);
  column->addWidget(preview);
  const auto show_preview = [&] {
    if (!request.preview) return;
    QImage picture = request.preview(options).scaled(QSize(440, 200) * dialog.devicePixelRatio(), Qt::KeepAspectRatio,
                                                     Qt::SmoothTransformation);
    picture.setDevicePixelRatio(dialog.devicePixelRatio());
    preview->setPixmap(QPixmap::fromImage(picture));
  };
  show_preview();

  const QDir last(QSettings().value("export_folder").toString());
  auto* path = new QLineEdit((last.exists() ? last : QDir()).absoluteFilePath(request.suggested));
  path->setObjectName("path");
  auto* browse = new QPushButton("Browse…");
  browse->setAutoDefault(false);
  QObject::connect(browse, &QPushButton::clicked, &dialog, [&] {
    const QString picked = extension.isEmpty() ? QFileDialog::getExistingDirectory(&dialog, request.title, path->text())
                                               : QFileDialog::getSaveFileName(&dialog, request.title, path->text(),
                                                                              "*." + extensions.join(" *."), nullptr,
                                                                              QFileDialog::DontConfirmOverwrite);
    if (!picked.isEmpty()) path->setText(picked);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(new QLabel(extension.isEmpty() ? "Folder" : "File"));
  row->addWidget(path, 1);
  row->addWidget(browse);
  column->addLayout(row);

  QComboBox* formats = format_list(extensions, *path);
  formats->setParent(&dialog);
  formats->setHidden(extensions.size() < 2);
  column->addWidget(formats);
  const auto wanted_path = [&] { return completed(path->text(), extensions, formats->currentData().toString()); };

  QLabel* complaint = complaint_label();
  bool just_refused = false;
  for (const Parameter& option : schema->parameters()) {
    column->addWidget(new ParameterEditor(option, option.initial,
                                          {[&](const std::string& key, const Value& value) {
                                             options.set(key, value);
                                             show_preview();
                                             complaint->clear();
                                             just_refused = false;
                                           },
                                           [&](const std::string& message) {
                                             complaint->setText(qt(message));
                                             just_refused = true;
                                           }}));
  }
  column->addWidget(complaint);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Ok)->setText("Export");
  column->addWidget(buttons);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, [&] {
    // The key or click that ended a refused entry must not also export with the old value.
    if (std::exchange(just_refused, false) || path->text().isEmpty()) return;
    Path wanted;
    try {
      wanted = wanted_path().toStdString();
      request.check(wanted);
      std::optional<FolderLock> lock;
      if (extension.isEmpty()) lock.emplace(wanted, LockUse::Alone);
      check_can_write(lock ? wanted / kManifestName : wanted);
    } catch (const std::runtime_error& error) {
      return complaint->setText(qt(as_sentence(error.what())));
    }
    for (const Path& file : request.files(wanted)) {
      if (!may_replace(dialog, file)) return;
    }
    dialog.accept();
  });
  path->selectAll();
  path->setFocus();
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  const QString chosen = wanted_path();
  QSettings().setValue("export_folder", QFileInfo(chosen).path());
  return ExportChoice{chosen.toStdString(), options};
}

}  // namespace dynascope
