#include "app/desktop/equations_panel.h"

#include <QBoxLayout>
#include <QFontDatabase>
#include <QKeyEvent>
#include <QScrollBar>

#include "app/desktop/qt_text.h"
#include "sim/base/text.h"
#include "sim/base/text_error.h"

namespace dynascope {
namespace {

constexpr const char* kHint = "Enter applies.";
constexpr const char* kLanguage =
    "Shift+Enter starts a line.\n\n"
    "du/dt = D*lap(u) + u*(1 - u)   a rate, for up to 8 species\n"
    "u(0) = noise()   an initial state\n"
    "D = 1 in [0, 5]   a parameter, with a slider\n"
    "w = u^2   a name for a formula\n"
    "exact(u) = ...   a solution to compare with\n\n"
    "Formulas have + - * / ^ < > && || and x y z t dt h Lx Ly Lz pi; lap bilap dx dy dz div_grad; noise normal; "
    "exp log sqrt sin cos tanh abs min max if step clamp hypot and more.";

}  // namespace

EquationsPanel::EquationsPanel(Controller& controller, Document& document)
    : Panel(controller, document),
      editor_(new DraftEditor),
      message_(plain_label()),
      apply_(new QPushButton("Apply")),
      revert_(new QPushButton("Revert")) {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setFamilies({"DejaVu Sans Mono", font.family()});
  editor_->setFont(font);
  editor_->setObjectName("equations");
  editor_->setAccessibleName("Equations");
  editor_->setFrameShape(QFrame::NoFrame);
  editor_->setTabChangesFocus(true);
  editor_->setMinimumWidth(30 * editor_->fontMetrics().averageCharWidth());
  editor_->installEventFilter(this);
  editor_->has_draft = [this] {
    refresh();
    return editor_->toPlainText() != running_;
  };
  editor_->apply = [this] { apply(); };
  editor_->revert = [this] { revert(); };
  message_->setObjectName("equations message");
  message_->setToolTip(tooltip_text(kLanguage));
  connect(apply_, &QPushButton::clicked, this, [this] { apply(); });
  connect(revert_, &QPushButton::clicked, this, [this] { revert(); });
  connect(editor_, &QPlainTextEdit::textChanged, this, [this] { editor_->setExtraSelections({}); });
  auto* help = new QPushButton("Help");
  help->setToolTip(tooltip_text(kLanguage));
  connect(help, &QPushButton::clicked, this, [this] { say(message_->text() == kLanguage ? kHint : kLanguage, false); });

  auto* row = new QHBoxLayout;
  row->addWidget(message_, 1);
  for (QPushButton* button : {apply_, revert_, help}) {
    button->setFixedWidth(fontMetrics().horizontalAdvance(button->text()) + 20);
    row->addWidget(button, 0, Qt::AlignBottom);
  }
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(4, 0, 4, 2);
  column->setSpacing(2);
  column->addWidget(editor_, 1);
  column->addLayout(row);
}

void EquationsPanel::say(const QString& message, bool is_error) {
  message_->setText(message);
  message_->setForegroundRole(is_error ? QPalette::LinkVisited : QPalette::PlaceholderText);
}

void EquationsPanel::revert() {
  const int scrolled = editor_->verticalScrollBar()->value();
  if (editor_->toPlainText() != running_) editor_->setPlainText(running_);
  editor_->verticalScrollBar()->setValue(scrolled);
  say(kHint, false);
}

void EquationsPanel::rebuild() {
  refresh();
  if (editor_->toPlainText() == running_) say(kHint, false);
}

void EquationsPanel::refresh() {
  if (!controller_.has_scene()) return;
  const Settings& settings = *controller_.status().settings;
  if (settings.schema().declarations() == nullptr) return;
  const QString now = qt(settings.word(settings.schema().declarations()->key));
  const bool was_clean = editor_->toPlainText() == running_;
  if (std::exchange(running_, now) != now && was_clean) revert();
  for (QPushButton* button : {apply_, revert_}) button->setEnabled(editor_->toPlainText() != running_);
}

void EquationsPanel::mark_fault(const std::string& text, std::size_t byte) {
  QTextCursor cursor = editor_->textCursor();
  cursor.setPosition(static_cast<int>(qt(text.substr(0, byte)).size()));
  editor_->setTextCursor(cursor);
  cursor.movePosition(cursor.atBlockEnd() ? QTextCursor::Left : QTextCursor::Right, QTextCursor::KeepAnchor);
  QTextCharFormat format;
  format.setBackground(QColor(0xc0, 0x39, 0x39));
  editor_->setExtraSelections({{cursor, format}});
  editor_->setFocus();
}

void EquationsPanel::apply() {
  const Declarations* declarations = controller_.status().settings->schema().declarations();
  if (declarations == nullptr) return;
  const std::string text = editor_->toPlainText().toStdString();
  try {
    declarations->schema_for(text);
  } catch (const InputError& error) {
    const auto* placed = dynamic_cast<const TextError*>(&error);
    if (placed != nullptr) mark_fault(text, placed->at);
    return say(qt(as_sentence(error.what()) + " The last equations are still running."), true);
  }
  say(kHint, false);
  if (qt(text) != running_) document_.set_parameter(declarations->key, text);
}

bool EquationsPanel::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::KeyPress) return Panel::eventFilter(watched, event);
  const auto* press = static_cast<QKeyEvent*>(event);
  if (press->key() == Qt::Key_Escape) editor_->clearFocus();
  if (press->key() != Qt::Key_Return && press->key() != Qt::Key_Enter) return false;
  if (press->modifiers().testFlag(Qt::ShiftModifier)) {
    editor_->insertPlainText("\n");
  } else {
    apply();
  }
  return true;
}

}  // namespace dynascope
