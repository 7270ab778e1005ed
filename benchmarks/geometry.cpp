#include <fmt/format.h>

#include <future>
#include <list>

#include "benchmarks/benchmark.h"
#include "benchmarks/peer.h"
#include "benchmarks/peer_problem.h"
#include "benchmarks/timing.h"
#include "sim/formats/points/feature_reader.h"
#include "sim/models/geometry/builder.h"
#include "sim/models/geometry/geometry.h"
#include "sim/scene/registry.h"

namespace dynascope::geometry {
namespace {

constexpr Index kMillion = 1'000'000;

struct Workload {
  std::string label;
  std::string task;  // as the peers name it
  std::string generator;
  Index count;
  Changes changes;
};

// One workload: timed when it is made, and checked and compared afterwards.
class Trial {
 public:
  Trial(Executor& executor, Workload workload) : workload_(std::move(workload)) {
    Changes changes = workload_.changes;
    changes.insert(changes.end(), {{"task", workload_.task == "delaunay" ? "delaunay" : "hull"},
                                   {"dimensions", Index{workload_.task == "hull3" ? 3 : 2}},
                                   {"generator", workload_.generator},
                                   {"count", workload_.count}});
    const Scene scene = scene_with("geometry", changes);
    check_fits(*scene.type, scene.parameters, executor.backend(), free_memory(executor.backend()));
    PointSource source(executor, {scene.parameters, scene.parameters, scene.seed, scene.input, scene.files});
    const Cloud cloud = source.cloud();
    Builder builder(executor, scene.parameters, source);
    const auto build = [&] {
      builder.start(cloud);
      builder.take_rounds();
      builder.result_mesh();
      executor.wait();
    };
    executor.wait();
    first_ = seconds_taken(build);
    std::vector<double> times(7);
    for (double& time : times) time = seconds_taken(build);
    seconds_ = median(times);
    bytes_ = static_cast<double>(executor.allocated_bytes()) / static_cast<double>(cloud.count);

    const std::vector<Double3> points = downloaded(executor, cloud.points, cloud.count);
    Buffer<Double3> copy(executor, cloud.count);
    upload_ = seconds_taken([&] { copy.assign(points); });
    has_segments_ = !source.constraints().segments.empty();
    problem_.emplace(points, source.constraints().segments);
    check_ = builder.prepare_check();
  }

  [[nodiscard]] double seconds() const { return seconds_; }

  void start_peers(std::launch policy, bool with_gpu_peer) {
    const auto start = [&](const char* name, const char* program, std::launch how) {
      peers_.emplace_back(name, std::async(how, run_peer, program, std::vector{workload_.task, problem_->path()}));
    };
    report_ = std::async(policy, check_);
    if (with_gpu_peer && workload_.task == "delaunay" && !has_segments_)
      start("CuPy", "delaunay_cupy.py", std::launch::deferred);
    start("CGAL", "cgal_peer", policy);
    if (!has_segments_) start("Qhull", "qhull_peer", policy);
  }

  void report(std::vector<Measurement>& rows, bool on_gpu) {
    const auto add = [&](const std::string& name, double value, const char* unit) {
      rows.push_back({workload_.label + ", " + name, value, unit});
    };
    // A wrong answer has no speed.
    add("time", report_.get().faults == 0 ? 1000 * seconds_ : kUndefined, "ms");
    add("first time, which allocates", 1000 * first_, "ms");
    if (on_gpu) add("upload", 1000 * upload_, "ms");
    add("memory", bytes_, "bytes/point");
    for (auto& [name, result] : peers_) {
      const std::optional<double> taken = result.get();
      if (taken && std::isfinite(*taken)) add(name, 1000 * *taken, "ms");
      if (taken && !std::isfinite(*taken)) add(name + " stopped unfinished at", 100, "s");
    }
  }

 private:
  Workload workload_;
  double first_ = 0;
  double seconds_ = 0;
  double upload_ = 0;
  double bytes_ = 0;
  bool has_segments_ = false;
  std::optional<PeerProblem> problem_;
  std::function<CheckResult()> check_;
  std::future<CheckResult> report_;
  std::vector<std::pair<std::string, std::future<std::optional<double>>>> peers_;
};

// With `compares`, each time after the first is also given as a multiple of it.
std::vector<Measurement> measure(Executor& executor, const std::vector<Workload>& workloads, bool compares = false) {
  std::list<Trial> trials;
  for (const Workload& workload : workloads) trials.emplace_back(executor, workload);
  // The peers take minutes, so they run side by side if each can have a core.
  const bool has_cores = default_cpu_threads() > 3 * std::ssize(trials) && trials.size() > 1;
  for (Trial& trial : trials)
    trial.start_peers(has_cores ? std::launch::async : std::launch::deferred, executor.on_gpu());
  std::vector<Measurement> rows;
  auto workload = workloads.begin();
  for (Trial& trial : trials) {
    trial.report(rows, executor.on_gpu());
    if (compares && workload != workloads.begin())
      rows.push_back(
          {workload->label + ", over " + workloads[0].label, trial.seconds() / trials.front().seconds(), "times"});
    ++workload;
  }
  return rows;
}

std::vector<Measurement> read_text(Executor& /*chosen*/) {
  const PointGenerator point_generator{Generator::Uniform, 3, 0, 0, 1, 1000, {612000, 5340000, 500}};
  std::string text = "x,y,z\n";
  for (int i = 0; i < 3 * kMillion; ++i) {
    const Double3 p = point_generator.point(i);
    fmt::format_to(std::back_inserter(text), "{:.3f},{:.3f},{:.3f}\n", p.x, p.y, p.z);
  }
  std::vector<double> rates(5);
  for (double& rate : rates) {
    std::size_t points = 0;
    const double seconds = seconds_taken([&] { points = parse_features(text, "survey.csv").points.size(); });
    rate = points == 3 * kMillion ? static_cast<double>(text.size()) / seconds : kUndefined;
  }
  return {{"3 million rows, from memory", median(rates) / 1e6, "MB/s"}};
}

}  // namespace

std::vector<Benchmark> benchmarks() {
  const auto on_gpu = [](const std::string& name, const std::vector<Workload>& workloads, bool compares = false) {
    return Benchmark{name, [=](Executor& executor) { return measure(executor, workloads, compares); }, true};
  };
  const Workload million{"uniform", "delaunay", "uniform", kMillion};
  return {
      on_gpu("delaunay-10m",
             {{"uniform", "delaunay", "uniform", 10 * kMillion},
              {"grid", "delaunay", "grid", 10 * kMillion},
              {"clusters", "delaunay", "clusters", 10 * kMillion},
              {"UTM", "delaunay", "uniform", 10 * kMillion, {{"size", 1000.0}, {"centre", Double3{612000, 5340000}}}}},
             true),
      on_gpu("delaunay-1m", {million}),
      on_gpu("constrained-3m", {{"islands", "delaunay", "islands", 3 * kMillion}}),
      on_gpu("hull", {{"2D, 10 M in a square", "hull2", "uniform", 10 * kMillion},
                      {"2D, 10 M on a circle", "hull2", "sphere", 10 * kMillion},
                      {"3D, 10 M in a ball", "hull3", "ball", 10 * kMillion},
                      {"3D, 1 M on a sphere", "hull3", "sphere", kMillion}}),
      {"delaunay-1m-cpu",
       [=](Executor& /*chosen*/) {
         Executor two_cores(Backend::Cpu, 2);
         return measure(two_cores, {million});
       }},
      {"read-text", read_text},
  };
}

}  // namespace dynascope::geometry
