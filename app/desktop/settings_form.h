// A form for a whole schema, in groups that fold.
#pragma once

#include <QScrollArea>

#include "app/desktop/parameter_editor.h"

namespace dynascope {

class SettingsForm : public QScrollArea {
 public:
  explicit SettingsForm(ParameterEditor::Callbacks callbacks);

  // Makes the editors. Their reset buttons go back to these values.
  void build(const Settings& home, const std::string& left_out = "");
  // Shows values of the same schema, and hides the parameters that have no effect with them.
  void display(const Settings& settings);
  // Scrolls to an object's group. Of a scene with many objects, only that one's is there.
  void show_object(const std::string& name);

 private:
  struct Group {
    QWidget* box;
    std::vector<std::pair<const Parameter*, ParameterEditor*>> editors;
  };

  ParameterEditor::Callbacks callbacks_;
  Settings home_;
  std::string left_out_;
  std::string object_;
  std::vector<Group> groups_;
};

}  // namespace dynascope
