#include "app/desktop/import_dialog.h"

#include <fmt/format.h>

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QProgressBar>
#include <QPushButton>
#include <QRegularExpression>
#include <QThreadPool>
#include <QTimer>

#include "app/desktop/parameter_editor.h"
#include "app/desktop/qt_text.h"
#include "app/live/wording.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using namespace std::string_literals;

Parameter choice(const std::string& key, const std::string& label, const std::string& help,
                 std::vector<std::string> choices) {
  return {.key = key,
          .label = label,
          .initial = choices[0],
          .applies = Applies::Live,
          .help = help,
          .choices = std::move(choices)};
}

// So that a label can wrap a long name.
std::string breakable(const std::string& name) {
  static const QRegularExpression stretch(R"(([_.\-]|[^\s_.\-]{11}))");
  return qt(name).replace(stretch, "\\1\u200B").toStdString();
}

// The answers about a file hold for its other purposes too.
void keep_answers(const Settings& before, const std::vector<std::string>& keys, Settings& now) {
  for (const std::string& key : keys) {
    if (before.schema().has(key) && before.schema()[key].choices == now.schema()[key].choices &&
        before[key] != before.schema()[key].initial)
      now.set(key, before[key]);
  }
}

// The roles that take a mesh.
std::vector<std::string> mesh_roles(const Settings& settings) {
  std::vector<std::string> names;
  for (const auto& role : settings.schema().roles()) {
    if (settings.is_active({.when = role->when}) && std::ranges::count(role->parameters, "part", &Parameter::key) > 0)
      names.push_back(role->name);
  }
  return names;
}

}  // namespace

ImportDialog::ImportDialog(QWidget& parent, Controller& controller, Document& document, Path file, bool adds)
    : QDialog(&parent),
      controller_(controller),
      document_(document),
      file_(std::move(file)),
      purposes_(new QListWidget),
      help_(plain_label()),
      form_(new QScrollArea),
      preview_(new FilePreview),
      head_(new QLabel),
      facts_(new QLabel),
      complaint_(complaint_label()),
      progress_(new QProgressBar) {
  setObjectName("import");
  setWindowTitle("Import " + qt(file_.filename().string()));
  setAttribute(Qt::WA_DeleteOnClose);
  purposes_->setObjectName("purposes");
  purposes_->setAccessibleName("What it is for");
  purposes_->setSpacing(1);
  help_->setForegroundRole(QPalette::PlaceholderText);
  form_->setWidgetResizable(true);
  form_->setFrameShape(QFrame::NoFrame);
  head_->setTextFormat(Qt::PlainText);
  head_->setStyleSheet("font-family: monospace");
  head_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  facts_->setObjectName("facts");
  progress_->setRange(0, 0);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  open_ = buttons->button(QDialogButtonBox::Open);
  open_->setObjectName("import it");
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(buttons, &QDialogButtonBox::accepted, this, [this] { finish(); });
  auto* left = new QVBoxLayout;
  for (QWidget* widget : std::initializer_list<QWidget*>{new QLabel("What is it for?"), purposes_, help_})
    left->addWidget(widget);
  left->addWidget(form_, 1);
  auto* right = new QVBoxLayout;
  right->addWidget(preview_, 1);
  right->addWidget(head_);
  right->addWidget(facts_);
  auto* both = new QHBoxLayout;
  both->addLayout(left, 1);
  both->addLayout(right, 1);
  auto* bottom = new QHBoxLayout;
  bottom->addWidget(progress_);
  bottom->addWidget(buttons);
  auto* column = new QVBoxLayout(this);
  column->addLayout(both, 1);
  column->addWidget(complaint_);
  column->addLayout(bottom);
  resize(QSize(880, 560).boundedTo(parent.size()));
  list_options(adds);
  on_error_ = std::exchange(controller.on_error, [this](const std::string& message) { complain(message); });
  on_unread_input_ = std::exchange(controller.on_unread_input, {});
  connect(purposes_, &QListWidget::currentRowChanged, this, [this] { read(true); });
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, [this] { poll(); });
  timer->start(15);
  read(true);
}

void ImportDialog::list_options(bool adds) {
  const auto purposes = purposes_for(file_);
  for (const auto& [type, purpose] : purposes) options_.push_back({*purpose});
  const std::size_t first_own = options_.size();
  if (controller_.has_scene()) {
    const std::vector<std::string> roles = mesh_roles(*controller_.status().settings);
    if (!roles.empty() && purposes[0].second->holds == Purpose::Holds::Mesh)
      options_.push_back({{.label = "Add it to the open scene",
                           .help = "As further objects.",
                           .holds = Purpose::Holds::Mesh,
                           .roles = roles},
                          true});
    const auto own = std::ranges::find_if(
        purposes, [&](const auto& each) { return each.first->name == controller_.status().scene->type->name; });
    if (own != purposes.end() && controller_.replaces_input(file_)) {
      options_.push_back({{.label = "Use it as the open scene's input",
                           .help = "In place of what that has now, with its other settings.",
                           .holds = own->second->holds,
                           .keys = own->second->keys,
                           .slice_of = own->second->slice_of},
                          true});
    }
  }
  for (const Option& each : options_) purposes_->addItem(qt(each.purpose.label));
  purposes_->setCurrentRow(adds && first_own < options_.size() ? static_cast<int>(first_own) : 0);
  purposes_->setFixedHeight(purposes_->count() * (purposes_->sizeHintForRow(0) + 2) + 6);
}

bool ImportDialog::choose(const QString& words) {
  const QList<QListWidgetItem*> found = purposes_->findItems(words, Qt::MatchContains);
  if (!found.isEmpty()) purposes_->setCurrentItem(found[0]);
  return !found.isEmpty();
}

void ImportDialog::read(bool is_new_purpose) {
  const Purpose& purpose = option().purpose;
  help_->setText(qt(purpose.help));
  std::optional<Scene> scene = read_.scene;
  if (is_new_purpose) {
    scene.reset();
    if (purpose.roles.empty())
      scene = option().is_in_open_scene ? controller_.scene_for_new_input() : load_preset(purpose.preset);
    if (scene && read_.scene && read_.scene->input)
      keep_answers(read_.scene->parameters, purpose.keys, scene->parameters);
    needs_form_ = true;
    splits_pieces_ = purpose.splits_pieces;
    delete form_->takeWidget();
    // What is being read may serve this purpose too.
    has_new_purpose_ = is_reading();
    if (has_new_purpose_) return;
  }
  // It outlives the dialog if that is cancelled.
  const auto task = std::make_shared<std::packaged_task<Read()>>(
      [scene, is_new_purpose, file = file_, purpose, known = read_.contents]() mutable {
        const bool is_known = known.assembly && purpose.holds == Purpose::Holds::Mesh;
        if (scene && is_new_purpose) is_known ? scene->set_input(known.file) : scene->set_input(file);
        if (is_known) return Read{scene, known};
        return scene && scene->input ? Read{scene, read_contents(*scene->input, purpose, scene->parameters)}
                                     : Read{{}, read_contents(read_object_file(file.stem(), file), purpose, {})};
      });
  reading_ = task->get_future();
  QThreadPool::globalInstance()->start([task] { (*task)(); });
  open_->setEnabled(false);
}

void ImportDialog::poll() {
  progress_->setVisible(is_reading() || controller_.is_opening());
  if (!is_reading() || reading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  try {
    read_ = reading_.get();
  } catch (const std::exception& error) {
    read_ = {{}, {.problem = error.what()}};
  }
  if (has_new_purpose_) return read(true);
  if (std::exchange(needs_form_, false)) build_form();
  show_contents();
}

void ImportDialog::add_mesh_rows(QBoxLayout& rows, MeshImport& import) {
  const auto add = [&](const Parameter& parameter, std::string& value) {
    rows.addWidget(new ParameterEditor(parameter, value, {[this, &value](const std::string&, const Value& chosen) {
                                         value = std::get<std::string>(chosen);
                                         show_contents();
                                       }}));
  };
  std::vector<std::string> units = {"m", "cm", "mm", "um", "in", "ft"};
  if (import.own_metres) units.insert(units.begin(), "auto");
  add(choice("unit", "Unit of the file", "Check it by the size that it gives. Auto is the file's own.", units),
      import.unit);
  add(choice("up", "Which way is up", "In the file's own axes.", {"+z", "+y", "+x", "-z", "-y", "-x"}), import.up);
  if (read_.contents.pieces) {
    const Parameter splits{.key = "splits",
                           .label = fmt::format("Split into its {} pieces", read_.contents.pieces->parts.size()),
                           .initial = false,
                           .help = "Each connected piece becomes an object, with a role and a motion of its own."};
    rows.addWidget(new ParameterEditor(splits, splits_pieces_, {[this](const std::string&, const Value& chosen) {
                                         splits_pieces_ = std::get<bool>(chosen);
                                         // Once this editor has done.
                                         QTimer::singleShot(0, this, [this] {
                                           build_form();
                                           show_contents();
                                         });
                                       }}));
  }
  std::vector<std::string> roles = option().purpose.roles;
  if (import.pieces.size() > 1) roles.emplace_back(kNoRole);
  for (std::size_t i = 0; i < import.pieces.size() && roles.size() > 1; ++i) {
    MeshImport::Piece& piece = import.pieces[i];
    add(choice("part " + std::to_string(i), piece.part.empty() ? "It is a" : "■ " + breakable(piece.part),
               piece.part + "\nWhat this part is to the simulation. With none it is left out.", roles),
        piece.role);
    if (!piece.part.empty())
      rows.itemAt(rows.count() - 1)
          ->widget()
          ->findChild<QLabel*>()
          ->setStyleSheet("color: " + FilePreview::colour_of(i).darker(125).name());
  }
}

void ImportDialog::pick_columns(const std::string& text) {
  if (text.empty() || !read_.scene) {
    open_->setEnabled(false);
    return complain("choose a column for x and one for y, and a different one for each axis");
  }
  read_.scene->parameters.set("columns", text);
  dynamic_cast<ParameterEditor&>(*findChild<QWidget*>("columns")->parentWidget()).display(text);
  read(false);
}

void ImportDialog::build_form() {
  const Purpose& purpose = option().purpose;
  auto* page = new QWidget;
  auto* rows = new QVBoxLayout(page);
  rows->setContentsMargins(0, 4, 0, 0);
  const std::optional<MeshImport> before = std::exchange(import_, {});
  if (read_.contents.assembly) {
    // Further objects are all of one kind.
    const std::vector<std::string> roles = purpose.roles.empty()       ? std::vector{"input"s}
                                           : option().is_in_open_scene ? std::vector{purpose.roles[0]}
                                                                       : purpose.roles;
    const FileContents& contents = read_.contents;
    MeshImport& import = import_.emplace(
        contents.file, splits_pieces_ && contents.pieces ? *contents.pieces : *contents.assembly, roles);
    if (before && !purpose.roles.empty()) std::tie(import.unit, import.up) = std::tie(before->unit, before->up);
    if (!purpose.roles.empty()) add_mesh_rows(*rows, import);
  }
  if (read_.scene && !read_.contents.columns.empty())
    rows->addWidget(
        columns_ = new ColumnPickers(read_.contents.columns, [this](const std::string& text) { pick_columns(text); }));
  for (const std::string& key : read_.scene ? purpose.keys : std::vector<std::string>()) {
    Parameter parameter = read_.scene->parameters.schema()[key];
    if (parameter.is_text) parameter.line = Parameter::Line::One;
    auto* editor = new ParameterEditor(parameter, read_.scene->parameters[key],
                                       {[this](const std::string& changed, const Value& value) {
                                          if (read_.scene) read_.scene->parameters.set(changed, value);
                                          read(false);
                                        },
                                        [this](const std::string& error) { complain(error); }});
    if (read_.contents.choices.contains(key)) editor->offer(read_.contents.choices.at(key));
    rows->addWidget(editor);
  }
  rows->addStretch();
  form_->setWidget(page);
}

void ImportDialog::show_contents() {
  const FileContents& contents = read_.contents;
  std::vector<Derived> facts = contents.facts;
  const bool has_pieces =
      import_ && std::ranges::count(import_->pieces, kNoRole, &MeshImport::Piece::role) < std::ssize(import_->pieces);
  if (contents.assembly && import_ && has_pieces && !option().purpose.roles.empty()) {
    const Double3 size = import_->bounds().size();
    facts.push_back({"Size", fmt::format("{:.3g} × {:.3g} × {:.3g} m", size.x, size.y, size.z)});
    if (!import_->own_metres) facts.push_back({"The file names no unit", "so check that size"});
  }
  preview_->display(contents, import_);
  if (columns_) columns_->display(contents.axes);
  head_->setText(contents.head);
  facts_->setText(table_text(facts));
  const bool needs_columns = columns_ && contents.axes.empty() && !contents.problem.empty();
  complain(needs_columns ? contents.problem + ", or pick them above" : contents.problem);
  open_->setEnabled(contents.problem.empty());
  open_->setDefault(true);
}

// It stays open until the scene is, so that a refusal loses none of the answers.
void ImportDialog::finish() {
  if (is_reading() || controller_.is_opening()) return;
  const auto& [purpose, is_in_open_scene] = option();
  const auto close = [dialog = QPointer(this)] {
    if (dialog) dialog->accept();
  };
  try {
    if (read_.scene) {
      document_.open_import(*read_.scene, file_, is_in_open_scene, true, close);
    } else if (import_ && is_in_open_scene) {
      document_.add_objects(*import_);
      accept();
    } else if (import_) {
      document_.open_import(scene_for(purpose, *import_), file_, false, false, close);
    }
  } catch (const std::exception& error) {
    complain(error.what());
  }
}

void ImportDialog::complain(const std::string& message) {
  complaint_->setText(
      message.empty() ? "" : qt(as_sentence(read_.scene ? reworded(message, read_.scene->parameters).text : message)));
}

void ImportDialog::done(int result) {
  if (result == Rejected) controller_.cancel_opening();
  if (on_error_) controller_.on_error = std::exchange(on_error_, {});
  if (on_unread_input_) controller_.on_unread_input = std::exchange(on_unread_input_, {});
  QDialog::done(result);
}

}  // namespace dynascope
