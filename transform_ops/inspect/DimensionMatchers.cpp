#include "tenon/transform_ops/inspect/DimensionMatchers.h"

#include "tenon/analysis/index/Bounds.h"

using namespace mlir;

namespace tenon {

/// A bound past this says no more than that an index has 64 bits.
constexpr int64_t maxBound = int64_t(1) << 62;

void SizeOptions::read(OptionReader &reader) {
  reader.read("operand", operand);
  reader.read("dim", dim);
}

void DimBounds::Options::read(OptionReader &reader) {
  SizeOptions::read(reader);
  reader.read("lower", lower);
  reader.read("upper", upper);
}

void DimMultipleOf::Options::read(OptionReader &reader) {
  SizeOptions::read(reader);
  reader.read("factor", factor);
  if (factor < 1)
    reader.reject("factor", "is required, and must be positive");
}

namespace {

struct Size {
  LinearForm read(Value value, Bounds &bounds) const {
    return dim ? bounds.sizeOf(value, *dim) : bounds.of(value);
  }

  std::optional<int64_t> dim;
  std::string name;
};

} // namespace

static Verdict<Value> findValue(Operation *op, const SizeOptions &options) {
  if (!options.operand) {
    if (op->getNumResults() != 1)
      return refuse("the op has {0} results, not one; set 'operand' or use a "
                    "value handle",
                    op->getNumResults());
    return Value(op->getResult(0));
  }
  if (*options.operand < 0 || *options.operand >= op->getNumOperands())
    return refuse("there is no operand {0}: the op has {1}", *options.operand,
                  op->getNumOperands());
  return op->getOperand(*options.operand);
}

static Verdict<Size> findSize(Value value, std::optional<int64_t> dim) {
  if (!dim) {
    if (!value.getType().isIndex())
      return refuse("without 'dim' the value must be an index, not '{0}'",
                    value.getType());
    return Size{std::nullopt, "the value"};
  }
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type || !type.hasRank() || *dim >= type.getRank() ||
      *dim < -type.getRank())
    return refuse("'{0}' has no dimension {1}", value.getType(), *dim);
  int64_t position = *dim < 0 ? *dim + type.getRank() : *dim;
  if (auto vector = dyn_cast<VectorType>(type))
    if (vector.getScalableDims()[position])
      return refuse("dimension {0} is scalable", position);
  return Size{position, "dimension " + std::to_string(position)};
}

Verdict<DimBounds::Plan> DimBounds::analyze(Operation *target,
                                            const Options &options) {
  Verdict<Value> value = findValue(target, options);
  if (value.isRefused())
    return value.takeRefusal();
  return analyze(*value, options);
}

Verdict<DimBounds::Plan> DimBounds::analyze(Value value,
                                            const Options &options) {
  Verdict<Size> size = findSize(value, options.dim);
  if (size.isRefused())
    return size.takeRefusal();
  Bounds bounds;
  LinearForm form = size->read(value, bounds);
  std::optional<int64_t> lower = bounds.findLeast(form);
  std::optional<int64_t> upper = bounds.findGreatest(form);
  if (lower < -maxBound && lower != upper)
    lower.reset();
  if (upper > maxBound && lower != upper)
    upper.reset();
  if (options.lower && !lower)
    return refuse("{0} has no known lower bound", size->name);
  if (options.lower && *lower < *options.lower)
    return refuse("{0} may be as small as {1}, which is less than {2}",
                  size->name, *lower, *options.lower);
  if (options.upper && !upper)
    return refuse("{0} has no known upper bound", size->name);
  if (options.upper && *upper > *options.upper)
    return refuse("{0} may be as large as {1}, which is more than {2}",
                  size->name, *upper, *options.upper);
  Builder builder(value.getContext());
  return Plan{builder.getI64IntegerAttr(lower.value_or(INT64_MIN)),
              builder.getI64IntegerAttr(upper.value_or(INT64_MAX))};
}

Verdict<DimMultipleOf::Plan> DimMultipleOf::analyze(Operation *target,
                                                    const Options &options) {
  Verdict<Value> value = findValue(target, options);
  if (value.isRefused())
    return value.takeRefusal();
  return analyze(*value, options);
}

Verdict<DimMultipleOf::Plan> DimMultipleOf::analyze(Value value,
                                                    const Options &options) {
  Verdict<Size> size = findSize(value, options.dim);
  if (size.isRefused())
    return size.takeRefusal();
  Bounds bounds;
  if (!bounds.isMultipleOf(size->read(value, bounds), options.factor))
    return refuse("{0} is not known to be a multiple of {1}", size->name,
                  options.factor);
  return Plan{};
}

} // namespace tenon
