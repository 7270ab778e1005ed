#include "app/desktop/parameter_editor.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>
#include <QWheelEvent>

#include "app/desktop/draft_editor.h"
#include "app/desktop/qt_text.h"
#include "app/desktop/table_dialog.h"
#include "app/desktop/theme.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr int kWhole = -1;  // in place of a vector's axis

// Scrolling a form must not change the value that happens to pass under the pointer.
template <class Widget>
class IgnoresWheel : public Widget {
 public:
  using Widget::Widget;

 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }
};

}  // namespace

ParameterEditor::ParameterEditor(const Parameter& parameter, Value home, Callbacks callbacks)
    : parameter_(parameter), callbacks_(std::move(callbacks)), shown_(home) {
  setToolTip(tooltip_text(parameter.tooltip()));
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(4);
  if (parameter.is_counter) {
    add_counter(*row);
    return;
  }
  QLabel* label = label_ = plain_label(qt(parameter.label + (parameter.unit.empty() ? "" : " (" + parameter.unit + ")"))
                                           .replace("/", "/\u2060"));  // no break within a unit
  label->setFixedWidth(fontMetrics().averageCharWidth() * 15);
  row->addWidget(label);
  const bool is_vector = std::holds_alternative<Double3>(parameter.initial);
  if (parameter.line != Parameter::Line::Many || (is_vector && parameter.varies_in_time)) {
    add_line(*row);
  } else if (parameter.is_text) {
    label->hide();
    add_text(*row);
  } else if (is_vector) {
    auto* column = new QVBoxLayout;
    row->addLayout(column, 1);
    for (int axis = 0; axis < 3; ++axis) {
      auto* line = new QHBoxLayout;
      column->addLayout(line);
      line->addWidget(new QLabel(QChar("xyz"[axis])));
      add_number(*line, axis);
    }
  } else if (std::holds_alternative<std::string>(parameter.initial)) {
    add_word(*row);
  } else if (std::holds_alternative<bool>(home)) {
    add_flag(*row);
  } else {
    add_number(*row, kWhole);
  }

  if (parameter.varies_in_time) add_table_button(*row);
  auto* reset = new QToolButton;
  reset->setObjectName(qt(parameter.key + " reset"));
  reset->setText("↺");
  reset->setAutoRaise(true);
  reset->setToolTip(tooltip_text("Reset to " + to_toml(home)));
  connect(reset, &QToolButton::clicked, this, [this, home] { commit(home); });
  refreshers_.emplace_back([this, reset, home = std::move(home)] { reset->setEnabled(shown_ != home); });
  row->addWidget(reset);
  for (const auto& refresh : refreshers_) refresh();
  for (QWidget* child : findChildren<QWidget*>()) child->setAccessibleName(label->text());
}

void ParameterEditor::display(const Value& value) {
  if (std::exchange(shown_, value) == value) return;
  for (const auto& refresh : refreshers_) refresh();
}

void ParameterEditor::show_chosen(double value) {
  const auto* text = findChild<QLineEdit*>();
  if (text == nullptr || text->hasFocus() || std::exchange(chosen_, value) == value) return;
  for (const auto& refresh : refreshers_) refresh();
}

void ParameterEditor::offer(const std::vector<std::string>& choices) {
  if (std::exchange(offered_, choices) == choices) return;
  for (const auto& refresh : refreshers_) refresh();
}

void ParameterEditor::mark(bool is_marked) {
  if (label_ == nullptr || property("is marked").toBool() == is_marked) return;
  setProperty("is marked", is_marked);
  label_->setStyleSheet(is_marked ? "color: palette(bright-text); font-weight: bold" : "");
}

void ParameterEditor::dim(bool is_dimmed) {
  if (property("is dimmed").toBool() == is_dimmed) return;
  setProperty("is dimmed", is_dimmed);
  setStyleSheet(is_dimmed ? "QLabel, QLineEdit { color: #7d8698 }" : "");
}

void ParameterEditor::add_table_button(QBoxLayout& row) {
  auto* button = new QToolButton;
  button->setObjectName(qt(parameter_.key + " table"));
  button->setIcon(icon("table"));
  button->setAutoRaise(true);
  button->setToolTip("Let it vary with time, by a table");
  // Not modal, and a child of this editor: the form may be rebuilt while it is open.
  connect(button, &QToolButton::clicked, this,
          [this] { table_dialog(*this, parameter_, shown_, [this](const Value& value) { commit(value); })->open(); });
  row.addWidget(button);
}

void ParameterEditor::commit(const Value& value) {
  if (value == shown_ && !property("is dimmed").toBool()) return;
  display(value);
  callbacks_.on_change(parameter_.key, value);
}

void ParameterEditor::add_number(QBoxLayout& row, int axis) {
  const std::string name = parameter_.key + (axis == kWhole ? "" : std::string(" ") + "xyz"[axis]);
  const auto formula = [this] { return std::get_if<std::string>(&shown_); };
  const auto number = [=, this] {
    return formula() != nullptr ? 0 : axis == kWhole ? as_number(shown_) : std::get<Double3>(shown_)[axis];
  };
  const auto commit_number = [this, axis](double wanted) {
    Value value = axis == kWhole ? Value(wanted) : shown_;
    if (axis != kWhole) std::get<Double3>(value)[axis] = wanted;
    commit(parameter_.checked(value));
  };
  auto* text = new QLineEdit;
  text->setObjectName(qt(name));
  const auto show_text = [text](double shown) {
    text->setText(qt(format_number(shown, 5)));
    text->setCursorPosition(0);
  };
  const auto show_value = [=, this] {
    formula() != nullptr ? text->setText(qt(*formula())) : show_text(number());
    text->setCursorPosition(0);
    const bool is_auto = chosen_ && number() == 0;
    if (is_auto) text->setText("Auto (" + qt(format_number(*chosen_, 3)) + ")");
    if (parameter_.has_slider())
      text->setFixedWidth(fontMetrics().horizontalAdvance(is_auto ? text->text() : "0.000355") + 10);
  };
  refreshers_.emplace_back(show_value);
  // With the focus gone, Space and the other shortcuts work again.
  connect(text, &QLineEdit::returnPressed, text, &QLineEdit::clearFocus);
  connect(text, &QLineEdit::editingFinished, this, [=, this] {
    if (!text->isModified()) return;
    try {
      std::string typed = text->text().contains('(') ? text->text().toStdString() : with_decimal_point(text->text());
      if (chosen_ && (typed.empty() || lower_case(typed).starts_with("auto"))) typed = "0";
      Parameter scalar = parameter_;
      if (axis != kWhole) scalar.initial = 0.0;
      const Value value = scalar.parsed(typed);
      axis == kWhole ? commit(value) : commit_number(as_number(value));
    } catch (const InputError& error) {
      callbacks_.on_error(error.what());
    }
    show_value();
  });

  if (parameter_.has_slider()) {
    const bool few = std::holds_alternative<Index>(shown_) && parameter_.scale == Scale::Linear;
    const int notches = few ? static_cast<int>(parameter_.high - parameter_.low) : 200;
    auto* slider = new IgnoresWheel<QSlider>(Qt::Horizontal);
    slider->setObjectName(qt(name + " slider"));
    slider->setRange(0, notches);
    slider->setPageStep(std::max(notches / 20, 1));
    slider->setMinimumWidth(30);
    slider->setTracking(parameter_.applies == Applies::Live);
    const auto number_at = [this, notches](int notch) {
      return parameter_.slider_number(static_cast<double>(notch) / notches);
    };
    connect(slider, &QSlider::sliderMoved, this, [=](int notch) { show_text(number_at(notch)); });
    connect(slider, &QSlider::valueChanged, this, [=](int notch) { commit_number(number_at(notch)); });
    refreshers_.emplace_back([=, this] {
      const QSignalBlocker quiet(slider);
      if (!slider->isSliderDown()) slider->setValue(qRound(parameter_.slider_position(number()) * notches));
    });
    row.addWidget(slider, 1);
  }
  row.addWidget(text);
}

void ParameterEditor::add_word(QBoxLayout& row) {
  const auto word = [this] { return qt(std::get<std::string>(shown_)); };
  if (parameter_.choices.empty()) {
    auto* button = new QPushButton;
    button->setObjectName(qt(parameter_.key));
    connect(button, &QPushButton::clicked, this, [=, this] {
      // Not modal, and a child of this editor: the form may be rebuilt while it is open.
      auto* dialog = new QColorDialog(QColor(word()), this);
      dialog->setAttribute(Qt::WA_DeleteOnClose);
      connect(dialog, &QColorDialog::colorSelected, this,
              [this](const QColor& colour) { commit(colour.name().toStdString()); });
      dialog->open();
    });
    refreshers_.emplace_back([=] {
      QPixmap swatch(16, 16);
      swatch.fill(QColor(word()));
      button->setIcon(swatch);
      button->setText(word());
    });
    row.addWidget(button, 1);
    return;
  }
  auto* choices = new IgnoresWheel<QComboBox>;
  choices->setObjectName(qt(parameter_.key));
  choices->setFocusPolicy(Qt::StrongFocus);
  choices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  connect(choices, &QComboBox::textActivated, this, [this](const QString& choice) { commit(choice.toStdString()); });
  refreshers_.emplace_back([=, this] {
    QStringList names;
    for (const std::string& choice : parameter_.choices) {
      if (!offered_ || std::ranges::count(*offered_, choice) > 0 || qt(choice) == word()) names << qt(choice);
    }
    if (names != choices->property("names").toStringList()) {
      choices->setProperty("names", names);
      choices->clear();
      choices->addItems(names);
    }
    choices->setCurrentText(word());
  });
  row.addWidget(choices, 1);
}

void ParameterEditor::add_flag(QBoxLayout& row) {
  auto* box = new QCheckBox;
  box->setObjectName(qt(parameter_.key));
  connect(box, &QCheckBox::clicked, this, [this](bool ticked) { commit(ticked); });
  refreshers_.emplace_back([this, box] { box->setChecked(std::get<bool>(shown_)); });
  row.addWidget(box, 1);
}

void ParameterEditor::add_text(QBoxLayout& row) {
  auto* text = new DraftEditor;
  text->setObjectName(qt(parameter_.key));
  text->setPlaceholderText(qt(parameter_.help));
  text->setFixedHeight(6 * fontMetrics().lineSpacing());
  text->setTabChangesFocus(true);
  auto* apply = new QPushButton("Apply the " + qt(lower_case(parameter_.label)));
  apply->setObjectName(qt(parameter_.key + " apply"));
  const auto is_edited = [this, text] { return text->toPlainText() != qt(std::get<std::string>(shown_)); };
  connect(text, &QPlainTextEdit::textChanged, this, [=] { apply->setEnabled(is_edited()); });
  // What is refused stays in the box, to be mended.
  text->apply = [=, this] {
    try {
      const Value typed = parameter_.checked(text->toPlainText().toStdString());
      if (callbacks_.check) callbacks_.check(parameter_.key, typed);
      commit(typed);
    } catch (const InputError& error) {
      callbacks_.on_error(error.what());
    }
  };
  text->revert = [=, this] {
    text->setPlainText(qt(std::get<std::string>(shown_)));
    apply->setEnabled(false);
  };
  text->has_draft = is_edited;
  text->is_in_form = true;
  connect(apply, &QPushButton::clicked, this, text->apply);
  refreshers_.push_back(text->revert);
  auto* column = new QVBoxLayout;
  column->addWidget(text);
  column->addWidget(apply);
  row.addLayout(column, 1);
}

void ParameterEditor::add_line(QBoxLayout& row) {
  auto* text = new QLineEdit;
  text->setObjectName(qt(parameter_.key));
  text->setMaxLength(std::numeric_limits<int>::max());
  const auto show_value = [this, text] {
    const auto* line = std::get_if<std::string>(&shown_);
    text->setText(qt(line != nullptr ? *line : to_toml(shown_)));
  };
  refreshers_.emplace_back(show_value);
  connect(text, &QLineEdit::returnPressed, text, &QLineEdit::clearFocus);
  connect(text, &QLineEdit::editingFinished, this, [=, this] {
    if (!text->isModified()) return;
    try {
      commit(parameter_.parsed(text->text().toStdString()));
    } catch (const InputError& error) {
      callbacks_.on_error(error.what());
    }
    show_value();
  });
  row.addWidget(text, 1);
  if (parameter_.line != Parameter::Line::Path) return;
  auto* browse = new QToolButton;
  browse->setText("…");
  connect(browse, &QToolButton::clicked, this, [=, this] {
    // Not modal, and a child of this editor: the form may be rebuilt while it is open.
    auto* dialog = new QFileDialog(this, qt(parameter_.key), text->text());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) { commit(file.toStdString()); });
    dialog->open();
  });
  row.addWidget(browse);
}

void ParameterEditor::add_counter(QBoxLayout& row) {
  auto* button = new QPushButton(qt(parameter_.label));
  button->setObjectName(qt(parameter_.key));
  button->setFocusPolicy(Qt::TabFocus);
  connect(button, &QPushButton::clicked, this, [this] { commit(parameter_.counted_up(shown_)); });
  refreshers_.emplace_back([this, button] { button->setText(qt(parameter_.button_text(shown_))); });
  refreshers_.back()();
  row.addWidget(button, 1);
}

}  // namespace dynascope
