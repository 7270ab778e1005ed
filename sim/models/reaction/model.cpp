#include "sim/models/reaction/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/files.h"
#include "sim/base/text.h"
#include "sim/models/reaction/expression.h"

namespace dynascope::reaction {
namespace {

using enum Token::Kind;

constexpr std::size_t kMaxPatterns = 64;

struct Statement {
  const Token* name;
  const Token* formula;
};

// Whether the tokens begin with these words. "N" stands for any name.
bool begins(const Token* token, std::initializer_list<std::string_view> words) {
  return std::ranges::all_of(words, [&](std::string_view word) {
    const Token& here = *token;
    token += here.kind == End ? 0 : 1;
    return word == "N" ? here.kind == Name : here.is(word);
  });
}

// Moves past a number with any sign.
std::optional<double> take_number(const Token*& token) {
  const bool is_signed = token->is("-") || token->is("+");
  if (token[is_signed ? 1 : 0].kind != Number) return std::nullopt;
  const double sign = token->is("-") ? -1 : 1;
  token += is_signed ? 2 : 1;
  return sign * token[-1].number;
}

class ModelParser {
 public:
  explicit ModelParser(std::string_view text)
      : tokens_(tokenise(text)),
        parser_(text, model_.system.formulas,
                {[this](const Token& name) { return find(name); }, [this] { return defined_names(); }}) {}

  Model parse() {
    for (const Token* token = tokens_.data(); token <= &tokens_.back(); ++token) {
      if (token->kind != End) sort_statement(token);
      while (token->kind != End) ++token;
    }
    if (model_.species.empty()) parser_.fail(tokens_.back(), "there is no equation. Write one such as du/dt = lap(u)");
    // The initial state comes first, so that editing a rate does not renumber its draws of noise.
    for (const Statement& start : starts_) add_start(start);
    for (const Statement& helper : helpers_) find(*helper.name);
    for (std::size_t i = 0; i < equations_.size(); ++i)
      model_.system.equations[i].formula = parser_.parse(equations_[i]);
    model_.exact.assign(equations_.size(), kNoNode);
    for (const Statement& exact : exacts_) {
      int& formula = model_.exact[species_of(*exact.name)];
      if (formula != kNoNode) parser_.fail(*exact.name, exact.name->text + " already has an exact solution");
      formula = parser_.parse(exact.formula);
    }
    for (const Token* pattern : patterns_) add_pattern(pattern);
    return std::move(model_);
  }

 private:
  static constexpr int kUnparsed = -2;
  static constexpr int kBeingParsed = -3;

  struct Definition {
    int node;
    const Token* formula = nullptr;
  };

  void sort_statement(const Token* t) {
    if (begins(t, {"N", "/", "dt", "="}) && t->text.size() > 1 && t->text[0] == 'd')
      return add_species(*t, t->text.substr(1), t + 4, false);
    if (begins(t, {"N", "'", "="})) return add_species(*t, t->text, t + 3, false);
    if (begins(t, {"next", "(", "N", ")", "="})) return add_species(t[2], t[2].text, t + 5, true);
    if (begins(t, {"exact", "(", "N", ")", "="})) return exacts_.push_back({t + 2, t + 5});
    if (begins(t, {"N", "(", "0", ")", "="})) return starts_.push_back({t, t + 5});
    if (begins(t, {"pattern", "N"})) return patterns_.push_back(t + 1);
    if (begins(t, {"N", "="})) return add_definition(t);
    parser_.fail(*t, t->kind == Symbol
                         ? "a line cannot begin with an operator. To go on from the line above, end that one with it"
                         : "a line must begin like du/dt = ..., u(0) = ... or k = ...");
  }

  void define(const Token& where, const std::string& name, Definition definition) {
    if (name == "t") parser_.fail(where, "t is the time. Choose another name");
    if (definition.formula == nullptr && is_reserved(name))
      parser_.fail(where, fmt::format("the name {} is taken by a setting. Choose another", quote(name)));
    if (defined_.emplace(name, definition).second) return;
    const bool is_species = std::ranges::count(model_.species, name) > 0;
    parser_.fail(where, fmt::format("{} is defined twice{}", quote(name),
                                    is_species ? fmt::format(". For its initial state, write {}(0) = ...", name) : ""));
  }

  void add_species(const Token& where, const std::string& name, const Token* formula, bool assigns) {
    if (equations_.size() == kMaxSpecies)
      parser_.fail(where, fmt::format("there are more species than the limit of {}", kMaxSpecies));
    // It names files, columns and keys.
    if (std::isdigit(static_cast<unsigned char>(name[0])) != 0 || name.ends_with("_exact") ||
        name.ends_with("_space_time") || !std::ranges::all_of(name, [](unsigned char c) { return c < 128; })) {
      parser_.fail(where, "a species' name must be plain letters and digits, and not end in _exact or _space_time");
    }
    define(where, name, {model_.system.formulas.read(static_cast<int>(equations_.size()))});
    model_.species.push_back(name);
    model_.system.equations.push_back({kNoNode, assigns});
    equations_.push_back(formula);
  }

  // A name for a bare number is a parameter. Any other stands for its formula.
  void add_definition(const Token* name) {
    const Token* token = name + 2;
    const std::optional<double> value = take_number(token);
    if (!value || (token->kind != End && !token->is("in"))) {
      define(*name, name->text, {kUnparsed, name + 2});
      return helpers_.push_back({name, name + 2});
    }
    NamedParameter parameter{name->text, *value, {}, {}, name[2].at, token[-1].past};
    if (const Token* start = token; token->is("in")) {
      const auto after = [&](std::string_view mark) { return token->is(mark) ? take_number(++token) : std::nullopt; };
      ++token;
      const std::optional<double> low = after("[");
      const std::optional<double> high = after(",");
      if (!low || !high || !(*low < *high) || !token->is("]") || token[1].kind != End) {
        parser_.fail(*start, "write the slider's range as in [low, high], with the lower number first");
      }
      parameter.range = {*low, *high};
      ++token;
    }
    parameter.help = token->text;
    if (model_.parameters.size() == kMaxNamedParameters) {
      parser_.fail(*name, fmt::format("there are more parameters than the limit of {}", kMaxNamedParameters));
    }
    define(*name, name->text,
           {model_.system.formulas.variable(variable::kParameter + static_cast<int>(model_.parameters.size()))});
    model_.parameters.push_back(parameter);
  }

  void add_start(const Statement& start) {
    const int species = species_of(*start.name);
    if (std::ranges::count(model_.starts, species, &Model::Start::species) > 0) {
      parser_.fail(*start.name, start.name->text + " already has an initial state");
    }
    const int formula = parser_.parse(start.formula);
    for (const Statement& later : starts_) {
      const unsigned bit = 1U << static_cast<unsigned>(species_of(*later.name));
      if (later.name > start.name && (model_.system.formulas.planes_read(formula) & bit) != 0) {
        parser_.fail(*start.name, fmt::format("{}(0) uses {}, so it must come after {}(0)", start.name->text,
                                              later.name->text, later.name->text));
      }
    }
    model_.starts.push_back({species, formula});
  }

  void add_pattern(const Token* token) {
    const Token& first = *token;
    Pattern pattern;
    for (; token->kind != End && !token->is(":"); ++token)
      pattern.name += (token != &first && token->at > token[-1].past ? " " : "") + token->text;
    if (pattern.name == "custom" || std::ranges::count(model_.patterns, pattern.name, &Pattern::name) > 0) {
      parser_.fail(first, fmt::format("the name {} is taken. Choose another", quote(pattern.name)));
    }
    if (model_.patterns.size() == kMaxPatterns)
      parser_.fail(first, fmt::format("there are more patterns than the limit of {}", kMaxPatterns));
    do {
      const Token* name = token->kind == End ? token : token + 1;
      const bool is_assignment = begins(name, {"N", "="});
      token = is_assignment ? name + 2 : name;
      const std::optional<double> value = is_assignment ? take_number(token) : std::nullopt;
      if (!value || (token->kind != End && !token->is(",")))
        parser_.fail(*token, "write a pattern as in pattern spots: F = 0.03, k = 0.062");
      const auto parameter = std::ranges::find(model_.parameters, name->text, &NamedParameter::name);
      if (parameter == model_.parameters.end())
        parser_.fail(*name, name->described() + " is not a parameter. Remove this pattern, or declare it");
      pattern.values.emplace_back(parameter - model_.parameters.begin(), *value);
    } while (token->kind != End);
    model_.patterns.push_back(pattern);
  }

  [[nodiscard]] int species_of(const Token& name) const {
    const auto found = std::ranges::find(model_.species, name.text);
    if (found == model_.species.end()) {
      parser_.fail(name,
                   fmt::format("{} is not a species: there is no line d{}/dt = ...", name.described(), name.text));
    }
    return static_cast<int>(found - model_.species.begin());
  }

  int find(const Token& name) {
    const auto found = defined_.find(name.text);
    if (found == defined_.end()) return kNoNode;
    Definition& definition = found->second;
    if (definition.node == kBeingParsed) parser_.fail(name, name.described() + " is defined in terms of itself");
    if (definition.node == kUnparsed) {
      definition.node = kBeingParsed;
      definition.node = parser_.parse(definition.formula);
    }
    return definition.node;
  }

  [[nodiscard]] std::vector<std::string> defined_names() const {
    std::vector<std::string> names;
    names.reserve(defined_.size());
    for (const auto& [name, definition] : defined_) names.push_back(name);
    return names;
  }

  std::vector<Token> tokens_;
  Model model_;
  ExpressionParser parser_;
  std::map<std::string, Definition> defined_;
  std::vector<const Token*> equations_;
  std::vector<Statement> starts_;
  std::vector<Statement> helpers_;
  std::vector<Statement> exacts_;
  std::vector<const Token*> patterns_;
};

}  // namespace

std::string Model::initial_state_signature() const {
  std::vector<std::string> writes_sample;
  std::string all;
  for (const Start& start : starts) {
    while (std::ssize(writes_sample) <= start.formula) {
      const Node& node = system.formulas[static_cast<int>(writes_sample.size())];
      const bool is_named = node.op == Op::Variable && node.index >= variable::kParameter;
      std::string text =
          fmt::format("{} {} {} {} {} {}", static_cast<int>(node.op),
                      is_named ? parameters[node.index - variable::kParameter].name : std::to_string(node.index),
                      node.value, node.offset.x, node.offset.y, node.offset.z);
      for (const int operand : node.operands) text += operand == kNoNode ? "" : writes_sample[operand];
      writes_sample.push_back(hash_bytes(text));
    }
    all += species[start.species] + writes_sample[start.formula];
  }
  return all;
}

Model parse_model(std::string_view text) { return ModelParser(text).parse(); }

}  // namespace dynascope::reaction
