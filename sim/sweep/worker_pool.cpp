#include "sim/sweep/worker_pool.h"

#include <deque>
#include <future>
#include <thread>

#include <fmt/format.h>
#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"

namespace dynascope::sweep {
namespace {

double bytes_of(const Plan& plan, const Case& one) {
  try {
    const Scene scene = plan.scene_of(one);
    return scene.type->factory->bytes_needed(scene.parameters);
  } catch (const InputError&) {
    return 0;  // it will be marked as failed
  }
}

bool is_batched(Batcher& batcher, const Plan& plan, const Case& one) {
  try {
    Executor executor(batcher);
    return Run(executor, plan.scene_of(one)).simulation().is_batched();
  } catch (const InputError&) {
    return false;
  }
}

Measures measures_of(Run& run, ProbeSampler& sampler) {
  Measures all;
  for (std::size_t i = 0; const double value : run.metrics())
    all.emplace_back(run.scene().type->metrics[i++].name, value);
  sampler.refresh(run);
  for (const ProbeRecord& record : sampler.records()) {
    for (std::size_t i = 0; i < record.columns.size(); ++i)
      all.emplace_back(record.probe.name + "." + record.columns[i].name, record.values[i]);
    if (record.probe.settings.schema().has("spectrum"))
      all.emplace_back(record.probe.name + ".frequency", record.spectrum().frequency);
  }
  return all;
}

// One call of WorkerPool::run.
class Shift {
 public:
  Shift(const Plan& plan, const std::vector<Case>& cases, const WorkerPool::Hooks& hooks,
        const CheckpointPolicy& checkpoints, double room, int workers)
      : plan_(plan),
        cases_(cases),
        hooks_(hooks),
        checkpoints_(checkpoints),
        workers_(workers),
        room_(room),
        working_(workers) {}

  void work(const std::function<Executor&()>& executor) noexcept {
    try {
      for (std::size_t next = next_++; next < cases_.size() && !stops(); next = next_++)
        run_case(executor(), cases_[next]);
    } catch (...) {
      fail();
    }
    const std::lock_guard lock(mutex_);
    --working_;
    posted_.notify_one();
  }

  // Calls the hooks until every worker has ended.
  void serve() {
    for (std::unique_lock lock(mutex_); working_ > 0 || !errands_.empty();) {
      posted_.wait(lock, [&] { return working_ == 0 || !errands_.empty(); });
      std::deque<std::function<void()>> errands = std::exchange(errands_, {});
      lock.unlock();
      for (const std::function<void()>& errand : errands) {
        try {
          errand();
        } catch (...) {
          fail();
        }
      }
      errands.clear();
      lock.lock();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Holds a case's share of the memory. One that needs it all runs alone.
  class Lease {
   public:
    Lease(Shift& shift, double bytes) : shift_(shift), bytes_(static_cast<Index>(std::min(bytes, shift.room_))) {
      std::unique_lock lock(shift.mutex_);
      shift.freed_.wait(lock, [&] { return static_cast<double>(shift.taken_ + bytes_) <= shift.room_; });
      shift.taken_ += bytes_;
    }
    ~Lease() {
      const std::lock_guard lock(shift_.mutex_);
      shift_.taken_ -= bytes_;
      shift_.freed_.notify_all();
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

   private:
    Shift& shift_;
    Index bytes_;
  };

  [[nodiscard]] bool stops() const { return has_failed_ || (hooks_.stops && hooks_.stops()); }

  void fail() {
    const std::lock_guard lock(mutex_);
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }

  void post(std::function<void()> errand) {
    const std::lock_guard lock(mutex_);
    errands_.push_back(std::move(errand));
    posted_.notify_one();
  }

  void advance(RunningCase& running, const Moment& stop) const {
    for (Run& run = running.run(); !run.fault() && !run.reached(stop) && !stops();) {
      running.sampler().advance(run, Run::kCheckEvery - run.clock().step % Run::kCheckEvery, stop);
      if (!run.reached(stop)) running.checkpoint_if_due(stops());
    }
  }

  // The measures a step ago, and their time.
  using Course = std::pair<Measures, double>;

  // Between the steps on either side of that time.
  Measures measures_at(RunningCase& running, const Moment& stop, Course& history) const {
    Run& run = running.run();
    ProbeSampler& sampler = running.sampler();
    const auto& [before, earlier] = history;
    while (stop.time && !run.fault() && !run.reached(stop) && !stops()) {
      // By halves, since the time step may grow on the way.
      const Index steps = stop.steps_from(run.clock());
      history = steps <= 2 ? Course(measures_of(run, sampler), run.clock().time()) : Course();
      sampler.advance(run, std::clamp<Index>(steps / 2, 1, Run::kCheckEvery), stop);
      // Short of the time, the course is about to be made anew, so a checkpoint needs none of it.
      if (!run.reached(stop)) running.checkpoint_if_due(stops());
    }
    advance(running, stop);
    Measures after = measures_of(run, sampler);
    if (!stop.time || before.empty() || run.clock().time() <= *stop.time) return after;
    for (auto& [name, value] : after) {
      if (const double last = measure_in(before, name); std::isfinite(last))
        value = std::lerp(last, value, (*stop.time - earlier) / (run.clock().time() - earlier));
    }
    return after;
  }

  void follow(RunningCase& running, Outcome& outcome) const {
    std::multimap<double, std::pair<std::size_t, std::string>> due;
    for (const Target& target : plan_.request().targets) {
      for (const auto& [time, value] : target.curve.empty() ? Points{{HUGE_VAL, 0}} : target.curve)
        due.insert({time, {due.size(), target.metric}});
    }
    outcome.at_targets.resize(due.size());
    const Moment end = running.run().scene().end;
    // One long step may pass several times.
    Course history;
    for (std::size_t i = 0; const auto& [time, wanted] : due) {
      if (i == running.at_targets.size()) {
        const Measures measures = measures_at(running, time == HUGE_VAL ? end : Moment{.time = time}, history);
        running.at_targets.push_back(measure_in(measures, wanted.second));
      }
      outcome.at_targets[wanted.first] = running.at_targets[i++];
    }
    if (std::ranges::any_of(plan_.factors(), &Factor::refines)) outcome.on_time = measures_at(running, end, history);
    advance(running, end);
  }

  void run_case(Executor& executor, const Case& one) {
    Outcome outcome{one};
    try {
      const Scene scene = plan_.scene_of(one);
      const Lease lease(*this, scene.type->factory->bytes_needed(scene.parameters));
      RunningCase running(executor, scene, one.number, checkpoints_, workers_);
      Run& run = running.run();
      ProbeSampler& sampler = running.sampler();
      follow(running, outcome);
      if (stops()) return;
      const bool is_sound = run.check_health();
      outcome = {one,
                 is_sound ? "done" : "diverged",
                 run.fault().value_or(""),
                 run.clock().step,
                 run.clock().time(),
                 run.state_hash(),
                 {},
                 is_sound ? outcome.at_targets : std::vector<double>(),
                 is_sound ? outcome.on_time : Measures()};
      if (is_sound) {
        outcome.measures = measures_of(run, sampler);
        outcome.message = fmt::format("{}", fmt::join(run.simulation().warnings(), " "));
      }
      if (is_sound && hooks_.on_end) {
        const auto errand = std::make_shared<std::packaged_task<void()>>([&] { hooks_.on_end(one, run, sampler); });
        std::future<void> done = errand->get_future();
        post([errand] { (*errand)(); });
        done.get();
      }
    } catch (const InputError& error) {
      outcome = {one, "failed", error.what()};
    }
    if (hooks_.on_outcome) post([this, outcome] { hooks_.on_outcome(outcome); });
  }

  const Plan& plan_;
  const std::vector<Case>& cases_;
  const WorkerPool::Hooks& hooks_;
  const CheckpointPolicy& checkpoints_;
  int workers_;
  double room_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable freed_;
  std::deque<std::function<void()>> errands_;
  std::exception_ptr failure_;
  Index taken_ = 0;
  int working_;
};

}  // namespace

WorkerPool::WorkerPool(Backend backend, int jobs) : backend_(backend), jobs_(jobs) {}

void WorkerPool::create_workers(const Plan& plan, const std::vector<Case>& cases) {
  const double bytes = std::max(bytes_of(plan, cases.front()), bytes_of(plan, cases.back()));
  int workers = default_cpu_threads();
  if (backend_ == Backend::Cuda) {
    const bool may_share = plan.scene().type->factory->batches && bytes < 4e6 && jobs_ != 1;
    if (may_share && !batcher_) batcher_.emplace();
    // The driver's lock is unfair: of hundreds of threads that each launch for themselves, most would never get it.
    shares_launches_ =
        may_share && (is_batched(*batcher_, plan, cases.front()) || is_batched(*batcher_, plan, cases.back()));
    // A block each fills the GPU twice over. Otherwise small cases are bound by launching, and large ones fill it
    // alone.
    workers = shares_launches_ ? 2 * gpu_info().multiprocessors : bytes < 5e8 ? std::min(workers, 16) : 2;
  }
  const double fitting = static_cast<double>(free_memory(backend_)) / std::max(bytes, 1.0);
  workers = static_cast<int>(std::clamp<double>(std::min<double>(fitting, static_cast<double>(cases.size())), 1,
                                                std::min(jobs_ > 0 ? jobs_ : workers, Batcher::kMaxRuns)));
  if (workers != std::ssize(executors_)) executors_ = std::vector<std::unique_ptr<Executor>>(workers);
  threads_each_ = std::max(default_cpu_threads() / workers, 1);
}

void WorkerPool::run(const Plan& plan, const std::vector<Case>& cases, const Hooks& hooks,
                     const CheckpointPolicy& checkpoints) {
  if (cases.empty()) return;
  create_workers(plan, cases);
  Shift shift(plan, cases, hooks, checkpoints, 0.8 * static_cast<double>(free_memory(backend_)),
              static_cast<int>(executors_.size()));
  std::vector<std::jthread> threads;
  threads.reserve(executors_.size());
  for (std::unique_ptr<Executor>& own : executors_) {
    threads.emplace_back([&] {
      if (backend_ == Backend::Cuda) use_chosen_gpu();
      shift.work([&]() -> Executor& {
        if (!own)
          own = shares_launches_ ? std::make_unique<Executor>(*batcher_)
                                 : std::make_unique<Executor>(backend_, threads_each_);
        return *own;
      });
    });
  }
  shift.serve();
}

}  // namespace dynascope::sweep
