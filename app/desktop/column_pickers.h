// Which of a table's columns hold x, y and z.
#pragma once

#include <array>

#include "app/desktop/parameter_editor.h"

namespace dynascope {

class ColumnPickers : public QWidget {
 public:
  // `on_pick` gets the parameter `columns`, or nothing while the picks name no x and y or repeat a column.
  ColumnPickers(std::vector<std::string> names, std::function<void(const std::string&)> on_pick);

  // Those in use, without reporting them.
  void display(const std::vector<std::size_t>& axes);

 private:
  void pick(std::size_t axis, const std::string& choice);

  std::vector<std::string> names_;
  std::function<void(const std::string&)> on_pick_;
  std::vector<std::string> choices_ = {"none"};
  std::array<std::size_t, 3> picked_{};  // among the choices
  std::array<ParameterEditor*, 3> editors_{};
};

}  // namespace dynascope
