#include "sim/sweep/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "kernels/core/error.h"
#include "sim/analysis/charts.h"
#include "sim/base/folder_lock.h"
#include "sim/base/text.h"
#include "sim/results/run_folder.h"
#include "sim/scene/scene_file.h"

namespace dynascope::sweep {
namespace {

constexpr int kSweepFormat = 1;

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr std::array kOwnFiles = {"sweep.json", "sweep.csv", "comparisons.csv", "convergence.csv", "fit.json"};
constexpr const char* kJournal = R"(cases/done-\d+-of-\d+\.jsonl)";
constexpr std::size_t kLargestPlan = 64'000'000;

std::string dumped(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string format_request(const Request& request) {
  Json json = {{"format", kSweepFormat},
               {"vary", request.vary},
               {"samples", request.samples},
               {"seeds", request.seeds},
               {"targets", Json::array()},
               {"population", request.population},
               {"generations", request.generations}};
  for (const Target& target : request.targets)
    json["targets"].push_back({{"metric", target.metric}, {"value", target.value}, {"curve", target.curve}});
  return dumped(json, 1);
}

// Without what bears only on pictures.
std::string essence(Scene scene) {
  const std::vector<Probe> probes = scene.view.probes;
  scene.view = View(*scene.type);
  scene.view.probes = probes;
  scene.change_files([](Input& file) { file.path = "input"; });
  return format_scene(scene, {});
}

// A fit may be given more generations.
std::string without_generations(const std::string& request) {
  return request.substr(0, request.rfind("\"generations\""));
}

// As the manifest has it.
std::string command_of(const Plan& plan) {
  return hash_bytes(without_generations(format_request(plan.request())) + essence(plan.scene()));
}

std::vector<std::string> journals(const Path& folder) { return names_matching(folder, kJournal); }

InputError in_use(const Path& folder) {
  return InputError(folder.string() + " is in use by a sweep that is still running");
}

FileNames names_of_sweep(const Plan& plan, const std::vector<std::string>& plots) {
  std::set<std::string> names(kOwnFiles.begin(), kOwnFiles.end());
  for (const Quantity& measure : plan.measures()) {
    for (const std::string& format : plots)
      names.insert({plot_name(measure, format, false), plot_name(measure, format, true)});
  }
  const std::regex of_cases(std::string(kJournal) + R"(|cases/\d{6}\.(png|h5)|cases/target\..+\.csv)");
  return [=](const std::string& name) { return names.contains(name) || std::regex_match(name, of_cases); };
}

void remove_cases(const Path& folder) {
  for (const std::string& name : journals(folder)) {
    const File journal(std::fopen((folder / name).c_str(), "ae"), std::fclose);
    if (journal && !try_lock(fileno(journal.get()))) throw in_use(folder);
  }
  for (const std::string& name : names_matching(folder, R"(cases/\d{6})")) {
    if (holds_results(folder / name)) begin_results(folder / name, {});
  }
}

double number_in(const Json& json) { return json.is_null() ? kUndefined : json.get<double>(); }

Outcome parse_outcome(const std::string& line, const Plan& plan) {
  const Json json = Json::parse(line);
  Outcome outcome{{json.at("case"), {}, json.at("seed")},
                  json.at("status"),
                  json.at("message"),
                  json.at("steps"),
                  number_in(json.at("time")),
                  json.at("state_hash")};
  for (const Factor& factor : plan.factors())
    outcome.given.values.emplace_back(factor.key, plan.scene().parameters.schema()[factor.key].parsed(
                                                      json.at("values").at(factor.key).get<std::string>()));
  for (const auto& [name, value] : json.at("measures").items()) outcome.measures.emplace_back(name, number_in(value));
  for (const auto& [name, value] : json.at("on_time").items()) outcome.on_time.emplace_back(name, number_in(value));
  for (const Json& value : json.at("at_targets")) outcome.at_targets.push_back(number_in(value));
  return outcome;
}

std::string cell_of(const Value& value) {
  const std::string text = plain_text(value);
  const bool is_text = std::holds_alternative<std::string>(value) || std::holds_alternative<Double3>(value);
  return is_text && (text.find_first_of(",\"\r\n") != std::string::npos || text.find_first_of("=+-@\t") == 0)
             ? csv_text(text)
             : text;
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  const double index = parse_number(trimmed(text.substr(0, slash))).value_or(-1);
  const double count = slash == std::string::npos ? 0 : parse_number(trimmed(text.substr(slash + 1))).value_or(0);
  if (!(count >= 1 && count <= kMaxCases && index >= 0 && index <= count) || index != std::floor(index) ||
      count != std::floor(count))
    throw InputError(
        fmt::format("--shard {} is not valid. Write I/N, with I from 0 to N - 1 or from 1 to N, and N up to {}",
                    quote(text), kMaxCases));
  return {std::llround(index) % std::llround(count), std::llround(count)};
}

Path case_folder(const Path& folder, Index number) { return folder / "cases" / fmt::format("{:06}", number); }

Path target_file(const Path& folder, const Target& target) {
  return folder / "cases" / ("target." + target.metric + ".csv");
}

std::string plot_name(const Quantity& measure, const std::string& format, bool is_map) {
  return dynascope::plot_name(measure.name + (is_map ? ".map" : ""), format);
}

bool holds_plan(const Path& folder, const Plan& plan) {
  const Manifest manifest = Manifest::read(folder);
  // The scene is no guide where there is a manifest, since the user may have edited it.
  if (manifest.exists) return manifest.command == command_of(plan);
  try {
    return command_of(read_plan(folder)) == command_of(plan);
  } catch (const InputError&) {
    return false;
  }
}

bool holds_other_results(const Path& folder, const Plan& plan) {
  return holds_results(folder) && !holds_plan(folder, plan);
}

void check_folder(const Path& folder, const Plan& plan, const Preparation& wanted) {
  refuse_users_files(folder, names_of_sweep(plan, wanted.plots));
  if (!wanted.may_replace && holds_other_results(folder, plan))
    throw FolderTaken(
        folder.string() +
        " holds other results: their scene, values or seeds differ. Choose another --out, or replace them "
        "with --force");
}

void prepare_folder(const Path& folder, const Plan& plan, const Preparation& wanted) {
  const FolderLock from_runs(folder, LockUse::Shared);
  // A folder that is refused gets nothing new. One that has cases/ is judged only once no shard is preparing it.
  if (std::error_code absent; !fs::exists(folder / "cases", absent)) {
    try {
      check_folder(folder, plan, wanted);
    } catch (const FolderTaken&) {
      if (!fs::exists(folder / "cases", absent)) throw;
    }
  }
  make_folder(folder / "cases");
  const File lock(std::fopen((folder / "cases" / ".lock").c_str(), "ae"), std::fclose);
  if (lock) flock(fileno(lock.get()), LOCK_EX);
  check_folder(folder, plan, wanted);
  check_can_write(folder / "sweep.csv");
  const FileNames names = names_of_sweep(plan, wanted.plots);
  if (wanted.afresh || !holds_plan(folder, plan)) {
    remove_cases(folder);
    begin_results(folder, names, command_of(plan));
  } else if (Manifest manifest = own_files(folder, names); manifest.command.empty()) {
    manifest.command = command_of(plan);
    manifest.write();
  }
  // A kill may have come between any of these.
  write_file(claim_file(folder, "sweep.json"), format_request(plan.request()));
  for (const Target& target : plan.request().targets) {
    if (!target.curve.empty())
      write_file(claim_file(folder, target_file({}, target)),
                 format_csv({.across = {"time"}, .up = {target.metric}, .curves = {{"", target.curve}}}));
  }
  if (const Manifest manifest = Manifest::read(folder); !manifest.is_unedited(manifest.scene().filename()))
    write_own_scene(plan.scene(), folder);
}

Plan read_plan(const Path& folder) {
  const Path path = folder / "sweep.json";
  try {
    const Json json = Json::parse(read_file(path, kLargestPlan),
                                  [](int depth, auto /*event*/, const Json& /*value*/) { return depth < 8; });
    if (json.at("format") != kSweepFormat)
      throw InputError(path.string() + ": its format is not known to this version. Update Dynascope");
    Request request{json.at("vary"),       json.at("samples"),    json.at("seeds"), {},
                    json.at("population"), json.at("generations")};
    for (const Json& target : json.at("targets"))
      request.targets.push_back({target.at("metric"), target.at("value"), target.at("curve")});
    return {read_scene(Manifest::read(folder).scene()), request};
  } catch (const Json::exception&) {
    throw InputError(path.string() + " is damaged. Run the sweep again with --force");
  }
}

Outcomes read_outcomes(const Path& folder, const Plan& plan) {
  Outcomes outcomes;
  for (const std::string& name : journals(folder)) {
    std::ifstream lines(folder / name);
    for (std::string line; std::getline(lines, line);) {
      try {
        Outcome outcome = parse_outcome(line, plan);
        const Index number = outcome.given.number;
        // A case that failed may have been tried again, in any journal.
        if (number >= 0 && number < plan.count() && (outcome.status != "failed" || !outcomes.contains(number)))
          outcomes[number] = std::move(outcome);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a kill cut it short, so its case runs again
      }
    }
  }
  return outcomes;
}

Journal::Journal(const Path& folder, Shard shard)
    : path_(claim_file(folder, fmt::format("cases/done-{}-of-{}.jsonl", shard.index, shard.count))),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (file_ >= 0 && !try_lock(file_)) {
    close(file_);
    throw in_use(folder);
  }
  // The last line may have been cut short.
  if (file_ < 0 || lseek(file_, 0, SEEK_END) > 0) append("\n");
}

Journal::~Journal() { close(file_); }

void Journal::append(const std::string& text) {
  errno = file_ < 0 ? errno : ENOSPC;
  if (file_ < 0 || write(file_, text.data(), text.size()) != std::ssize(text))
    throw ResourceError(fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
}

void Journal::add(const Outcome& outcome) {
  Json json = {{"case", outcome.given.number}, {"seed", outcome.given.seed},
               {"values", Json::object()},     {"status", outcome.status},
               {"message", outcome.message},   {"steps", outcome.steps},
               {"time", outcome.time},         {"state_hash", outcome.state_hash},
               {"measures", Json::object()},   {"at_targets", outcome.at_targets},
               {"on_time", Json::object()}};
  for (const auto& [name, value] : outcome.on_time) json["on_time"][name] = value;
  for (const auto& [key, value] : outcome.given.values) json["values"][key] = to_toml(value);
  for (const auto& [name, value] : outcome.measures) json["measures"][name] = value;
  append(dumped(json));
}

std::string format_table(const Plan& plan, Outcomes outcomes) {
  for (const Case& one : plan.cases()) outcomes.try_emplace(one.number, Outcome{one});
  std::vector<std::string> names;
  for (const Quantity& measure : plan.measures()) names.push_back(measure.name);
  for (const auto& [number, outcome] : outcomes) {
    for (const auto& [name, value] : outcome.measures) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::string text = "case";
  for (const Factor& factor : plan.factors()) text += "," + factor.key;
  text += ",seed,status,steps,time";
  for (const std::string& name : names)
    text += "," + name + (std::ranges::count(plan.factors(), name, &Factor::key) > 0 ? "_measured" : "");
  text += ",state_hash,message\n";
  for (const auto& [number, outcome] : outcomes) {
    text += std::to_string(number);
    for (const auto& [key, value] : outcome.given.values) text += "," + cell_of(value);
    text += fmt::format(",{},{},{}", outcome.given.seed, outcome.status,
                        outcome.state_hash.empty() ? "," : fmt::format("{},{}", outcome.steps, outcome.time));
    for (const std::string& name : names)
      text += std::isfinite(outcome.measure(name)) ? fmt::format(",{}", outcome.measure(name)) : ",";
    text += fmt::format(",{},{}\n", outcome.state_hash, cell_of(outcome.message));
  }
  return text;
}

}  // namespace dynascope::sweep
