#include "tenon/interfaces/OptionReader.h"

#include "mlir/IR/Builders.h"
#include "tenon/interfaces/OpInterfaces.h"
#include "tenon/interfaces/driver/ErasureLog.h"

using namespace mlir;

namespace tenon {

void OptionReader::reject(StringRef name, const Twine &problem) {
  if (!refusal)
    refusal = refuse("option '" + name + "' " + problem);
}

const Binding *OptionReader::findBinding(StringRef name) const {
  const Binding *found = llvm::find_if(
      bindings, [&](const Binding &binding) { return binding.name == name; });
  return found == bindings.end() ? nullptr : found;
}

Attribute OptionReader::findAttribute(StringRef name) {
  if (name != allOptionsName && findBinding(allOptionsName)) {
    Attribute all;
    read(allOptionsName, all);
    if (auto dictionary = dyn_cast_if_present<DictionaryAttr>(all))
      if (Attribute value = dictionary.get(name))
        return value;
  }
  return scriptOp->getAttr(name);
}

std::optional<size_t> OptionReader::pickEntry(StringRef name,
                                              size_t entryCount) {
  if (entryCount == 1)
    return 0;
  if (entryCount == targetCount)
    return position;
  reject(name, llvm::formatv("has {0} entries, but takes one, or one for each "
                             "of the {1} targets",
                             entryCount, targetCount));
  return std::nullopt;
}

std::optional<int64_t> OptionReader::toInteger(StringRef name,
                                               Attribute value) {
  if (auto integer = dyn_cast<IntegerAttr>(value)) {
    Type type = integer.getType();
    bool isUnsigned = type.isUnsignedInteger() || type.isInteger(1);
    if (auto fitted = APSInt(integer.getValue(), isUnsigned).tryExtValue())
      return fitted;
  }
  reject(name, llvm::formatv("must be a 64-bit integer, not {0}", value));
  return std::nullopt;
}

void OptionReader::read(StringRef name, Attribute &value) {
  if (const Binding *binding = findBinding(name)) {
    if (auto entry = pickEntry(name, binding->params.size()))
      value = binding->params[*entry];
  } else if (Attribute attribute = findAttribute(name)) {
    value = attribute;
  }
}

void OptionReader::read(StringRef name, bool &value) {
  Attribute attribute;
  read(name, attribute);
  if (!attribute)
    return;
  if (isa<UnitAttr>(attribute))
    value = true;
  else if (auto integer = dyn_cast<IntegerAttr>(attribute))
    value = !integer.getValue().isZero();
  else
    reject(name, llvm::formatv("must be true or false, not {0}", attribute));
}

void OptionReader::read(StringRef name, std::optional<int64_t> &value) {
  Attribute attribute;
  read(name, attribute);
  if (attribute)
    value = toInteger(name, attribute);
}

void OptionReader::read(StringRef name, int64_t &value) {
  std::optional<int64_t> given;
  read(name, given);
  value = given.value_or(value);
}

void OptionReader::read(StringRef name, StringRef &value) {
  Attribute attribute;
  read(name, attribute);
  if (!attribute)
    return;
  if (auto string = dyn_cast<StringAttr>(attribute))
    value = string.getValue();
  else if (auto symbol = dyn_cast<FlatSymbolRefAttr>(attribute))
    value = symbol.getValue();
  else
    reject(name, llvm::formatv("must be a string, not {0}", attribute));
}

void OptionReader::read(StringRef name, Operation *&value) {
  const Binding *binding = findBinding(name);
  if (!binding)
    return;
  if (auto entry = pickEntry(name, binding->ops.size())) {
    value = binding->ops[*entry];
    if (log.wasErasedSince(value, 0))
      reject(name, "names an op that an earlier target's rewrite erased");
  }
}

void OptionReader::read(StringRef name, SmallVectorImpl<Operation *> &list) {
  if (const Binding *binding = findBinding(name)) {
    list.assign(binding->ops);
    llvm::erase_if(list,
                   [&](Operation *op) { return log.wasErasedSince(op, 0); });
  }
}

void OptionReader::read(StringRef name, SmallVectorImpl<Attribute> &list) {
  const Binding *binding = findBinding(name);
  if (binding && (binding->params.empty() ||
                  !isa<ArrayAttr, DenseI64ArrayAttr>(binding->params[0]))) {
    list.assign(binding->params);
    return;
  }
  Attribute attribute;
  read(name, attribute);
  if (!attribute)
    return;
  if (auto integers = dyn_cast<DenseI64ArrayAttr>(attribute))
    attribute = Builder(scriptOp).getI64ArrayAttr(integers.asArrayRef());
  if (auto array = dyn_cast<ArrayAttr>(attribute))
    list.assign(array.begin(), array.end());
  else
    reject(name, llvm::formatv("must be an array, not {0}", attribute));
}

void OptionReader::read(StringRef name, SmallVectorImpl<int64_t> &list) {
  if (!findBinding(name) && !findAttribute(name))
    return;
  SmallVector<Attribute> entries;
  read(name, entries);
  list.clear();
  for (Attribute entry : entries)
    list.push_back(toInteger(name, entry).value_or(0));
}

} // namespace tenon
