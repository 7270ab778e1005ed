// The widgets for one parameter, made from its declaration.
#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "sim/base/settings.h"

class QBoxLayout;
class QLabel;

namespace dynascope {

class ParameterEditor : public QWidget {
 public:
  struct Callbacks {
    std::function<void(const std::string& key, const Value& value)> on_change;
    std::function<void(const std::string& message)> on_error;
    // Null, or what a text must pass before it leaves its box. It throws InputError.
    std::function<void(const std::string& key, const Value& value)> check;
  };

  // The reset button goes back to `home`. Widgets are named "KEY", "KEY slider" and "KEY reset".
  ParameterEditor(const Parameter& parameter, Value home, Callbacks callbacks);

  // Shows a value, without reporting it as a change.
  void display(const Value& value);
  // Of one that is chosen where it is 0: the value in use. It then shows 0 as "Auto", and takes that word.
  void show_chosen(double value);
  // Only these of its choices.
  void offer(const std::vector<std::string>& choices);
  // As one that a message names.
  void mark(bool is_marked);
  // As one whose value is not in use, until it is set.
  void dim(bool is_dimmed);

 private:
  void add_number(QBoxLayout& row, int axis);
  void add_word(QBoxLayout& row);
  void add_flag(QBoxLayout& row);
  void add_text(QBoxLayout& row);
  void add_line(QBoxLayout& row);
  void add_counter(QBoxLayout& row);
  void add_table_button(QBoxLayout& row);
  void commit(const Value& value);

  Parameter parameter_;
  Callbacks callbacks_;
  Value shown_;
  std::optional<double> chosen_;
  std::optional<std::vector<std::string>> offered_;
  QLabel* label_ = nullptr;
  std::vector<std::function<void()>> refreshers_;
};

}  // namespace dynascope
