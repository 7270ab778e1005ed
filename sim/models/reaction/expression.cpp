#include "sim/models/reaction/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "kernels/reaction/discretise.h"
#include "kernels/reaction/variables.h"
#include "sim/base/text.h"

namespace dynascope::reaction {
namespace {

using enum Token::Kind;

// One operation, or a definition in terms of a, b and c. With neither, ExpressionParser::special makes it.
struct Function {
  std::string_view name;
  std::size_t arguments;
  Op op = Op::Copy;
  std::string_view definition;
};

// clang-format off
const std::vector<Function>& functions() {
  static const std::vector<Function> all = {
    {"sqrt", 1, Op::SquareRoot}, {"exp", 1, Op::Exp}, {"expm1", 1, Op::ExpLessOne}, {"log", 1, Op::Log}, {"ln", 1, Op::Log},
    {"sin", 1, Op::Sine}, {"cos", 1, Op::Cosine}, {"tanh", 1, Op::Tanh}, {"atan", 1, Op::Arctan}, {"abs", 1, Op::Absolute},
    {"floor", 1, Op::Floor}, {"min", 2, Op::Minimum}, {"max", 2, Op::Maximum}, {"if", 3, Op::Select},
    {"gamma", 1, Op::Gamma}, {"mittag_leffler", 2, Op::MittagLeffler}, {"noise", 3, Op::Noise},
    {"lap", 1, Op::Laplacian}, {"laplacian", 1, Op::Laplacian}, {"div_grad", 2, Op::DivGrad},
    {"noise", 0}, {"shift", 4}, {"order", 1}, {"bilap", 1},
    {"noise", 1, {}, "noise(a, 0, 0)"},
    {"noise", 2, {}, "noise(a, b, 0)"},
    {"normal", 0, {}, "sqrt(-2*log(1 - noise()))*cos(2*pi*noise())"},
    {"pow", 2, {}, "a^b"},
    {"cbrt", 1, {}, "sign(a)*abs(a)^(1/3)"},
    {"log2", 1, {}, "log(a)/log(2)"},
    {"log10", 1, {}, "log(a)/log(10)"},
    {"tan", 1, {}, "sin(a)/cos(a)"},
    {"asin", 1, {}, "atan(a/sqrt((1 - a)*(1 + a)))"},
    {"acos", 1, {}, "2*atan(sqrt((1 - a)/(1 + a)))"},
    {"atan2", 2, {}, "(a == 0 ? 0 : atan(a/(b + 0))) + (b < 0)*(a < 0 ? -pi : pi)"},
    {"sinh", 1, {}, "(expm1(a) - expm1(-a))/2"},
    {"cosh", 1, {}, "(exp(a) + exp(-a))/2"},
    {"sech", 1, {}, "1/cosh(a)"},
    {"ceil", 1, {}, "-floor(-a)"},
    {"round", 1, {}, "sign(a)*floor(abs(a) + 0.5)"},
    {"trunc", 1, {}, "sign(a)*floor(abs(a))"},
    {"sign", 1, {}, "(a > 0) - (a < 0)"},
    {"mod", 2, {}, "a - b*floor(a/b)"},
    {"fmod", 2, {}, "a - b*trunc(a/b)"},
    {"step", 1, {}, "a >= 0"},
    {"step", 2, {}, "b >= a"},
    {"clamp", 3, {}, "min(max(a, b), c)"},
    {"mix", 3, {}, "a + (b - a)*c"},
    {"smoothstep", 3, {}, "clamp((c - a)/(b - a), 0, 1)^2*(3 - 2*clamp((c - a)/(b - a), 0, 1))"},
    {"hypot", 2, {}, "sqrt(a^2 + b^2)"},
    {"hypot", 3, {}, "sqrt(a^2 + b^2 + c^2)"},
    {"dx", 1, {}, "(shift(a, 1, 0, 0) - shift(a, -1, 0, 0))/(2*h)"},
    {"dy", 1, {}, "(shift(a, 0, 1, 0) - shift(a, 0, -1, 0))/(2*h)"},
    {"dz", 1, {}, "(shift(a, 0, 0, 1) - shift(a, 0, 0, -1))/(2*h)"},
    {"dxx", 1, {}, "((shift(a, 1, 0, 0) - a) + (shift(a, -1, 0, 0) - a))/h^2"},
    {"dyy", 1, {}, "((shift(a, 0, 1, 0) - a) + (shift(a, 0, -1, 0) - a))/h^2"},
    {"dzz", 1, {}, "((shift(a, 0, 0, 1) - a) + (shift(a, 0, 0, -1) - a))/h^2"},
    {"grad_squared", 1, {}, "dx(a)^2 + dy(a)^2 + dz(a)^2"}};
  return all;
}
// clang-format on

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> names = {"x", "y", "z", "Lx", "Ly", "Lz", "t", "dt", "h", "pi"};
  return names;
}

// From the loosest to the tightest.
const std::vector<std::vector<std::string_view>>& operator_levels() {
  static const std::vector<std::vector<std::string_view>> levels = {
      {"||"}, {"&&"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/"}};
  return levels;
}
constexpr int kComparisons = 2;

}  // namespace

class ExpressionParser::Nested {
 public:
  explicit Nested(ExpressionParser& parser) : parser_(parser) {
    // A definition's tokens have no place in the user's text, and it nests only a little.
    if (++parser.depth_ > kMaxNesting && parser.cursor_.arguments.data() == nullptr) {
      parser.fail(*parser.cursor_.next, fmt::format("the formula nests deeper than the limit of {}", kMaxNesting));
    }
  }
  ~Nested() { --parser_.depth_; }
  Nested(const Nested&) = delete;
  Nested& operator=(const Nested&) = delete;

 private:
  ExpressionParser& parser_;
};

bool ExpressionParser::is_built_in(std::string_view name) { return std::ranges::count(built_in_names(), name) > 0; }
bool ExpressionParser::is_function(std::string_view name) {
  return std::ranges::count(functions(), name, &Function::name) > 0;
}

int ExpressionParser::parse(const Token* first) {
  const Cursor outer = std::exchange(cursor_, {first});
  const int node = choice();
  if (const Token& extra = *cursor_.next; extra.kind != End) {
    if (extra.is(")")) fail(extra, "this ')' closes nothing");
    if (extra.is("=")) fail(extra, "a line takes one '='. Is the line before it unfinished? To compare, write ==");
    fail(extra, fmt::format("an operator is missing before {}. Write products with *", extra.described()));
  }
  cursor_ = outer;
  return node;
}

bool ExpressionParser::take(std::string_view symbol) {
  if (cursor_.next->kind != Symbol || !cursor_.next->is(symbol)) return false;
  ++cursor_.next;
  return true;
}

void ExpressionParser::expect(std::string_view symbol, const Token& opener) {
  if (take(symbol)) return;
  const Token& found = *cursor_.next;
  const bool on_same_line = text_.substr(opener.at, found.at - opener.at).find('\n') == std::string_view::npos;
  if (found.kind == End || !on_same_line) fail(opener, fmt::format("this {} has no '{}'", opener.described(), symbol));
  fail(found, fmt::format("an operator or '{}' is missing before {}", symbol, found.described()));
}

int ExpressionParser::choice() {
  const int condition = binary(0);
  const Token& mark = *cursor_.next;
  if (!take("?")) return condition;
  const Nested nested(*this);
  const int if_so = choice();
  expect(":", mark);
  return graph_.make(Op::Select, condition, if_so, choice());
}

int ExpressionParser::binary(int level) {
  if (level == std::ssize(operator_levels())) return unary();
  int left = binary(level + 1);
  for (int count = 0;; ++count) {
    const Token& symbol = *cursor_.next;
    if (!std::ranges::any_of(operator_levels()[level], [&](std::string_view candidate) { return take(candidate); }))
      return left;
    if (level == kComparisons && count > 0) fail(symbol, "comparisons cannot be chained. Join them with &&");
    const int right = binary(level + 1);
    left = combine(symbol.text, left, right);
  }
}

int ExpressionParser::combine(const std::string& symbol, int a, int b) {
  if (symbol == "+") return graph_.make(Op::Add, a, b);
  if (symbol == "-") return graph_.make(Op::Subtract, a, b);
  if (symbol == "*") return graph_.make(Op::Multiply, a, b);
  if (symbol == "/") return graph_.make(Op::Divide, a, b);
  if (symbol == "==") return graph_.make(Op::Equal, a, b);
  if (symbol == "!=") return expand("!(a == b)", {a, b});
  if (symbol == "&&") return expand("a ? !!b : 0", {a, b});
  if (symbol == "||") return expand("a ? 1 : !!b", {a, b});
  if (symbol[0] == '>') std::swap(a, b);
  return graph_.make(symbol.size() == 1 ? Op::Less : Op::LessOrEqual, a, b);
}

// -a^b is -(a^b), and a^b^c is a^(b^c).
int ExpressionParser::unary() {
  const Nested nested(*this);
  if (take("+")) return unary();
  if (take("∇²")) return graph_.make(Op::Laplacian, unary());
  if (take("!")) {
    const int operand = unary();
    return graph_.make(Op::Equal, operand, graph_.constant(0));
  }
  if (take("-")) {
    const int operand = unary();
    return graph_[operand].op == Op::Constant ? graph_.constant(-graph_[operand].value)
                                              : graph_.make(Op::Negate, operand);
  }
  const int base = primary();
  if (take("²")) return power(base, graph_.constant(2));
  if (take("³")) return power(base, graph_.constant(3));
  return take("^") ? power(base, unary()) : base;
}

int ExpressionParser::power(int base, int exponent) {
  const double value = graph_[exponent].value;
  if (graph_[exponent].op == Op::Constant && value == 0.5) return graph_.make(Op::SquareRoot, base);
  if (graph_[exponent].op != Op::Constant || value != std::floor(value) || std::abs(value) > 64) {
    return graph_.make(Op::Power, base, exponent);
  }
  int product = kNoNode;
  for (auto rest = static_cast<int>(std::abs(value)); rest > 0; rest /= 2) {
    if (rest % 2 == 1) product = product == kNoNode ? base : graph_.make(Op::Multiply, product, base);
    if (rest > 1) base = graph_.make(Op::Multiply, base, base);
  }
  if (product == kNoNode) return graph_.constant(1);
  return value > 0 ? product : graph_.make(Op::Divide, graph_.constant(1), product);
}

int ExpressionParser::primary() {
  const Token& token = *cursor_.next;
  if (graph_.size() > kMaxTerms && cursor_.arguments.data() == nullptr) {
    fail(token, fmt::format("the equations have more than the limit of {} terms", kMaxTerms));
  }
  if (take("(")) {
    const int inner = choice();
    expect(")", token);
    return inner;
  }
  if (token.kind != Number && token.kind != Name) {
    fail(token, fmt::format("a number, a name or '(' is missing before {}", token.described()));
  }
  ++cursor_.next;
  if (token.kind == Number) return graph_.constant(token.number);
  return cursor_.next->is("(") ? call(token) : named(token);
}

int ExpressionParser::built_in(const std::string& name) {
  const auto place = static_cast<int>(std::ranges::find(built_in_names(), name) - built_in_names().begin());
  if (name == "pi") return graph_.constant(std::numbers::pi);
  if (name == "t") return graph_.variable(variable::kTime);
  if (name == "dt") return graph_.variable(variable::kTimeStep);
  const int spacing = graph_.variable(variable::kSpacing);
  if (name == "h") return spacing;
  if (place >= 3) return graph_.variable(variable::kLength + place - 3);
  const int position = graph_.position(place);
  return graph_.make(Op::MultiplyAdd, spacing, position, graph_.variable(variable::kOrigin + place));
}

int ExpressionParser::named(const Token& name) {
  if (cursor_.arguments.data() != nullptr)
    return is_built_in(name.text) ? built_in(name.text) : cursor_.arguments[name.text[0] - 'a'];
  if (const int node = names_.find(name); node != kNoNode) return node;
  if (is_built_in(name.text)) return built_in(name.text);
  std::vector<std::string> known = names_.list();
  known.insert(known.end(), built_in_names().begin(), built_in_names().end());
  const std::string hint = suggest(name.text, known);
  fail(name, fmt::format("unknown name {}. {}{}To make it a parameter, add a line such as {} = 1", name.described(),
                         is_function(name.text) ? "A function needs brackets. " : "",
                         hint.starts_with("Did") && name.text.size() > 1 ? hint + " " : "", name.text));
}

int ExpressionParser::call(const Token& name) {
  if (!is_function(name.text)) {
    if (is_built_in(name.text) || std::ranges::count(names_.list(), name.text) > 0) {
      fail(*cursor_.next,
           fmt::format("{} is not a function. For a product, write {}*(...)", name.described(), name.text));
    }
    std::vector<std::string> known;
    for (const Function& function : functions()) known.emplace_back(function.name);
    fail(name, fmt::format("unknown function {}. {}", name.described(), suggest(name.text, known)));
  }
  const Token& opener = *cursor_.next++;
  std::vector<int> arguments;
  if (!take(")")) {
    do {
      arguments.push_back(choice());
    } while (take(","));
    expect(")", opener);
  }
  return apply(name, arguments);
}

int ExpressionParser::apply(const Token& name, const std::vector<int>& arguments) {
  std::vector<std::size_t> counts;
  for (const Function& function : functions()) {
    if (function.name != name.text) continue;
    counts.push_back(function.arguments);
    if (function.arguments != arguments.size()) continue;
    if (!function.definition.empty()) return expand(function.definition, arguments);
    if (function.op == Op::Copy) return special(name, arguments);
    Node node{function.op};
    std::ranges::copy(arguments, node.operands.begin());
    const int added = graph_.add(node);
    if ((node.op == Op::Gamma || node.op == Op::MittagLeffler) && !graph_.is_uniform(added)) {
      fail(name, name.text + " takes only numbers, parameters and t, not what varies from cell to cell");
    }
    return added;
  }
  std::ranges::sort(counts);
  fail(name, fmt::format("{} takes {} argument{}, not {}", name.text, fmt::join(counts, " or "),
                         counts.back() == 1 ? "" : "s", arguments.size()));
}

int ExpressionParser::special(const Token& name, const std::vector<int>& arguments) {
  if (name.is("noise")) {
    return graph_.add({Op::StepNoise, {graph_.position(0), graph_.position(1), graph_.position(2), kNoNode}, ++draws_});
  }
  if (name.is("bilap")) {
    const int inner = graph_.add({Op::Laplacian, {arguments[0], kNoNode, kNoNode, kNoNode}, InnerOfTwo});
    return graph_.add({Op::Laplacian, {inner, kNoNode, kNoNode, kNoNode}, OuterOfTwo});
  }
  if (name.is("order")) {
    if (graph_[arguments[0]].op != Op::Read) fail(name, "order takes the name of a species");
    return graph_.variable(variable::kOrder + graph_[arguments[0]].index);
  }
  Node shift{Op::Shift, {arguments[0], kNoNode, kNoNode, kNoNode}};
  for (int axis = 0; axis < 3; ++axis) {
    const Node& cells = graph_[arguments[1 + axis]];
    if (cells.op != Op::Constant || cells.value != std::floor(cells.value) ||
        std::abs(cells.value) > Discretiser::kMaxReach) {
      fail(name, fmt::format("shift takes a formula and three whole numbers of cells, each within the limit of ±{}",
                             Discretiser::kMaxReach));
    }
    shift.offset[axis] = static_cast<int>(cells.value);
  }
  return graph_.add(shift);
}

int ExpressionParser::expand(std::string_view definition, const std::vector<int>& arguments) {
  const std::vector<Token> tokens = tokenise(definition);
  std::array<int, 3> bound{};
  std::ranges::copy(arguments, bound.begin());
  const Cursor outer = std::exchange(cursor_, {tokens.data(), bound});
  const int node = choice();
  cursor_ = outer;
  return node;
}

}  // namespace dynascope::reaction
