#include "app/desktop/reading_dialog.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>

#include "app/desktop/draft_editor.h"
#include "app/desktop/parameter_editor.h"
#include "app/desktop/qt_text.h"
#include "sim/base/text.h"

namespace dynascope {

ReadingDialog::ReadingDialog(QWidget& parent, Scene scene, const std::string& refusal,
                             const std::function<void(const Scene&)>& retry)
    : QDialog(&parent), scene_(std::move(scene)) {
  setObjectName("reading");
  setWindowTitle("How to read the file");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(520);
  auto* column = new QVBoxLayout(this);
  QLabel* message = plain_label();
  message->setText(qt(as_sentence(refusal)));
  column->addWidget(message);
  const ParameterEditor::Callbacks callbacks{
      [this](const std::string& key, const Value& value) { scene_.parameters.set(key, value); },
      [message](const std::string& error) { message->setText(qt(as_sentence(error))); }};
  for (const std::string& key : scene_.type->input.reading_keys) {
    const Parameter& parameter = scene_.parameters.schema()[key];
    if (parameter.is_text) column->addWidget(new QLabel(qt(parameter.label)));
    column->addWidget(new ParameterEditor(parameter, scene_.parameters[key], callbacks));
  }
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  column->addWidget(buttons);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  // Open applies the texts, which are short.
  for (QPlainTextEdit* text : findChildren<QPlainTextEdit*>()) {
    text->setFixedHeight(3 * fontMetrics().lineSpacing());
    findChild<QPushButton*>(text->objectName() + " apply")->hide();
  }
  connect(buttons, &QDialogButtonBox::accepted, this, [this, retry] {
    for (QPlainTextEdit* text : findChildren<QPlainTextEdit*>()) {
      const auto& draft = dynamic_cast<const DraftEditor&>(*text);
      if (draft.has_draft()) draft.apply();
      if (draft.has_draft()) return;
    }
    accept();
    retry(scene_);
  });
}

}  // namespace dynascope
