#include "app/desktop/start_page.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QPushButton>
#include <QShortcut>

#include "app/desktop/document.h"
#include "app/desktop/qt_text.h"
#include "app/desktop/theme.h"
#include "kernels/core/embedded.h"
#include "sim/scene/registry.h"

namespace dynascope {

std::span<const EmbeddedFile> thumbnail_files() noexcept;

namespace {

constexpr int kSource = Qt::UserRole;
constexpr int kSubject = Qt::UserRole + 1;
constexpr int kWords = Qt::UserRole + 2;

QLabel* heading(const QString& text) {
  auto* label = new QLabel(text);
  label->setStyleSheet("font-weight: bold; color: palette(link)");
  return label;
}

void open_on_click(QListWidget* list, const std::function<void(const QString&)>& open) {
  const auto pick = [open](const QListWidgetItem* item) {
    if (item != nullptr && !item->isHidden()) open(item->data(kSource).toString());
  };
  list->viewport()->setCursor(Qt::PointingHandCursor);
  QObject::connect(list, &QListWidget::itemClicked, list, pick);
  new QShortcut(Qt::Key_Return, list, list, [list, pick] { pick(list->currentItem()); }, Qt::WidgetShortcut);
}

}  // namespace

QPixmap thumbnail(const std::string& preset) {
  const std::string_view png = find_embedded(thumbnail_files(), preset + ".png");
  QPixmap picture;
  picture.loadFromData(reinterpret_cast<const uchar*>(png.data()), png.size());
  return picture;
}

StartPage::StartPage(const Callbacks& callbacks)
    : search_(new QLineEdit),
      subjects_(new QListWidget),
      recent_(new QListWidget),
      presets_(new QListWidget),
      recent_heading_(heading("Recent")),
      nothing_(plain_label("No preset has all of those words.")) {
  setObjectName("start page");
  auto* title = new QLabel("Dynascope");
  title->setStyleSheet("font-size: 20pt");
  auto* own = new QPushButton(icon("open"), "Start from &my file…");
  own->setObjectName("own file");
  own->setMinimumHeight(2 * fontMetrics().height() + 6);
  connect(own, &QPushButton::clicked, this, callbacks.on_own_file);
  QLabel* hint = plain_label("A CAD part, a survey, a scan or a saved scene. You can also drop it here.");
  hint->setForegroundRole(QPalette::PlaceholderText);
  auto* leave = new QPushButton("Go to the open scene");
  leave->setObjectName("leave start page");
  connect(leave, &QPushButton::clicked, this, callbacks.on_leave);
  subjects_->setObjectName("subjects");
  subjects_->setAccessibleName("Subjects");
  subjects_->setSpacing(2);
  subjects_->addItem("All subjects");
  for (const SimulationType& type : simulation_types()) {
    if (!type.guide.subject.empty()) subjects_->addItem(qt(type.guide.subject));
  }
  subjects_->setCurrentRow(0);
  subjects_->setFixedHeight(subjects_->count() * (subjects_->sizeHintForRow(0) + 4) + 6);
  recent_->setObjectName("recent scenes");
  recent_->setAccessibleName("Recent");
  recent_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  recent_->setTextElideMode(Qt::ElideMiddle);
  search_->setObjectName("preset search");
  search_->setPlaceholderText("Search the presets");
  search_->setClearButtonEnabled(true);
  search_->addAction(icon("search"), QLineEdit::LeadingPosition);
  add_presets();
  for (QListWidget* list : {recent_, presets_}) open_on_click(list, callbacks.on_open);
  connect(search_, &QLineEdit::textChanged, this, [this] { filter(); });
  connect(search_, &QLineEdit::returnPressed, this, [this, open = callbacks.on_open] {
    if (!search_->text().isEmpty() && nothing_->isHidden()) open(presets_->currentItem()->data(kSource).toString());
  });
  connect(subjects_, &QListWidget::currentRowChanged, this, [this] { filter(); });

  auto* side = new QWidget;
  side->setFixedWidth(fontMetrics().horizontalAdvance("Triangulations and hulls") + 50);
  auto* left = new QVBoxLayout(side);
  left->setContentsMargins(0, 0, 6, 0);
  for (QWidget* widget :
       std::initializer_list<QWidget*>{title, own, hint, heading("Or from a preset"), subjects_, recent_heading_})
    left->addWidget(widget);
  left->addWidget(recent_, 100);
  left->addStretch(1);
  left->addWidget(leave);
  auto* right = new QVBoxLayout;
  right->addWidget(search_);
  right->addWidget(nothing_);
  right->addWidget(presets_, 1);
  auto* row = new QHBoxLayout(this);
  row->addWidget(side);
  row->addLayout(right, 1);
  setFocusProxy(search_);
  filter();
}

void StartPage::add_presets() {
  presets_->setObjectName("gallery");
  presets_->setAccessibleName("Presets");
  presets_->setViewMode(QListView::IconMode);
  presets_->setMovement(QListView::Static);
  presets_->setResizeMode(QListView::Adjust);
  presets_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  presets_->setSelectionMode(QAbstractItemView::NoSelection);
  presets_->setWordWrap(true);
  presets_->setIconSize({176, 99});
  presets_->setGridSize({184, 108 + 2 * fontMetrics().height()});
  for (const std::string& name : preset_names()) {
    const Scene scene = load_preset(name);
    const std::string& subject = find_simulation(scene.type->name).guide.subject;
    auto* item = new QListWidgetItem(thumbnail(name), qt(scene.title), presets_);
    item->setToolTip(tooltip_text(scene.description + "\n" + name));
    item->setData(kSource, qt(name));
    item->setData(kSubject, qt(subject));
    item->setData(kWords, QStringList{qt(name), qt(subject), qt(scene.title), qt(scene.description)}.join(' '));
    item->setSizeHint(presets_->gridSize() - QSize(2, 2));
  }
}

void StartPage::filter() {
  bool has_any = false;
  for (int i = presets_->count(); i-- > 0;) {
    QListWidgetItem* item = presets_->item(i);
    const bool is_of_subject = subjects_->currentRow() <= 0 || item->data(kSubject) == subjects_->currentItem()->text();
    item->setHidden(!is_of_subject || !has_words(item->data(kWords).toString(), search_->text()));
    if (!item->isHidden()) presets_->setCurrentItem(item);
    has_any |= !item->isHidden();
  }
  nothing_->setHidden(has_any);
}

void StartPage::showEvent(QShowEvent* /*event*/) {
  recent_->clear();
  for (const QString& path : Document::recent_files()) {
    if (!QFileInfo::exists(path)) continue;
    auto* item = new QListWidgetItem(QFileInfo(path).fileName(), recent_);
    item->setToolTip(tooltip_text(path.toStdString()));
    item->setData(kSource, path);
  }
  for (QWidget* widget : std::initializer_list<QWidget*>{recent_, recent_heading_})
    widget->setVisible(recent_->count() > 0);
}

}  // namespace dynascope
