// What is drawn, and how.
#pragma once

#include "app/desktop/list_panel.h"
#include "app/desktop/transfer_editor.h"

namespace dynascope {

class LayersPanel : public ListPanel {
 public:
  LayersPanel(Controller& controller, Document& document, FrameSource frame);

  void refresh() override;

 private:
  [[nodiscard]] Layer make(const std::string& type) const override;
  void change(Layer& layer, const std::string& key, const Value& value) const override;
  [[nodiscard]] std::optional<DrawableLayer> drawn(const Layer& layer) const;

  TransferEditor* transfer_;
};

}  // namespace dynascope
