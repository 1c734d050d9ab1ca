#include "tenon/tools/tune/Knobs.h"

#include "mlir/Dialect/Transform/TuneExtension/TuneExtensionOps.h"
#include "mlir/IR/Builders.h"
#include "tenon/tools/arrays/Error.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

using namespace mlir;
using llvm::Expected;
using transform::tune::AlternativesOp;
using transform::tune::KnobOp;

namespace tenon::tools {

constexpr size_t maxRangeOptions = 1 << 16;

/// Reads `{start = 2, stop = 16, step = 2}`, which ends before `stop`.
static SmallVector<Attribute> listRange(DictionaryAttr range) {
  auto read = [&](StringRef name) -> std::optional<int64_t> {
    auto number = range.getAs<IntegerAttr>(name);
    return number ? number.getValue().trySExtValue() : std::nullopt;
  };
  std::optional<int64_t> value = read("start"), stop = read("stop"),
                         step = range.contains("step") ? read("step") : 1;
  SmallVector<Attribute> values;
  while (value && stop && step > 0 && *value < *stop) {
    if (values.size() == maxRangeOptions)
      return {};
    values.push_back(
        IntegerAttr::get(range.getAs<IntegerAttr>("start").getType(), *value));
    value = llvm::checkedAdd(*value, *step);
  }
  return values;
}

/// Empty if the options are of no known form.
static SmallVector<Attribute> listOptions(Attribute options) {
  if (auto integers = dyn_cast<DenseI64ArrayAttr>(options))
    options =
        Builder(options.getContext()).getI64ArrayAttr(integers.asArrayRef());
  if (auto array = dyn_cast<ArrayAttr>(options))
    return SmallVector<Attribute>(array.getValue());
  if (auto range = dyn_cast<DictionaryAttr>(options))
    return listRange(range);
  return {};
}

static void gatherNumbers(Attribute value, std::vector<double> &numbers) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    numbers.push_back(integer.getValue().signedRoundToDouble());
  else if (auto real = dyn_cast<FloatAttr>(value);
           real && std::isfinite(real.getValueAsDouble()))
    numbers.push_back(real.getValueAsDouble());
  else if (auto entries = dyn_cast<DictionaryAttr>(value))
    for (NamedAttribute entry : entries)
      gatherNumbers(entry.getValue(), numbers);
  else
    for (Attribute element : listOptions(value))
      gatherNumbers(element, numbers);
}

void Knobs::add(Knob knob, StringRef name) {
  Axis axis;
  if (Attribute selected = knob.op->getAttr(knob.selectedName)) {
    axis.start = llvm::find(knob.values, selected) - knob.values.begin();
    if (axis.start == knob.values.size())
      knob.values.push_back(selected);
  }
  for (Attribute value : knob.values) {
    Axis::Option &option = axis.options.emplace_back();
    llvm::raw_string_ostream os(option.text);
    value.print(os << name << " = ", /*elideType=*/true);
    if (isa<KnobOp>(knob.op))
      gatherNumbers(value, option.numbers);
  }
  for (Region *region = knob.op->getParentRegion(); region && !axis.condition;
       region = region->getParentRegion())
    for (auto [position, outer] : llvm::enumerate(knobs))
      if (outer.op == region->getParentOp())
        axis.condition = {unsigned(position), region->getRegionNumber()};
  space.axes.push_back(std::move(axis));
  knobs.push_back(std::move(knob));
}

Expected<Knobs> Knobs::find(Operation *script) {
  Knobs found;
  Builder builder(script);
  WalkResult walked = script->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto knob = dyn_cast<KnobOp>(op)) {
      SmallVector<Attribute> values = listOptions(knob.getOptions());
      if (values.empty() && !knob.getSelected())
        return WalkResult(
            op->emitError("cannot list the options: give an array, or at most ")
            << maxRangeOptions << " as {start = ..., stop = ..., step = ...}");
      found.add({op, knob.getSelectedAttrName(), values}, knob.getName());
    } else if (auto choice = dyn_cast<AlternativesOp>(op);
               choice && !choice.getSelectedRegionParam()) {
      IntegerAttr selected = choice.getSelectedRegionAttrAttr();
      if (!op->getNumRegions())
        return WalkResult(op->emitError("there is no region to choose"));
      SmallVector<Attribute> values;
      for (int64_t region : llvm::seq<int64_t>(op->getNumRegions()))
        values.push_back(selected && selected.getValue() == region
                             ? selected
                             : builder.getI64IntegerAttr(region));
      found.add({op, choice.getSelectedRegionAttrAttrName(), values},
                choice.getName());
    }
    return WalkResult::advance();
  });
  if (walked.wasInterrupted())
    return makeError("the script has a choice that cannot be searched");
  return found;
}

void Knobs::select(const Point &point) const {
  for (auto [knob, option] : llvm::zip(knobs, point))
    knob.op->setAttr(knob.selectedName, knob.values[option]);
}

} // namespace tenon::tools
