// Takes typed values out of TOML tables, and remembers the line for a message. Faults are thrown as InputError.
#pragma once

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/base/settings.h"
#include "sim/base/text.h"

namespace dynascope {

using Entries = std::vector<std::pair<std::string, const toml::node*>>;

// In the file's order, which toml++ does not keep.
inline Entries entries_of(const toml::table& table) {
  Entries entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second->source().begin.line; });
  return entries;
}

// A list of numbers, quantities or formulas, or a table of such rows, as --set would have it.
inline std::string list_text(const std::string& key, const toml::array& array, int depth = 0) {
  std::string text;
  for (const toml::node& item : array) {
    if (!item.is_number() && !item.is_string() && !(item.is_array() && depth == 0))
      throw InputError(key + " must be a list of numbers, or a list of such lists");
    text += text.empty() ? "" : ", ";
    text += item.is_array()    ? list_text(key, *item.as_array(), 1)
            : item.is_string() ? item.as_string()->get()
                               : fmt::to_string(item.value_or(0.0));
  }
  return "[" + text + "]";
}

inline Value value_of(const std::string& key, const toml::node& node) {
  if (node.is_boolean()) return node.as_boolean()->get();
  if (node.is_integer()) return Index{node.as_integer()->get()};
  if (node.is_floating_point()) return node.as_floating_point()->get();
  if (node.is_string()) return node.as_string()->get();
  if (const toml::table* table = node.as_table()) {
    std::string text;
    for (const auto& [name, entry] : *table)
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name.str(), to_toml(value_of(key, entry)));
    return text;
  }
  const toml::array* array = node.as_array();
  if (array == nullptr) throw InputError(key + " must be a number, a word, true or false, or a list");
  if (array->size() != 3 || !std::all_of(array->begin(), array->end(), std::mem_fn(&toml::node::is_number)))
    return list_text(key, *array);
  return Double3{(*array)[0].value_or(0.0), (*array)[1].value_or(0.0), (*array)[2].value_or(0.0)};
}

class TomlReader {
 public:
  [[nodiscard]] long line() const { return line_; }

 protected:
  // Messages give the line of whatever was looked at last.
  void visit(const toml::node& node) { line_ = node.source().begin.line; }

  const toml::node& required(const toml::table& parent, const std::string& key) {
    visit(parent);
    if (!parent.contains(key)) throw InputError(fmt::format("the key '{}' is missing", key));
    visit(*parent.get(key));
    return *parent.get(key);
  }
  const toml::table& table(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_table()) throw InputError(fmt::format("{} must be a table, as in [{}]", key, key));
    return *parent.get(key)->as_table();
  }
  // Empty if the key is not there.
  std::vector<const toml::table*> tables(const toml::table& parent, const std::string& key, std::size_t max_count) {
    std::vector<const toml::table*> found;
    if (!parent.contains(key)) return found;
    const toml::array* list = required(parent, key).as_array();
    if (list == nullptr || !std::all_of(list->begin(), list->end(), std::mem_fn(&toml::node::is_table)))
      throw InputError(fmt::format("{0} must be a list of tables, as in [[{0}]]", key));
    if (list->size() > max_count) throw InputError(fmt::format("there are more than {} {}", max_count, key));
    for (const toml::node& node : *list) found.push_back(node.as_table());
    return found;
  }

  std::string text(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_string()) throw InputError(key + " must be text in quotes");
    return parent.get(key)->as_string()->get();
  }
  Index whole_number(const toml::table& parent, const std::string& key) {
    const toml::node& node = required(parent, key);
    const Index number = node.is_number() ? node.value_or(Index{-1}) : -1;
    if (number < 0) throw InputError(key + " must be a whole number, 0 or more, with no quotes");
    return number;
  }

  void allow_only(const toml::table& parent, const std::vector<std::string>& keys) {
    for (const auto& [key, node] : entries_of(parent)) {
      visit(*node);
      if (std::ranges::count(keys, key) == 0) {
        throw InputError(fmt::format("unknown key {}. {}", quote(key), suggest(key, keys)));
      }
    }
  }

  // Nested tables become dotted keys, unless they are the value of a text in the schema.
  static void flatten(const toml::table& parent, const std::string& prefix, Entries& flat,
                      const Schema* schema = nullptr) {
    for (const auto& [key, node] : entries_of(parent)) {
      const bool is_text = schema != nullptr && schema->has(prefix + key) && (*schema)[prefix + key].is_text;
      if (node->is_table() && !is_text) {
        flatten(*node->as_table(), prefix + key + ".", flat, schema);
      } else {
        flat.emplace_back(prefix + key, node);
      }
    }
  }

  std::vector<std::string> fill(Settings& settings, const toml::table& parent, std::string_view except = {}) {
    Entries flat;
    flatten(parent, "", flat);
    std::ranges::stable_partition(flat, [&](const auto& entry) {
      return settings.schema().declares_others(entry.first) || settings.schema().is_role_key(entry.first);
    });
    std::vector<std::string> keys;
    for (const auto& [key, node] : flat) {
      if (key == except) continue;
      visit(*node);
      settings.set(key, value_of(key, *node));
      keys.push_back(key);
    }
    return keys;
  }

  double number(const toml::table& parent, const std::string& key) {
    if (!required(parent, key).is_number()) throw InputError(key + " must be a number");
    return parent.get(key)->value_or(0.0);
  }

 private:
  long line_ = 1;
};

}  // namespace dynascope
