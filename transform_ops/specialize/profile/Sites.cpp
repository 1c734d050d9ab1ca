#include "tenon/transform_ops/specialize/profile/Sites.h"

#include "tenon/interfaces/PinnableTypeInterface.h"
#include "llvm/Support/JSON.h"

using namespace mlir;

namespace tenon {

constexpr StringLiteral countingMark = "tenon.count_values";

Location markAsCounting(Location location) {
  return NameLoc::get(StringAttr::get(location.getContext(), countingMark),
                      location);
}

static bool isCounting(Operation *op) {
  auto named = dyn_cast<NameLoc>(op->getLoc());
  return named && named.getName() == countingMark;
}

static bool isCountable(Type type) {
  if (isa<RankedTensorType, MemRefType>(type))
    return !cast<ShapedType>(type).hasStaticShape();
  return type.isIndex() ||
         (type.isSignlessIntOrFloat() && isa<PinnableTypeInterface>(type) &&
          !type.isInteger(0) && type.getIntOrFloatBitWidth() <= 64);
}

static bool isCountedByDefault(Type type) {
  return isCountable(type) && !isa<FloatType>(type);
}

bool isProfiledByDefault(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && function.isPublic() && !function.isExternal() &&
         llvm::any_of(function.front().getArgumentTypes(), isCountedByDefault);
}

static std::string toUnicode(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

static std::string spell(const Quantity &quantity, const Twine &source) {
  std::string size = quantity.dimension
                         ? llvm::formatv("size {0} of ", *quantity.dimension)
                         : std::string();
  return toUnicode(
      llvm::formatv("{0}{1}: {2}", size, source.str(), quantity.value.getType())
          .str());
}

static void addQuantities(Site &site, Value value, const Twine &source) {
  auto add = [&](Quantity quantity) {
    site.quantities.push_back(quantity);
    site.names.push_back(spell(quantity, source));
  };
  auto shaped = dyn_cast<ShapedType>(value.getType());
  if (!shaped)
    return add({value});
  for (int64_t dimension : llvm::seq(shaped.getRank()))
    if (shaped.isDynamicDim(dimension))
      add({value, dimension});
}

static std::string spellArgument(Value argument) {
  return llvm::formatv("argument {0}",
                       cast<BlockArgument>(argument).getArgNumber());
}

SiteFinder::Number SiteFinder::getNumber(Operation *op,
                                         FunctionOpInterface function) {
  if (!numbers.contains(op)) {
    DenseMap<OperationName, SmallVector<Operation *>> namesakes;
    function->walk<WalkOrder::PreOrder>([&](Operation *other) {
      if (other == op || !isCounting(other))
        namesakes[other->getName()].push_back(other);
    });
    for (auto &ops : llvm::make_second_range(namesakes))
      for (auto [position, other] : llvm::enumerate(ops))
        numbers[other] = {function.getNameAttr(), unsigned(position) + 1,
                          unsigned(ops.size())};
  }
  return numbers.at(op);
}

Verdict<Site> SiteFinder::find(Operation *target) {
  auto function = dyn_cast<FunctionOpInterface>(target);
  if (!function && target->getNumResults() != 1)
    return refuse("the op is not a function, and has {0} results, not one; aim "
                  "a value handle at the value",
                  target->getNumResults())
        .neverApplies();
  if (!function)
    return find(target->getResult(0));
  if (function.isExternal())
    return refuse("the function has no body").neverApplies();

  // Where `pin` can't have them all, it prefers the earlier ones: the sizes.
  Site site{toUnicode(function.getName()), {}, {}};
  for (bool takesSizes : {true, false})
    for (Value argument : function.getArguments())
      if (isCountedByDefault(argument.getType()) &&
          isa<ShapedType>(argument.getType()) == takesSizes)
        addQuantities(site, argument, spellArgument(argument));
  if (site.quantities.empty())
    return refuse("no argument is an integer or has a dynamic size")
        .neverApplies();
  return site;
}

/// Counts through all the blocks of the owner's regions.
static unsigned getPositionInOwner(BlockArgument argument) {
  unsigned position = argument.getArgNumber();
  for (Region &region : argument.getOwner()->getParentOp()->getRegions())
    for (Block &block : region) {
      if (&block == argument.getOwner())
        return position;
      position += block.getNumArguments();
    }
  llvm_unreachable("a block is in a region of its parent");
}

Verdict<Site> SiteFinder::find(Value value) {
  auto function =
      value.getParentRegion()->getParentOfType<FunctionOpInterface>();
  if (!function)
    return refuse("the target is not in a function");
  if (!isCountable(value.getType()))
    return refuse("'{0}' is not a signless integer or a float of up to 64 "
                  "bits, an index, or a type with a dynamic size",
                  value.getType());

  // These have the names that they have when their whole function is counted.
  auto isArgument = [&](Value other) {
    return isa<BlockArgument>(other) &&
           other.getParentBlock() == &function.front();
  };
  Site site{toUnicode(function.getName()), {}, {}};
  if (isArgument(value)) {
    addQuantities(site, value, spellArgument(value));
    return site;
  }
  if (std::optional<Quantity> size = Quantity::findSize(value);
      size && isArgument(size->value) &&
      value.getParentBlock() == &function.front()) {
    site.quantities.push_back({value});
    site.names.push_back(spell(*size, spellArgument(size->value)));
    return site;
  }

  auto result = dyn_cast<OpResult>(value);
  Operation *owner =
      result ? result.getOwner() : value.getParentBlock()->getParentOp();
  Number number = getNumber(owner, function);
  site.function = toUnicode(number.function);
  addQuantities(
      site, value,
      llvm::formatv("{0} {1} of {2} ({3} of {4})",
                    result ? "result" : "block argument",
                    result ? result.getResultNumber()
                           : getPositionInOwner(cast<BlockArgument>(value)),
                    owner->getName(), number.position, number.total));
  return site;
}

} // namespace tenon
