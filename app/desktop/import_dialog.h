// Asks what a file is for and how to read it, and shows it meanwhile. It reads on another thread.
#pragma once

#include <QDialog>
#include <QLabel>
#include <QListWidget>
#include <QPointer>
#include <QScrollArea>
#include <future>

#include "app/desktop/column_pickers.h"
#include "app/desktop/document.h"
#include "app/desktop/file_preview.h"

class QBoxLayout;
class QProgressBar;
class QPushButton;

namespace dynascope {

class ImportDialog : public QDialog {
 public:
  // With `adds`, it suggests that the file goes into the open scene. It deletes itself when it closes.
  ImportDialog(QWidget& parent, Controller& controller, Document& document, Path file, bool adds);

  [[nodiscard]] bool is_reading() const { return reading_.valid(); }
  // The first purpose that has these words. Returns whether there is one.
  bool choose(const QString& words);
  void done(int result) override;

 private:
  struct Option {
    Purpose purpose;
    bool is_in_open_scene = false;
  };
  struct Read {
    std::optional<Scene> scene;  // of which it is the input
    FileContents contents;
  };

  void list_options(bool adds);
  [[nodiscard]] const Option& option() const { return options_[purposes_->currentRow()]; }
  void read(bool is_new_purpose);
  void poll();
  void build_form();
  void add_mesh_rows(QBoxLayout& rows, MeshImport& import);
  void pick_columns(const std::string& text);
  void show_contents();
  void finish();
  void complain(const std::string& message);

  Controller& controller_;
  Document& document_;
  // The controller's, which it stands in for while it is open.
  decltype(Controller::on_error) on_error_;
  decltype(Controller::on_unread_input) on_unread_input_;
  Path file_;
  std::vector<Option> options_;
  QListWidget* purposes_;
  QLabel* help_;
  QScrollArea* form_;
  QPointer<ColumnPickers> columns_;  // in the form, if it has them
  FilePreview* preview_;
  QLabel* head_;
  QLabel* facts_;
  QLabel* complaint_;
  QProgressBar* progress_;
  QPushButton* open_ = nullptr;
  std::future<Read> reading_;
  bool has_new_purpose_ = false;  // than that of the reading
  bool needs_form_ = true;
  bool splits_pieces_ = false;
  Read read_;
  std::optional<MeshImport> import_;
};

}  // namespace dynascope
