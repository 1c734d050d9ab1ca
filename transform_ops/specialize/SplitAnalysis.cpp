// What `SplitOnConstant` copies, and whether it may.

#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "tenon/analysis/safety/Poison.h"
#include "tenon/interfaces/PinnableTypeInterface.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"
#include "tenon/transform_ops/specialize/SplitOnConstant.h"
#include "llvm/ADT/DepthFirstIterator.h"

using namespace mlir;

namespace tenon {

void SplitOnConstant::Options::read(OptionReader &reader) {
  reader.read("constants", constants);
  counted.read(reader);
  if (counted.profile && !constants.empty())
    reader.reject("constants", "can't be given with a 'profile'");
  reader.read("until_last_use", untilLastUse);
  reader.read("assume_defined", assumeDefined);
  reader.read("max_copies", maxCopies);
  reader.read("max_ops", maxOps);
  if (maxCopies < 0 || maxOps < 0)
    reader.reject(maxCopies < 0 ? "max_copies" : "max_ops",
                  "must not be negative");
}

static size_t countAnnotatedConstants(Operation *op) {
  auto entries = dyn_cast_if_present<ArrayAttr>(
      op->getDiscardableAttr(SplitOnConstant::annotation));
  return entries && op->getNumResults() == 1 ? entries.size() : 0;
}

/// Counts what a split will copy, by the time that the annotations in the
/// copied code are honoured too. It stops at the first op past a limit.
class SplitOnConstant::Budget {
public:
  Budget(const SplitOnConstant &rule, const Options &options,
         size_t constantCount, uint64_t earlierCopies)
      : rule(rule), options(options), earlierCopies(earlierCopies),
        versions(constantCount + 1) {}

  std::optional<Refusal> check() { return checkVersions(versions, nullptr); }
  std::optional<Refusal> add(Operation *op) { return add(op, versions); }
  uint64_t getMostVersions() const { return mostVersions; }

private:
  std::optional<Refusal> checkVersions(uint64_t count, Operation *cause) {
    mostVersions = std::max(mostVersions, count);
    if (llvm::SaturatingAdd(count - 1, earlierCopies) <=
        uint64_t(options.maxCopies))
      return std::nullopt;
    Refusal refusal = refuse("some code would be copied more than {0} times; "
                             "raise 'max_copies' or set 'until_last_use'",
                             options.maxCopies);
    if (!cause)
      return refusal;
    return std::move(refusal).note(cause, "this split multiplies the copies");
  }

  /// `count` is the number of versions of `op`, and becomes that of the next.
  std::optional<Refusal> add(Operation *op, uint64_t &count) {
    copiedOps = llvm::SaturatingAdd(copiedOps, count - 1);
    if (copiedOps > uint64_t(options.maxOps))
      return refuse("the copies would hold more than {0} ops; raise 'max_ops' "
                    "or set 'until_last_use'",
                    options.maxOps)
          .note(op, "the limit is reached here");
    if (auto made = rule.dispatches.find(op); made != rule.dispatches.end())
      if (std::optional<Refusal> refusal = checkVersions(
              llvm::SaturatingMultiply(count, made->second.versions), op))
        return refusal;
    for (Region &region : op->getRegions()) {
      uint64_t nestedCount = count;
      for (Operation &nested : region.getOps())
        if (std::optional<Refusal> refusal = add(&nested, nestedCount))
          return refusal;
    }
    count = llvm::SaturatingMultiply<uint64_t>(count,
                                               countAnnotatedConstants(op) + 1);
    return checkVersions(count, op);
  }

  const SplitOnConstant &rule;
  const Options &options;
  uint64_t earlierCopies, versions, mostVersions = 0, copiedOps = 0;
};

uint64_t SplitOnConstant::countEarlierCopies(Block *block) const {
  for (Operation *op = block->getParentOp(); op; op = op->getParentOp())
    if (auto made = dispatches.find(op); made != dispatches.end())
      return made->second.copiesOfFallback;
  return 0;
}

Verdict<SmallVector<Attribute>>
SplitOnConstant::readConstants(Value value, ArrayRef<Attribute> given) {
  Operation *definition = value.getDefiningOp();
  if (given.empty() && definition && definition->getNumResults() == 1) {
    Attribute list = definition->getDiscardableAttr(annotation);
    if (list && !isa<ArrayAttr>(list))
      return refuse("'{0}' must be an array, not {1}", annotation, list);
    if (list)
      given = cast<ArrayAttr>(list).getValue();
  }
  if (given.empty())
    return refuse("no constant is listed, in 'constants' or in '{0}'",
                  annotation);
  auto type = dyn_cast<PinnableTypeInterface>(value.getType());
  if (!type)
    return refuse("'{0}' is not an integer, an index or a float, and does not "
                  "implement PinnableTypeInterface",
                  value.getType());

  llvm::SmallSetVector<Attribute, 8> distinct;
  for (Attribute entry : given) {
    Verdict<Attribute> constant = type.convertEntry(entry);
    if (constant.isRefused())
      return refuse("the entry {0} {1}", entry, constant.getRefusal().reason);
    auto integer = dyn_cast<IntegerAttr>(*constant);
    if (isa_and_present<ShapedDimOpInterface>(definition) && integer &&
        integer.getValue().isNegative())
      return refuse("the entry {0} is out of range for a size", entry);
    distinct.insert(*constant);
  }
  return SmallVector<Attribute>(distinct.getArrayRef());
}

Verdict<CodeSpan> SplitOnConstant::findSpan(ArrayRef<Quantity> quantities,
                                            bool untilLastUse, Budget &budget) {
  Value value = quantities.front().value;
  Block *block = value.getParentBlock();
  Operation *definition = value.getDefiningOp();
  Operation *next = definition ? definition->getNextNode() : &block->front();
  if (!next)
    return refuse("the value is the result of a terminator");

  bool takesAll = !untilLastUse;
  SmallPtrSet<Operation *, 8> usersAhead;
  auto awaitUsers = [&](Value awaited) {
    for (auto user = awaited.user_begin();
         !takesAll && user != awaited.user_end(); ++user) {
      Operation *inBlock = block->findAncestorOpInBlock(**user);
      takesAll = !inBlock;
      usersAhead.insert(inBlock);
    }
    // Whatever takes a tensor or a buffer uses its sizes.
    auto dim = awaited.getDefiningOp<ShapedDimOpInterface>();
    if (takesAll || !dim)
      return;
    for (Operation *user : dim.getShapedValue().getUsers())
      if (Operation *inBlock = block->findAncestorOpInBlock(*user))
        if (dim->isBeforeInBlock(inBlock))
          usersAhead.insert(inBlock);
  };
  for (const Quantity &quantity : quantities)
    awaitUsers(quantity.value);
  if (!takesAll && usersAhead.empty())
    return refuse("the value is never used");
  SmallVector<Operation *> run;
  for (; next->getNextNode() && (takesAll || !usersAhead.empty());
       next = next->getNextNode()) {
    if (std::optional<Refusal> refusal = budget.add(next))
      return std::move(*refusal);
    run.push_back(next);
    usersAhead.erase(next);
    // An annotated op is of no use in a branch without its own users.
    if (countAnnotatedConstants(next) != 0)
      awaitUsers(next->getResult(0));
  }

  CodeSpan span(run, next);
  Region *region = block->getParent();
  if (takesAll && !region->hasOneBlock() &&
      dominance.isReachableFromEntry(block)) {
    SmallVector<Block *> dominated;
    for (DominanceInfoNode *node :
         llvm::drop_begin(llvm::depth_first(dominance.getNode(block)))) {
      dominated.push_back(node->getBlock());
      for (Operation &op : *node->getBlock())
        if (std::optional<Refusal> refusal = budget.add(&op))
          return std::move(*refusal);
    }
    span.tryToExtend(dominated);
  }
  for (const Quantity &quantity : quantities)
    if (!quantity.dimension)
      span.passThrough(quantity.value);
  return span;
}

Verdict<SplitOnConstant::Plan>
SplitOnConstant::analyze(Operation *target, const Options &options) {
  if (options.counted.profile)
    return planFromProfile(sites.find(target), target->getLoc(), options);
  if (target->getNumResults() != 1)
    return refuse("the op has {0} results, not one; aim a value handle at the "
                  "value to test",
                  target->getNumResults());
  return analyze(target->getResult(0), options);
}

Verdict<SplitOnConstant::Plan>
SplitOnConstant::analyze(Value value, const Options &options) {
  if (options.counted.profile)
    return planFromProfile(sites.find(value), value.getLoc(), options);
  Verdict<SmallVector<Attribute>> constants =
      readConstants(value, options.constants);
  if (constants.isRefused())
    return constants.takeRefusal();
  PinChoice choice;
  choice.quantities.push_back({value});
  for (Attribute constant : *constants)
    choice.cases.push_back({constant});
  return planSplit(std::move(choice), value.getLoc(), options,
                   options.untilLastUse);
}

Verdict<SplitOnConstant::Plan>
SplitOnConstant::planFromProfile(Verdict<Site> site, Location location,
                                 const Options &options) {
  if (site.isRefused())
    return site.takeRefusal();
  Verdict<PinChoice> choice = choosePins(*site, options.counted);
  if (choice.isRefused())
    return choice.takeRefusal();
  if (choice->cases.empty())
    return Plan{std::move(*choice), location};
  return planSplit(std::move(*choice), location, options, options.untilLastUse);
}

Verdict<SplitOnConstant::Plan>
SplitOnConstant::planSplit(PinChoice choice, Location location,
                           const Options &options, bool untilLastUse) {
  Block *block = choice.quantities.front().value.getParentBlock();
  if (std::optional<Refusal> refusal = checkTakesControlFlow(block))
    return std::move(*refusal);
  if (!mayChange(block->getParentOp()))
    return refuse("the code after the value lies outside the op that the "
                  "script runs on");

  Budget budget(*this, options, choice.cases.size(), countEarlierCopies(block));
  if (std::optional<Refusal> refusal = budget.check())
    return std::move(*refusal);
  Verdict<CodeSpan> span = findSpan(choice.quantities, untilLastUse, budget);
  if (span.isRefused())
    return span.takeRefusal();
  if (std::optional<Refusal> refusal = span->checkMovable())
    return std::move(*refusal);
  if (std::optional<Refusal> refusal = checkResultsMayBeOpaque(*span)) {
    if (!untilLastUse)
      return std::move(*refusal);
    return planSplit(std::move(choice), location, options,
                     /*untilLastUse=*/false);
  }

  // Only a function gives affine symbols a new top level.
  Operation *symbolUser = findUserOfTopLevelSymbol(*span);
  OutlineHostOpInterface host;
  if (outlinesBranches || symbolUser) {
    Verdict<OutlineHostOpInterface> found = findHost(*span);
    if (found.isRefused() && !outlinesBranches)
      return found.takeRefusal().note(
          symbolUser, "this op keeps its affine symbols only in a function");
    if (found.isRefused())
      return found.takeRefusal();
    host = *found;
  }
  bool freezes = !options.assumeDefined &&
                 llvm::any_of(choice.quantities, [](const Quantity &quantity) {
                   return mayBePoison(quantity.value);
                 });
  return Plan{std::move(choice),
              location,
              std::move(*span),
              host,
              /*outlinesFallback=*/symbolUser != nullptr,
              freezes,
              /*honoursAnnotations=*/!options.counted.profile,
              budget.getMostVersions()};
}

void SplitOnConstant::getFootprint(Operation *, const Plan &plan,
                                   SmallVectorImpl<Operation *> &footprint) {
  if (!plan.span)
    return;
  llvm::append_range(footprint, plan.span->getOps());
  Operation *definition = plan.choice.quantities.front().value.getDefiningOp();
  footprint.push_back(definition ? definition
                                 : &plan.span->getBlock()->front());
}

} // namespace tenon
