// The branches side by side: their names, how they differ, and their metrics.
#pragma once

#include <QDialog>
#include <QTableWidget>

#include "app/desktop/document.h"

namespace dynascope {

class BranchesDialog : public QDialog {
 public:
  // It deletes itself when it closes.
  BranchesDialog(QWidget& parent, Controller& controller, Document& document);

 private:
  void refresh();
  void add_row(const QString& heading, const QStringList& cells, bool is_bold = false);
  void add_differences(const std::vector<Branch>& branches);

  Controller& controller_;
  QTableWidget* table_;
  std::vector<BranchResults> shown_;
  int rows_ = 0;
};

}  // namespace dynascope
