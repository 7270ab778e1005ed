// A form for a whole schema, in groups that fold.
#pragma once

#include <QScrollArea>
#include <QToolButton>
#include <map>
#include <set>

#include "app/desktop/parameter_editor.h"

namespace dynascope {

class SettingsForm : public QScrollArea {
 public:
  explicit SettingsForm(ParameterEditor::Callbacks callbacks);

  // For a scene's form. The parameters for which this holds come first, and the other groups start folded. It then
  // shows the scene's own or those of one object.
  std::function<bool(const Parameter&, const Schema&)> is_main;

  // Makes the editors. Their reset buttons go back to these values.
  void build(const Settings& home, const std::string& left_out = "");
  // Shows values of the same schema, and hides the parameters that have no effect with them.
  void display(const Settings& settings);
  // These three show at the next display(). No name stands for the scene.
  void show_object(const std::string& name);
  // Those of any object that have all these words.
  void search(const QString& words) { words_ = words.trimmed(); }
  void mark(const std::vector<std::string>& keys) { marked_ = keys; }
  // Unfolds its group, and scrolls to it.
  void reveal(const std::string& key);
  // Null if there is none.
  [[nodiscard]] ParameterEditor* editor_of(const std::string& key) const;

 private:
  struct Group {
    std::string title;
    bool is_main = false;
    QWidget* box = nullptr;
    QToolButton* heading = nullptr;
    std::vector<std::pair<const Parameter*, ParameterEditor*>> editors;
  };

  [[nodiscard]] std::vector<Group> sorted_into_groups() const;
  [[nodiscard]] bool is_open(const Group& group) const;
  [[nodiscard]] bool is_wanted(const Group& group, const Parameter& parameter) const;
  void show_rows();

  ParameterEditor::Callbacks callbacks_;
  Settings home_;
  Settings shown_;
  std::string left_out_;
  std::string object_;
  QString words_;
  std::vector<std::string> marked_;
  std::set<std::string> toggled_;  // the titles of the groups that the user has folded or unfolded
  std::vector<Group> groups_;
};

}  // namespace dynascope
