// When drugs are given, and their concentration in the blood. Times are in days.
#pragma once

#include <string>
#include <vector>

namespace dynascope::angiogenesis {

struct Dose {
  double start;
  int drug;       // its index among the drugs
  double amount;  // mg/kg
  double duration = 0;

  bool operator==(const Dose&) const = default;
};

// Schedules ignore the letter case and the hyphens of a name.
std::string as_scheduled(const std::string& drug);

// Reads lines such as "14 d cytotoxic 5 mg/kg over 2 h every 3 d 4 times". Throws InputError, naming the line.
std::vector<Dose> parse_schedule(const std::string& text, const std::vector<std::string>& drugs);

// One well-mixed compartment with first-order elimination. The tissue is too small to deplete it.
struct OneCompartmentModel {
  int drug;
  double half_life;
  double volume;  // of distribution, in L/kg

  // Takes `level`, in mg/L, from one time to another, and returns its mean in between.
  double advance(double& level, const std::vector<Dose>& doses, double from, double to) const;
};

}  // namespace dynascope::angiogenesis
