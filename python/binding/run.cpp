// Runs.
#include <unistd.h>

#include <mutex>

#include "app/overlay/film.h"
#include "python/binding/binding.h"
#include "sim/base/text.h"
#include "sim/results/shape_export.h"
#include "sim/script/scripted_run.h"

namespace dynascope::python {
namespace {

// Any number of Python's threads may share it. Each call has it alone, but for the pauses of a long one.
class SharedRun {
 public:
  explicit SharedRun(std::unique_ptr<ScriptedRun> run) : run_(std::move(run)) {}

  // `work` runs without the GIL.
  template <class Work>
  auto with(const Work& work) {
    const WithoutGil released;
    const std::lock_guard lock(mutex_);
    return work(*run_);
  }

  // Returns whether it took long enough to pause.
  bool advance(std::optional<Index> steps, const std::optional<std::string>& until, bool finished,
               const py::object& on_progress) {
    bool has_paused = false;
    WithoutGil released;
    std::unique_lock lock(mutex_);
    const ScriptedRun::Pause pause = [&](double share) {
      has_paused = true;
      const Clock clock = run_->run().clock();
      lock.unlock();
      released.pause([&] { on_progress(share, clock.step, clock.time()); });
      lock.lock();
    };
    const Moment goal = moment_of(*run_->run().scene().type, steps, until, finished);
    steps ? run_->advance(*steps, pause) : run_->advance_to(goal, pause);
    return has_paused;
  }

 private:
  std::unique_ptr<ScriptedRun> run_;
  std::mutex mutex_;
};

template <class Source>
std::unique_ptr<SharedRun> start(const Source& source, const std::string& backend, int threads, Index every) {
  const WithoutGil released;
  return std::make_unique<SharedRun>(
      std::make_unique<ScriptedRun>(source, ScriptOptions{backend_named(backend), threads, every}));
}

// Types live for ever.
const SimulationType& type_of(SharedRun& shared) {
  return *shared.with([](const ScriptedRun& run) { return run.run().scene().type; });
}

py::dict metrics_of(SharedRun& shared) {
  const auto [type, values] =
      shared.with([](const ScriptedRun& run) { return std::pair(run.run().scene().type, run.run().metrics()); });
  py::dict metrics;
  for (std::size_t i = 0; i < values.size(); ++i) metrics[type->metrics[i].name.c_str()] = values[i];
  return metrics;
}

py::list describe_all(const std::vector<Quantity>& quantities) {
  py::list rows;
  for (const Quantity& quantity : quantities) rows.append(describe(quantity));
  return rows;
}

// The columns that follow the step and the time, and the rows.
py::tuple series_of(SharedRun& shared) {
  const auto [type, series] =
      shared.with([](ScriptedRun& run) { return std::pair(run.run().scene().type, run.series()); });
  std::vector<std::vector<double>> rows;
  for (const auto& [step, time, metrics] : series) {
    std::vector<double>& row = rows.emplace_back(std::vector{static_cast<double>(step), time});
    row.insert(row.end(), metrics.begin(), metrics.end());
    row.resize(2 + type->metrics.size(), kUndefined);
  }
  return py::make_tuple(describe_all(type->metrics), rows);
}

py::dict probes_of(SharedRun& shared) {
  const ProbeRecords records = shared.with([](const ScriptedRun& run) {
    run.sampler().refresh(run.run());
    return run.sampler().records();
  });
  py::dict probes;
  for (const ProbeRecord& record : records) {
    std::vector<std::vector<double>> rows;
    rows.reserve(record.samples.size());
    for (std::size_t i = 0; i < record.samples.size(); ++i)
      rows.emplace_back(record.samples.row(i).begin(), record.samples.row(i).end());
    probes[to_str(record.probe.name)] =
        py::make_tuple(describe_all(record.columns), rows, describe_all({record.across, record.up}), record.curve);
  }
  return probes;
}

py::list outputs_of(SharedRun& shared) {
  constexpr std::array kKinds = {"field", "field", "network", "mesh", "space_time", "surface"};
  py::list rows;
  for (const Output* output : shared.with([](const ScriptedRun& run) { return run.outputs(); })) {
    const py::dict quantity = describe(output->quantity);
    quantity["is_vector"] = output->type == Output::Type::VectorField;
    rows.append(py::make_tuple(kKinds.at(static_cast<std::size_t>(output->type)), quantity));
  }
  return rows;
}

// Its arrays, then its origin, its spacing and the time between its rows.
py::tuple output_of(SharedRun& shared, const std::string& name) {
  const OutputArrays found = shared.with([&](ScriptedRun& run) { return run.output(name); });
  py::list arrays;
  for (const NamedArray& each : found.arrays) arrays.append(py::make_tuple(describe(each.quantity), each.array));
  return py::make_tuple(arrays, to_python(found.grid.origin), found.grid.spacing, found.interval);
}

// Its rows of red, green and blue.
py::bytes picture_of(SharedRun& shared, const std::string& size, const std::optional<Path>& path,
                     const std::vector<GivenAssignment>& view_keys, bool carries_scene) {
  const Picture picture = shared.with([&](const ScriptedRun& scripted) {
    Run& run = scripted.run();
    SceneDraft seen(run.scene());
    for (const Assignment& each : assignments_of(view_keys)) {
      if (!View::owns(each.key))
        throw InputError(quote(each.key) + " is not a key of the view, such as view.azimuth or layers.NAME.visible");
    }
    seen.set(assignments_of(view_keys));
    static const pid_t first_to_draw = getpid();
    if (getpid() != first_to_draw) {
      throw ResourceError(
          "this process was forked from one that had drawn, and OpenGL does not survive that. Start it with "
          "multiprocessing.get_context('spawn')");
    }
    // Contexts share their display, and the overlay its fonts.
    static std::mutex drawing;
    const std::lock_guard lock(drawing);
    Film film(run.executor().backend(), parse_picture_size(size), "", "", 1);
    if (!path) return film.still(run, scripted.sampler(), seen.scene().view);
    film.write_still(run, scripted.sampler(), seen.scene().view, *path, carries_scene);
    return Picture{};
  });
  return {reinterpret_cast<const char*>(picture.rgb.data()), picture.rgb.size()};
}

void bind_reading(py::class_<SharedRun>& run) {
  run.def("clock",
          [](SharedRun& shared) {
            const Clock clock = shared.with([](const ScriptedRun& own) { return own.run().clock(); });
            return std::tuple(clock.step, clock.time(), clock.time_step, clock.is_finished);
          })
      .def("backend",
           [](SharedRun& shared) {
             return shared.with([](const ScriptedRun& own) { return backend_name(own.run().executor().backend()); });
           })
      .def("units", [](SharedRun& shared) { return std::pair(type_of(shared).time_unit, type_of(shared).length_unit); })
      .def("scene",
           [](SharedRun& shared) {
             return shared.with([](const ScriptedRun& own) { return SceneDraft(own.run().scene()); });
           })
      .def("parameters",
           [](SharedRun& shared) {
             return describe(shared.with([](const ScriptedRun& own) { return own.run().settings(); }));
           })
      .def("warnings",
           [](SharedRun& shared) {
             py::list sentences;
             for (const std::string& each :
                  shared.with([](const ScriptedRun& own) { return own.run().simulation().warnings(); }))
               sentences.append(to_str(each));
             return sentences;
           })
      .def("derived",
           [](SharedRun& shared) {
             py::dict rows;
             for (const auto& [label, value] :
                  shared.with([](const ScriptedRun& own) { return own.run().simulation().derived(); }))
               rows[to_str(label)] = to_str(value);
             return rows;
           })
      .def("state_hash",
           [](SharedRun& shared) { return shared.with([](const ScriptedRun& own) { return own.run().state_hash(); }); })
      .def("metrics", metrics_of)
      .def("series", series_of)
      .def("probes", probes_of)
      .def("outputs", outputs_of)
      .def("output", output_of)
      .def("writable",
           [](SharedRun& shared) {
             py::dict shapes;
             for (const Writable& each :
                  shared.with([](const ScriptedRun& own) { return own.run().simulation().writable(); })) {
               if (each.refusal == nullptr) shapes[to_str(each.name)] = py::tuple(py::cast(each.shape));
             }
             return shapes;
           })
      .def("read",
           [](SharedRun& shared, const std::string& name) {
             return shared.with([&](ScriptedRun& own) { return own.read(name); });
           })
      .def("picture", picture_of);
}

void bind_changing(py::class_<SharedRun>& run) {
  run.def("advance", &SharedRun::advance)
      .def("set",
           [](SharedRun& shared, const GivenAssignment& change, const std::vector<GivenAssignment>& with) {
             shared.with([&](ScriptedRun& own) { own.set(assignments_of({change})[0], assignments_of(with)); });
           })
      .def("write",
           [](SharedRun& shared, const std::string& name, const py::object& values) {
             const BorrowedArray array(values);
             shared.with([&](ScriptedRun& own) { own.write(name, array.ready()); });
           })
      .def("paint",
           [](SharedRun& shared, const std::string& target, const std::vector<std::array<double, 3>>& points,
              double radius, double value) {
             Stroke stroke{target, value, radius};
             for (const auto& [x, y, z] : points) stroke.points.push_back({x, y, z});
             shared.with([&](ScriptedRun& own) { own.paint(stroke); });
           })
      .def("branch",
           [](SharedRun& shared) {
             return std::make_unique<SharedRun>(shared.with([](ScriptedRun& own) { return own.branch(); }));
           })
      .def("save", [](SharedRun& shared, const Path& folder,
                      bool force) { shared.with([&](ScriptedRun& own) { own.save(folder, force); }); })
      .def("checkpoint",
           [](SharedRun& shared, const Path& path) { shared.with([&](ScriptedRun& own) { own.checkpoint(path); }); })
      .def("export", [](SharedRun& shared, const Path& path) {
        return shared.with([&](const ScriptedRun& own) {
          std::ignore = shape_files(*own.run().scene().type, path);  // for its refusals
          return export_shapes(own.run(), path);
        });
      });
}

}  // namespace

void bind_run(py::module_& module) {
  py::class_<SharedRun> run(module, "Run");
  bind_reading(run);
  bind_changing(run);
  // On a copy, since another thread may change the scene meanwhile.
  module.def("start", [](const SceneDraft& draft, const std::string& backend, int threads, Index every) {
    return start(Scene(draft.scene()), backend, threads, every);
  });
  module.def("resume", start<Path>);
}

}  // namespace dynascope::python
