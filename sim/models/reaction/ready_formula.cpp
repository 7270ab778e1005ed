// Translates a formula rule, which is a snippet of OpenCL C, into our equations. Only assignments are supported. Each
// becomes a definition with a name of its own, since ours do not change.
#include <fmt/format.h>

#include <set>

#include "sim/base/text.h"
#include "sim/models/reaction/expression.h"
#include "sim/models/reaction/ready.h"

namespace dynascope::reaction {
namespace {

using Words = std::vector<std::string>;

// Our own trunc, told apart from the formula's, whose result is not a whole number to C.
constexpr const char* kWholePart = "native_trunc";

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }
bool is_number(std::string_view word) {
  return !word.empty() &&
         std::isdigit(static_cast<unsigned char>(word[word.size() > 1 && word[0] == '.' ? 1 : 0])) != 0;
}
bool is_name(std::string_view word) { return !word.empty() && is_name_character(word[0]) && !is_number(word); }
bool is_integer(std::string_view word) {
  return is_number(word) && word.find_first_not_of("0123456789") == std::string_view::npos;
}
bool is_real_type(std::string_view word) {
  return word == "float" || word == "float4" || word == "double" || word == "double4";
}

[[noreturn]] void refuse(const std::string& what) {
  throw InputError(fmt::format("its formula uses {}, which is not supported", what));
}

std::size_t word_length(std::string_view rest) {
  const bool numeric = is_number(rest.substr(0, 2));
  if (!numeric && !is_name_character(rest[0])) {
    const std::string_view pair = rest.substr(0, 2);
    return pair == "&&" || pair == "||" ||
                   (pair.size() == 2 && pair[1] == '=' &&
                    std::string_view("+-*/<>=!").find(pair[0]) != std::string_view::npos)
               ? 2
               : 1;
  }
  std::size_t length = 1;
  const auto is_exponent_sign = [&] {
    return (rest[length] == '+' || rest[length] == '-') && std::tolower(rest[length - 1]) == 'e';
  };
  while (length < rest.size() &&
         (is_name_character(rest[length]) || (numeric && (rest[length] == '.' || is_exponent_sign()))))
    ++length;
  return length;
}

std::vector<Words> statements_of(std::string_view rest) {
  std::vector<Words> statements(1);
  while (!(rest = trimmed(rest)).empty()) {
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
      rest.remove_prefix(std::min(rest.size() - closer.size(), rest.find(closer, 2)) + closer.size());
      continue;
    }
    const std::string word(rest.substr(0, word_length(rest)));
    rest.remove_prefix(word.size());
    if (word == ";") {
      statements.emplace_back();
    } else {
      statements.back().push_back(word);
    }
  }
  return statements;
}

// In C, a quotient of whole numbers is whole.
Words with_whole_quotients(Words words) {
  const auto is_whole = [](const std::string& word) {
    return is_integer(word) || word == kWholePart || (!is_number(word) && !is_name(word));
  };
  const auto opens = [](const std::string& word) { return (word == "(" ? 1 : 0) - (word == ")" ? 1 : 0); };
  for (std::size_t slash = 0; slash < words.size(); ++slash) {
    if (words[slash] != "/") continue;
    // The product before it, and the one operand after it.
    std::size_t first = slash;
    for (int depth = 0; first > 0; depth -= opens(words[--first])) {
      const std::string& word = words[first - 1];
      const bool is_factor_sign =
          first > 1 && (word == "-" || word == "+") && (words[first - 2] == "*" || words[first - 2] == "/");
      if (depth == 0 && word != ")" && word != "*" && word != "/" && !is_number(word) && !is_name(word) &&
          !is_factor_sign)
        break;
    }
    std::size_t past = slash + 1;
    for (int depth = 0; past < words.size() && (past == slash + 1 || depth > 0 || words[past - 1] == "-");)
      depth += opens(words[past++]);
    const auto at = [&](std::size_t i) { return words.begin() + static_cast<std::ptrdiff_t>(i); };
    if (!std::all_of(at(first), at(past), is_whole)) continue;
    words.insert(at(past), ")");
    words.insert(at(first), {kWholePart, "("});
    slash += 2;
  }
  return words;
}

// "ne", "n2" or "uw" as cells along x, y and z.
std::optional<Int3> neighbour_offset(std::string_view name) {
  Int3 offset;
  for (const auto& [axis, letters] : {std::pair(2, "ud"), std::pair(1, "ns"), std::pair(0, "ew")}) {
    if (name.empty() || (name[0] != letters[0] && name[0] != letters[1])) continue;
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", 1), name.size()) - 1;
    if (digits > 2) return std::nullopt;
    offset[axis] =
        (name[0] == letters[0] ? 1 : -1) * (digits == 0 ? 1 : std::stoi(std::string(name.substr(1, digits))));
    name.remove_prefix(1 + digits);
  }
  return name.empty() && offset != Int3{} ? std::optional(offset) : std::nullopt;
}

class Translator {
 public:
  explicit Translator(const ReadyPattern& pattern) : pattern_(pattern) {
    // The eighth chemical hides our name for the spacing.
    spacing_ = pattern.chemicals > 'h' - 'a' ? fmt::format("{}", pattern.parameter("dx").value_or(1)) : "h";
    meanings_ = {{"timestep", "dt"}, {"dx", spacing_},  {"M_PI", "pi"},
                 {"M_PI_F", "pi"},   {"M_E", "exp(1)"}, {"M_E_F", "exp(1)"}};
    for (int axis = 0; axis < 3; ++axis) {
      meanings_[fmt::format("{}_pos", "xyz"[axis])] =
          axis < pattern.dimensions() ? fmt::format("(({0} - {1}/2)/L{0})", "xyz"[axis], spacing_) : "0";
    }
    for (const std::string& chemical : chemicals()) {
      meanings_[chemical] = *taken_.insert(chemical).first;
      meanings_["delta_" + chemical] = "0";
    }
    for (const auto& [name, value] : pattern.parameters) {
      if (name == "timestep" || name == "dx") continue;
      if (!is_name(name) || !std::ranges::all_of(name, is_name_character)) refuse("the parameter name " + quote(name));
      declarations_ += fmt::format("{} = {}\n", meanings_[name] = unused_name(name), value);
    }
  }

  std::string translate() {
    if (pattern_.formula.size() > 2 * kMaxEquationBytes) {
      throw InputError(fmt::format("its formula is longer than the limit of {} bytes", 2 * kMaxEquationBytes));
    }
    for (const Words& statement : statements_of(pattern_.formula)) add_statement(statement);
    std::string equations;
    for (const std::string& chemical : chemicals()) {
      const std::string& value = meanings_[chemical];
      const std::string& rate = meanings_["delta_" + chemical];
      if (value == chemical) {
        equations += fmt::format("d{}/dt = {}\n", chemical, spelt_out(rate));
      } else {
        equations += fmt::format("next({}) = {}\n", chemical,
                                 rate == "0" ? spelt_out(value) : fmt::format("{} + dt*{}", value, rate));
      }
    }
    std::string text;
    for (const auto& [name, formula] : definitions_) text += fmt::format("{} = {}\n", name, formula);
    return text + equations + declarations_;
  }

 private:
  [[nodiscard]] Words chemicals() const {
    Words names(pattern_.chemicals);
    for (int i = 0; i < pattern_.chemicals; ++i) names[i] = static_cast<char>('a' + i);
    return names;
  }

  std::string unused_name(const std::string& wanted) {
    std::string name = free_name(wanted);
    for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
    return name;
  }

  // A definition that nothing else uses is written where it is needed.
  std::string spelt_out(const std::string& name) {
    const auto found = std::ranges::find(definitions_, name, [](const auto& entry) { return entry.first; });
    if (found == definitions_.end() || used_.contains(name)) return name;
    std::string formula = found->second;
    definitions_.erase(found);
    return formula;
  }

  void add_statement(Words words) {
    for (const std::string& word : words) {
      for (const char* keyword :
           {"if", "else", "for", "while", "do", "switch", "return", "int", "int4", "#", "{", "["}) {
        if (word == keyword) refuse(quote(word));
      }
    }
    while (!words.empty() && (words[0] == "const" || is_real_type(words[0]))) words.erase(words.begin());
    // A declaration may list several names.
    int depth = 0;
    auto start = words.begin();
    for (auto word = start; word != words.end(); ++word) {
      depth += (*word == "(" ? 1 : 0) - (*word == ")" ? 1 : 0);
      if (depth == 0 && *word == ",") add_assignment({std::exchange(start, word + 1), word});
    }
    add_assignment({start, words.end()});
  }

  void add_assignment(const Words& words) {
    if (words.empty()) return;
    if (words.size() == 1 && is_name(words[0])) {
      meanings_[words[0]] = "0";
      return;
    }
    const Words signs = {"=", "+=", "-=", "*=", "/="};
    if (words.size() > 2 && words[1] == ".") refuse("the vector component " + quote("." + words[2]));
    if (words.size() < 3 || !is_name(words[0]) || std::ranges::count(signs, words[1]) == 0) {
      refuse("the statement " + quote(fmt::format("{}", fmt::join(words, " "))));
    }
    std::string formula = expression(with_whole_quotients({words.begin() + 2, words.end()}));
    if (words[1] != "=") formula = fmt::format("{} {} ({})", meaning_of(words[0]), words[1][0], formula);
    definitions_.emplace_back(meanings_[words[0]] = unused_name(words[0]), formula);
  }

  std::string expression(const Words& words) {
    std::string text;
    const auto at = [&](std::size_t i) { return i < words.size() ? words[i] : ""; };
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (word == "(" && is_real_type(at(i + 1)) && at(i + 2) == ")") {
        i += 2;
      } else if (word == ".") {
        refuse("the vector component " + quote("." + at(i + 1)));
      } else if (is_number(word)) {
        text += std::tolower(word.back()) == 'f' ? word.substr(0, word.size() - 1) : word;
      } else if (is_name(word)) {
        text += at(i + 1) == "(" ? function_named(word) : meaning_of(word);
      } else {
        const bool is_sign =
            i == 0 || !(is_name_character(words[i - 1].back()) || words[i - 1].back() == '.' || words[i - 1] == ")");
        const bool is_tight = is_sign || std::string_view("*/(),").find(word) != std::string_view::npos;
        if (word.size() == 1 && std::string_view("+-*/(),<>?:!").find(word) == std::string_view::npos)
          refuse(quote(word));
        text += is_tight ? word + (word == "," ? " " : "") : " " + word + " ";
      }
    }
    return text;
  }

  static std::string function_named(std::string name) {
    for (const std::string_view prefix : {"native_", "half_"}) {
      if (name.starts_with(prefix)) name.erase(0, prefix.size());
    }
    static const std::map<std::string, std::string> renamed = {
        {"fabs", "abs"}, {"fmin", "min"}, {"fmax", "max"}, {"pown", "pow"}, {"powr", "pow"}};
    if (renamed.contains(name)) return renamed.at(name);
    if (!ExpressionParser::is_function(name)) refuse("the function " + quote(name));
    return name;
  }

  std::string meaning_of(const std::string& name) {
    if (meanings_.contains(name)) return *used_.insert(meanings_[name]).first;
    static const std::map<std::string, std::string> stencils = {{"laplacian", "lap({0})"},
                                                                {"bilaplacian", "bilap({0})"},
                                                                {"trilaplacian", "lap(bilap({0}))"},
                                                                {"x_gradient", "dx({0})"},
                                                                {"y_gradient", "dy({0})"},
                                                                {"z_gradient", "dz({0})"},
                                                                {"x_deriv2", "dxx({0})"},
                                                                {"y_deriv2", "dyy({0})"},
                                                                {"z_deriv2", "dzz({0})"},
                                                                {"x_deriv3", "dx(dxx({0}))"},
                                                                {"gradient_mag_squared", "grad_squared({0})"}};
    // Stencils read the state before the step, whatever has been assigned since.
    for (const std::string& chemical : chemicals()) {
      if (name.ends_with("_" + chemical)) {
        const auto stencil = stencils.find(name.substr(0, name.size() - 2));
        if (stencil != stencils.end()) return fmt::format(fmt::runtime(stencil->second), chemical);
      }
      if (!name.starts_with(chemical + "_")) continue;
      if (const auto p = neighbour_offset(std::string_view(name).substr(2)))
        return fmt::format("shift({}, {}, {}, {})", chemical, p->x, p->y, p->z);
    }
    refuse(quote(name));
  }

  const ReadyPattern& pattern_;
  std::string spacing_;
  std::map<std::string, std::string> meanings_;  // of Ready's names, as they stand
  std::set<std::string> taken_;
  std::set<std::string> used_;
  std::vector<std::pair<std::string, std::string>> definitions_;
  std::string declarations_;
};

}  // namespace

std::string free_name(std::string name) {
  return is_reserved(name) || ExpressionParser::is_built_in(name) || name == "in" ? name + "_" : std::move(name);
}

std::string ReadyPattern::equations() const { return Translator(*this).translate(); }

}  // namespace dynascope::reaction
