// How a solver lists its state. The one list drives snapshots, checkpoints and the hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/core/portable.h"
#include "kernels/core/slab.h"

namespace dynascope {

enum class Element : std::uint8_t { Float32, Int32, Float64, Int64 };

constexpr std::size_t element_bytes(Element element) {
  return element == Element::Float32 || element == Element::Int32 ? 4 : 8;
}

struct StateEntry {
  std::string name;
  Element element;
  void* data;
  Index count;
  bool on_host;  // otherwise in the executor's memory
  // Of a split grid: the elements that this process has. Any other entry is the same in all of them.
  std::optional<std::pair<Index, Index>> own;
  // A checkpoint may lack it, and then it keeps the value that it has in a new run.
  bool is_optional = false;
  // Of a table with a row for each object: their names.
  std::span<const std::string> rows;

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(count) * element_bytes(element); }
};

// A visitor either reads each entry or overwrites it. So list a size before the arrays that depend on it, and make
// room in between.
class StateVisitor {
 public:
  virtual ~StateVisitor() = default;
  virtual void visit(const StateEntry& entry) = 0;
  [[nodiscard]] virtual bool overwrites() const { return false; }
  // For migrations: the numbers that an earlier release stored under a name that is no longer listed, or none.
  virtual std::vector<double> former(const std::string& /*name*/) { return {}; }

  void value(const std::string& name, double& value) { visit({name, Element::Float64, &value, 1, true}); }
  void value(const std::string& name, Index& value) { visit({name, Element::Int64, &value, 1, true}); }
  void optional_value(const std::string& name, double& value) {
    visit({name, Element::Float64, &value, 1, true, {}, true});
  }
  void array(const std::string& name, float* values, Index count) {
    visit({name, Element::Float32, values, count, false});
  }
  void array(const std::string& name, double* values, Index count) {
    visit({name, Element::Float64, values, count, false});
  }
  void host_array(const std::string& name, double* values, Index count) {
    visit({name, Element::Float64, values, count, true});
  }
  void object_rows(const std::string& name, double* values, Index row_length, std::span<const std::string> objects) {
    visit({name, Element::Float64, values, row_length * std::ssize(objects), true, {}, true, objects});
  }
  // An array with this many bytes for each cell of a grid.
  void layers(const std::string& name, Element element, void* values, const Slab& own, int cell_bytes) {
    const auto elements = [&](Index cells) {
      return (cells * cell_bytes + 3) / static_cast<Index>(element_bytes(element));
    };
    StateEntry entry{name, element, values, elements(own.cells_before(own.cells[own.axis])), false};
    if (!own.is_whole()) entry.own = {elements(own.cells_before(own.first)), elements(own.cells_before(own.past))};
    visit(entry);
  }
  // Records made of 4-byte members are stored as words.
  template <class Record>
  void records(const std::string& name, Record* values, Index count) {
    static_assert(std::is_trivially_copyable_v<Record> && alignof(Record) == 4);
    visit({name, Element::Int32, values, count * static_cast<Index>(sizeof(Record) / 4), false});
  }
};

// For a solver with several parts of one kind.
class PrefixedVisitor : public StateVisitor {
 public:
  PrefixedVisitor(StateVisitor& inner, std::string prefix) : inner_(inner), prefix_(std::move(prefix)) {}

  void visit(const StateEntry& entry) override {
    StateEntry renamed = entry;
    renamed.name = prefix_ + entry.name;
    inner_.visit(renamed);
  }
  [[nodiscard]] bool overwrites() const override { return inner_.overwrites(); }

 private:
  StateVisitor& inner_;
  std::string prefix_;
};

// For state that checkpoints of an earlier release lack.
class OptionalVisitor : public StateVisitor {
 public:
  explicit OptionalVisitor(StateVisitor& inner) : inner_(inner) {}

  void visit(const StateEntry& entry) override {
    StateEntry optional = entry;
    optional.is_optional = true;
    inner_.visit(optional);
  }
  [[nodiscard]] bool overwrites() const override { return inner_.overwrites(); }

 private:
  StateVisitor& inner_;
};

}  // namespace dynascope
