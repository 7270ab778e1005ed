// The document's changes to objects and branches, and its imports.
#include <QFileInfo>

#include "app/desktop/document.h"
#include "app/desktop/qt_text.h"
#include "sim/base/text.h"
#include "sim/scene/object_changes.h"

namespace dynascope {
namespace {

// A new object with a size is a box in the middle of the domain.
Changes starting_values(const Schema& schema, const std::string& name, const Box& domain) {
  if (!schema.has(name + ".size") || !schema.has(name + ".at") || schema.has(name + ".opening")) return {};
  const Double3 room = domain.size();
  const double side = round_to_digits(0.3 * std::min({room.x, room.y, room.z > 0 ? room.z : room.y}), 1);
  Changes values = {{"size", Double3{side, side, side}}, {"at", domain.centre()}};
  if (schema.has(name + ".shape")) values.emplace(values.begin(), "shape", "box");
  return values;
}

}  // namespace

void Document::insert_objects(const std::vector<Edit>& edits) {
  const bool restarts = std::ranges::any_of(edits, [this](const Edit& edit) {
    return controller_.restarts_with(edit.key, edit.value, edit.with).has_value();
  });
  if (restarts && !may_restart(true)) return;
  const auto add = [=, this](const Controller::Then& then) {
    for (const Edit& edit : edits)
      controller_.set(edit.key, edit.value, &edit == &edits.back() ? then : nullptr, edit.with);
  };
  std::function<void()> remove = [=, this] {
    // After a rewind they may not be there.
    for (const Edit& edit : edits) {
      if (settings()->schema().has(edit.key)) controller_.set(edit.key, kNoRole);
    }
  };
  if (restarts) remove = way_back_to_now();
  add([=, this] {
    controller_.selected = edits.back().object();
    remember("Add " + qt(controller_.selected), remove, [=] { add({}); }, false);
  });
}

void Document::add_object(const std::string& role) {
  controller_.report_errors([&] {
    Settings settings = *controller_.status().settings;
    const std::string name = free_object_name(settings, role, role);
    settings.set(name + ".role", role);
    insert_objects(
        {{0, name + ".role", role, {}, starting_values(settings.schema(), name, controller_.status().bounds)}});
  });
}

void Document::add_objects(const MeshImport& import) {
  Settings settings = *controller_.status().settings;
  std::vector<Edit> edits;
  for (const std::string& name : import.add_to(settings))
    edits.push_back({0, name + ".role", settings[name + ".role"], {}, values_of_object(settings, name)});
  insert_objects(edits);
  add_recent(qt(import.file.path));
}

void Document::duplicate_object(const std::string& name) {
  const SessionStatus& status = controller_.status();
  const std::string role = status.settings->word(name + ".role");
  Changes with = values_of_object(*status.settings, name);
  // Beside the first, so that both can be seen.
  for (const ObjectShape& shape : *status.shapes) {
    if (shape.object.name != name || !shape.at) continue;
    std::erase_if(with, [](const auto& change) { return change.first == "at"; });
    with.emplace_back("at", *shape.at + Double3{round_to_digits(shape.bounds.size().x / 2, 1), 0, 0});
  }
  insert_objects({{0, free_object_name(*status.settings, name, role) + ".role", role, {}, with}});
}

void Document::rename_object(const std::string& from, const std::string& to) {
  change_scene("Rename " + qt(from), to, [&](Scene& scene) { dynascope::rename_object(scene, from, to); });
}

void Document::toggle_hidden(const std::string& name) {
  change_view(
      "Hide or show " + qt(name),
      [&](View& view) {
        if (std::erase(view.hidden, name) == 0) view.hidden.push_back(name);
      },
      false);
}

void Document::take_offer(const Site::Offer& offer) {
  controller_.report_errors([&] {
    change_scene(qt(offer.label), offer.object, [&](Scene& scene) {
      for (const auto& [key, value] : offer.changes) scene.parameters.set(key, value);
      scene.follow_parameters();
    });
  });
}

void Document::change_scene(const QString& description, const std::string& selected,
                            const std::function<void(Scene&)>& change) {
  Scene after = controller_.scene().from_step(controller_.status().clock.step);
  change(after);
  if (!may_restart(true)) return;
  const auto open = [this](Scene scene, const Controller::Then& then) {
    scene.view.settings = controller_.view().settings;
    scene.view.settings.set("opens_at", Index{0});
    controller_.open(
        scene,
        [this, then] {
          on_opened();
          if (then) then();
        },
        {}, controller_.status().playing);
  };
  open(after, [=, this, undo = way_back_to_now()] {
    controller_.selected = selected;
    remember(description, undo, [=] { open(after, {}); }, false);
  });
}

void Document::rename_branch(const std::string& from, const std::string& to) {
  const auto rename = [this](const std::string& one, const std::string& other, const Controller::Then& then) {
    controller_.track(controller_.session().rename_branch(one, other), then);
  };
  rename(from, to,
         [=, this] { remember("Name a branch", [=] { rename(to, from, {}); }, [=] { rename(from, to, {}); }, false); });
}

void Document::open_import(Scene scene, const Path& file, bool continues, bool plays, const Controller::Then& then) {
  if (!(continues ? may_restart(true) : may_discard())) return;
  if (!continues) controller_.fit_quality(scene);
  const auto opened = [=, this] {
    add_recent(QFileInfo(qt(file)).absoluteFilePath());
    then();
    if (!continues) return begin({});
    // A new input is one more change to the open scene.
    if (!path_.isEmpty()) history_.resetClean();
    on_opened();
    on_begun();
  };
  controller_.open(scene, opened, {}, plays);
}

}  // namespace dynascope
