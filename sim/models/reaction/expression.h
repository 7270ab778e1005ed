// Parses formulas into a graph.
#pragma once

#include <functional>
#include <span>

#include "kernels/reaction/graph.h"
#include "sim/models/reaction/tokens.h"

namespace dynascope::reaction {

constexpr int kMaxTerms = 3000;

class ExpressionParser {
 public:
  struct Names {
    // Returns kNoNode for one that the text does not define.
    std::function<int(const Token&)> find;
    std::function<std::vector<std::string>()> list;
  };

  ExpressionParser(std::string_view text, Graph& graph, Names names)
      : text_(text), graph_(graph), names_(std::move(names)) {}

  // Of the formula from `first` to the next End. Names::find may call it again. Throws TextError.
  int parse(const Token* first);

  [[noreturn]] void fail(const Token& where, const std::string& why) const {
    throw TextError("equations", text_, where.at, why);
  }

  // Whether the language gives this name a value, such as x, or calls a function so.
  static bool is_built_in(std::string_view name);
  static bool is_function(std::string_view name);

 private:
  struct Cursor {
    const Token* next;
    std::span<const int> arguments;  // a, b and c, in the definition of a function
  };
  class Nested;

  bool take(std::string_view symbol);
  void expect(std::string_view symbol, const Token& opener);
  int choice();
  int binary(int level);
  int combine(const std::string& symbol, int a, int b);
  int unary();
  int power(int base, int exponent);
  int primary();
  int named(const Token& name);
  int built_in(const std::string& name);
  int call(const Token& name);
  int apply(const Token& name, const std::vector<int>& arguments);
  int special(const Token& name, const std::vector<int>& arguments);
  int expand(std::string_view definition, const std::vector<int>& arguments);

  std::string_view text_;
  Graph& graph_;
  Names names_;
  Cursor cursor_{};
  int depth_ = 0;
  int draws_ = 0;
};

}  // namespace dynascope::reaction
