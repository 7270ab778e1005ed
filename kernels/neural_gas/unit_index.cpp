#include "kernels/neural_gas/unit_index.h"

#include <bit>

namespace dynascope::neural_gas {
namespace {

constexpr float kCellSpacings = 2.8F;

int table_size_for(int units) { return units + units / 4 + 1; }

}  // namespace

void UnitIndex::reserve(int units) {
  sorted_.reserve_uninitialised(units);
  table_.reserve_uninitialised(table_size_for(units));
  boxes_.reserve_uninitialised(units / 4 + 16);
}

Nearest UnitIndex::build(Sorter& sorter, const Unit* units, int slots, int alive, float spacing) {
  constexpr float kSpan = 2 * Quantiser::kReach;
  reserve(alive);
  const float across = clamp(kSpan / (kCellSpacings * spacing), 1.0F, (1U << Nearest::kMaxCellBits) - 1.0F);
  const auto cell_bits = static_cast<int>(std::bit_width(static_cast<unsigned>(across)));
  Nearest index{sorted_.data(),
                alive,
                {across / kSpan * (1U << Nearest::kFineBits), cell_bits + Nearest::kFineBits},
                table_.data(),
                static_cast<std::uint32_t>(table_size_for(alive)),
                boxes_.data(),
                1};
  while (index.boxes_on(index.levels - 1) > 8) ++index.levels;

  for_each(executor_, slots, KeyUnits{units, index.quantiser, sorter.prepare(slots)});
  const KeyedValues order = sorter.sort(3 * index.quantiser.bits + 1);
  executor_.fill(index.table, 0, index.table_size * sizeof(std::uint64_t));
  for_each(executor_, alive, FillCellTable{units, order, index});
  for (int level = 0; level < index.levels; ++level)
    for_each(executor_, index.boxes_on(level), BuildBoxLevel{index, level});
  return index;
}

}  // namespace dynascope::neural_gas
