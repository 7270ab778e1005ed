// A box of text that takes effect only when it is applied. The Document finds these, so that none is lost unasked.
#pragma once

#include <QPlainTextEdit>
#include <functional>

namespace dynascope {

class DraftEditor : public QPlainTextEdit {
 public:
  // Whether it holds text that is not applied.
  std::function<bool()> has_draft;
  // If the text is refused, it says why, and the draft stays.
  std::function<void()> apply;
  std::function<void()> revert;
  // Whether the draft goes when the forms are built anew.
  bool is_in_form = false;
};

}  // namespace dynascope
