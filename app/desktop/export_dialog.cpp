#include "app/desktop/export_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QSettings>

#include "app/desktop/document.h"
#include "app/desktop/parameter_editor.h"
#include "app/desktop/qt_text.h"
#include "sim/base/folder_lock.h"
#include "sim/base/text.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

QString completed(QString path, const QStringList& extensions) {
  if (path.startsWith("~/")) path.replace(0, 1, QDir::homePath());
  if (!extensions[0].isEmpty() && !extensions.contains(QFileInfo(path).suffix().toLower())) path += "." + extensions[0];
  return QFileInfo(path).absoluteFilePath();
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

  QLabel* complaint = plain_label();
  complaint->setObjectName("complaint");
  complaint->setStyleSheet("color: #f0c060");
  bool just_refused = false;
  for (const Parameter& option : schema->parameters()) {
    column->addWidget(new ParameterEditor(option, option.initial,
                                          {[&](const std::string& key, const Value& value) {
                                             options.set(key, value);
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
    const Path wanted = completed(path->text(), extensions).toStdString();
    try {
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
  const QString chosen = completed(path->text(), extensions);
  QSettings().setValue("export_folder", QFileInfo(chosen).path());
  return ExportChoice{chosen.toStdString(), options};
}

}  // namespace dynascope
