#include "tenon/transform_ops/layout/Prefetch.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/target/CacheLine.h"

using namespace mlir;

namespace tenon {

using Counter = Prefetch::Counter;
using Group = Prefetch::Group;

constexpr int64_t maxDistance = 1 << 20;
constexpr size_t maxGroups = 16;
constexpr size_t maxLinesInGroup = 64;
constexpr int maxOuterLoops = 16;
/// The repeats assumed where only the run time knows them.
constexpr int64_t assumedRepeats = 2;

void Prefetch::Options::read(OptionReader &reader) {
  reader.read("outer", outer);
  reader.read("distance", distance);
  reader.read("locality", locality);
  reader.read("min_stride", minStride);
  reader.read("min_bytes", minBytes);
  reader.read("max_lines", maxLines);
  reader.read("stream_lead", streamLead);
  reader.read("streams_only", streamsOnly);
  if (streamsOnly && !streamLead)
    reader.reject("streams_only", "needs 'stream_lead'");
  if (distance < 1 || distance > maxDistance)
    reader.reject("distance",
                  llvm::formatv("must be from 1 to {0}", maxDistance));
  if (maxLines.value_or(1) < 1)
    reader.reject("max_lines", "must be at least 1");
  if (streamLead < 0 || streamLead > maxDistance)
    reader.reject("stream_lead",
                  llvm::formatv("must be from 0 to {0}", maxDistance));
  if (locality < 0 || locality > 3)
    reader.reject("locality", "must be from 0 to 3");
}

static SmallVector<Counter> getCounters(Operation *op) {
  SmallVector<Counter> counters;
  auto loop = dyn_cast_if_present<LoopLikeOpInterface>(op);
  auto variables = loop ? loop.getLoopInductionVars() : std::nullopt;
  auto steps = loop ? loop.getLoopSteps() : std::nullopt;
  if (variables && steps)
    for (auto [variable, step] : llvm::zip(*variables, *steps))
      if (int64_t size = getConstantIntValue(step).value_or(0);
          size > 0 && size <= maxDistance && variable.getType().isIndex())
        counters.push_back({loop, variable, size});
  return counters;
}

/// What `sum` grows by in `iterations` of the loop.
static int64_t getGrowth(const ReadAddress &address, const LinearForm &sum,
                         const Counter &counter, int64_t iterations = 1) {
  return static_cast<uint64_t>(address.getCoefficient(sum, counter.variable)) *
         counter.step * iterations;
}

static bool isInvariant(const ReadAddress &address, LoopLikeOpInterface loop,
                        Value except) {
  return loop.isDefinedOutsideOfLoop(address.buffer) &&
         llvm::all_of(address.indices, [&](const LinearForm &index) {
           return !address.algebra->dependsOn(index, [&](Value value) {
             return value != except && !loop.isDefinedOutsideOfLoop(value);
           });
         });
}

static bool isWorthwhile(const ReadAddress &address, int64_t stride,
                         const Prefetch::Options &options) {
  MemRefType type = address.buffer.getType();
  int64_t bytes = address.getElementBytes();
  return stride &&
         llvm::AbsoluteValue(stride) >=
             static_cast<uint64_t>(std::max<int64_t>(options.minStride, 0) /
                                   bytes) &&
         (!type.hasStaticShape() ||
          type.getNumElements() >= options.minBytes / bytes);
}

/// Such a read asks that its line be kept out of the caches.
static bool isNontemporal(Operation *read) {
  auto flag = read->getAttrOfType<BoolAttr>("nontemporal");
  return flag && flag.getValue();
}

static SmallVector<Group, 1> findGroups(const Counter &inner,
                                        const Prefetch::Options &options,
                                        IndexAlgebra &algebra) {
  SmallVector<Group, 1> groups;
  for (Operation &op : inner.loop->getRegion(0).front()) {
    std::optional<ReadAddress> address = findReadAddress(&op, algebra);
    if (!address || isNontemporal(&op))
      continue;
    LinearForm start = address->linearize();
    int64_t stride = getGrowth(*address, start, inner);
    if (!isWorthwhile(*address, stride, options))
      continue;
    auto getDistance = [&](const ReadAddress &line) {
      uint64_t apart =
          static_cast<uint64_t>(int64_t(line.linearize().constant)) -
          int64_t(start.constant);
      return std::min(apart, -apart);
    };
    // Reads that are a whole step apart belong to two streams.
    Group *group = llvm::find_if(groups, [&](const Group &group) {
      return group.lines[0].buffer == address->buffer &&
             group.lines[0].linearize().terms == start.terms &&
             (!options.streamLead ||
              getDistance(group.lines[0]) < llvm::AbsoluteValue(stride));
    });
    if (group == groups.end()) {
      if (groups.size() < maxGroups)
        groups.push_back({{*address}, stride});
      continue;
    }
    auto sharesLine = [&](const ReadAddress &line) {
      return getDistance(line) <
             static_cast<uint64_t>(cacheLineBytes / line.getElementBytes());
    };
    if (group->lines.size() < maxLinesInGroup &&
        llvm::none_of(group->lines, sharesLine))
      group->lines.push_back(*address);
  }
  for (Group &group : groups)
    llvm::sort(group.lines, [](auto &a, auto &b) {
      return a.linearize().constant < b.linearize().constant;
    });
  return groups;
}

static bool isStream(const Group &group, const Counter &inner) {
  const ReadAddress &first = group.lines[0];
  MemRefType type = first.buffer.getType();
  int64_t covered =
      group.lines.size() * cacheLineBytes / first.getElementBytes();
  return isa<scf::ForOp>(inner.loop) && type.hasStaticShape() &&
         type.getLayout().isIdentity() && group.stride > 0 &&
         group.stride <= covered &&
         isInvariant(first, inner.loop, inner.variable);
}

static std::optional<Counter> findRepeater(const Group &group,
                                           const Counter &inner) {
  Operation *around = inner.loop->getParentOp();
  if (isa<scf::IfOp, scf::IndexSwitchOp>(around))
    around = around->getParentOp();
  auto parent = dyn_cast_if_present<scf::ForOp>(around);
  SmallVector<Counter> counters = getCounters(parent);
  if (counters.empty() || !isInvariant(group.lines[0], parent, inner.variable))
    return std::nullopt;
  return counters[0];
}

static std::optional<Counter> findMover(const Group &group, Operation *inner,
                                        Operation *wanted) {
  LinearForm start = group.lines[0].linearize();
  Operation *op = inner;
  for (int level = 0; level < maxOuterLoops && (op = op->getParentOp());
       ++level) {
    SmallVector<Counter> counters =
        getCounters(!wanted || op == wanted ? op : nullptr);
    for (const Counter &counter : llvm::reverse(counters))
      if (group.lines[0].getCoefficient(start, counter.variable))
        return counter;
  }
  return std::nullopt;
}

bool Prefetch::isCandidate(Operation *op, const Options &) {
  return isa<scf::ForOp, affine::AffineForOp>(op) &&
         llvm::none_of(op->getRegion(0).front(),
                       llvm::IsaPred<LoopLikeOpInterface>);
}

Verdict<Prefetch::Plan> Prefetch::analyze(Operation *target,
                                          const Options &options) {
  if (!isa<scf::ForOp, affine::AffineForOp>(target))
    return refuse("the target is not an scf.for or an affine.for")
        .neverApplies();
  SmallVector<Counter> counters = getCounters(target);
  if (counters.empty())
    return refuse("the loop needs an index as its variable, and a constant "
                  "step of at most {0}",
                  maxDistance);
  if (options.outer && !options.outer->isProperAncestor(target))
    return refuse("'outer' is not around the target")
        .note(options.outer, "'outer' is here");

  auto algebra =
      std::make_unique<IndexAlgebra>(IndexAlgebra::Follow::PlainSums);
  Plan plan{counters[0], findGroups(counters[0], options, *algebra), options,
            std::move(algebra)};
  if (plan.groups.empty())
    return refuse("the loop reads no buffer at a place that moves with it, or "
                  "none that the options select")
        .neverApplies();
  Operation *firstRead = plan.groups[0].lines[0].read;
  for (Group &group : plan.groups) {
    group.isStream = options.streamLead && isStream(group, plan.inner);
    if (group.isStream)
      group.repeater = findRepeater(group, plan.inner);
    else if (!options.streamsOnly)
      group.mover = findMover(group, target, options.outer);
  }
  if (llvm::count_if(plan.groups, [](const Group &group) {
        return group.isStream && !group.repeater;
      }) > 1)
    return refuse(
        "the loop reads several streams once, and the processor's own "
        "prefetching is faster on those");
  llvm::erase_if(plan.groups, [](const Group &group) {
    return !group.isStream && !group.mover;
  });
  if (plan.groups.empty() && options.streamsOnly)
    return refuse("the loop reads no stream")
        .note(firstRead, "this read leaves gaps, or its buffer is not static")
        .neverApplies();
  if (plan.groups.empty())
    return refuse("no outer loop moves what the loop reads")
        .note(firstRead, "this read is the same in each outer iteration")
        .neverApplies();
  if (options.maxLines)
    for (Group &group : plan.groups)
      group.lines.truncate(
          std::min<size_t>(group.lines.size(), *options.maxLines));
  return plan;
}

namespace {

class PrefetchBuilder {
public:
  PrefetchBuilder(RewriterBase &rewriter, const Prefetch::Plan &plan,
                  Produced &produced)
      : rewriter(rewriter), plan(plan), produced(produced),
        location(plan.inner.loop->getLoc()) {}

  void buildAhead(const Group &group);
  void buildStream(const Group &group);

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(rewriter, location, value);
  }
  template <typename OpT>
  Value apply(Value left, Value right) {
    return rewriter.createOrFold<OpT>(location, left, right);
  }
  Value countSteps(const Counter &counter, Value end);
  void prefetch(Value buffer, ValueRange indices, int64_t locality) {
    produced.add(0,
                 memref::PrefetchOp::create(rewriter, location, buffer, indices,
                                            /*isWrite=*/false, locality,
                                            /*isDataCache=*/true));
  }

  RewriterBase &rewriter;
  const Prefetch::Plan &plan;
  Produced &produced;
  Location location;
};

} // namespace

void PrefetchBuilder::buildAhead(const Group &group) {
  for (const ReadAddress &line : group.lines) {
    rewriter.setInsertionPoint(line.read);
    location = line.read->getLoc();
    SmallVector<Value> indices;
    for (auto [dimension, index] : llvm::enumerate(line.indices)) {
      int64_t growth =
          getGrowth(line, index, *group.mover, plan.options.distance);
      indices.push_back(line.build(index + growth, rewriter, location));
      if (growth)
        indices.back() = clampToBuffer(rewriter, location, indices.back(),
                                       line.buffer, dimension);
    }
    prefetch(line.buffer, indices, plan.options.locality);
  }
}

/// The iterations of an `scf.for` before its variable reaches `end`.
Value PrefetchBuilder::countSteps(const Counter &counter, Value end) {
  Value length = apply<arith::SubIOp>(
      end, cast<scf::ForOp>(counter.getOp()).getLowerBound());
  return apply<arith::DivSIOp>(
      apply<arith::AddIOp>(length, constant(counter.step - 1)),
      constant(counter.step));
}

void PrefetchBuilder::buildStream(const Group &group) {
  auto loop = cast<scf::ForOp>(plan.inner.loop);
  const ReadAddress &first = group.lines[0];
  MemRefType type = first.buffer.getType();
  location = first.read->getLoc();
  rewriter.setInsertionPoint(loop);
  int64_t size = type.getNumElements();
  Value flat = memref::ReinterpretCastOp::create(
      rewriter, location,
      MemRefType::get({size}, type.getElementType(), AffineMap(),
                      type.getMemorySpace()),
      first.buffer, 0, ArrayRef<int64_t>{size}, ArrayRef<int64_t>{1});

  LinearForm linear = first.linearize();
  Value start = apply<arith::MulIOp>(
      loop.getLowerBound(),
      constant(first.getCoefficient(linear, plan.inner.variable)));
  LinearForm counter = first.algebra->of(plan.inner.variable);
  linear.add(counter, -linear.getCoefficient(counter.terms.front().first));
  start = apply<arith::AddIOp>(start, first.build(linear, rewriter, location));
  Value iterations = countSteps(plan.inner, loop.getUpperBound());
  Value advance = constant(group.stride);
  Value range = apply<arith::MulIOp>(iterations, advance);
  Value lead = constant(plan.options.streamLead / first.getElementBytes());
  int64_t count = group.lines.size();
  if (group.repeater) {
    // Each repeat takes its share of the next range.
    Value repeats =
        countSteps(*group.repeater,
                   cast<scf::ForOp>(group.repeater->getOp()).getUpperBound());
    repeats = apply<arith::MaxSIOp>(repeats, constant(1));
    Value share = apply<arith::MulIOp>(
        apply<arith::DivUIOp>(range, repeats),
        countSteps(*group.repeater, group.repeater->variable));
    lead = apply<arith::AddIOp>(
        apply<arith::MulIOp>(range, constant(plan.options.distance)), share);
    advance = apply<arith::CeilDivUIOp>(advance, repeats);
    count = llvm::divideCeil(
        count, getConstantIntValue(repeats).value_or(assumedRepeats));
  }
  Value room = apply<arith::SubIOp>(constant(size),
                                    apply<arith::MulIOp>(iterations, advance));
  start =
      clampIndex(rewriter, location, apply<arith::AddIOp>(start, lead), room);
  Value gap = apply<arith::DivUIOp>(advance, constant(count));

  rewriter.setInsertionPointToStart(loop.getBody());
  // An exact division is one that LLVM can turn back into a counter.
  Value done = apply<arith::SubIOp>(plan.inner.variable, loop.getLowerBound());
  done = arith::DivUIOp::create(rewriter, location, done,
                                constant(plan.inner.step), /*isExact=*/true);
  Value index =
      apply<arith::AddIOp>(start, apply<arith::MulIOp>(done, advance));
  for (int64_t line : llvm::seq(count)) {
    rewriter.setInsertionPoint(
        group.lines[line * group.lines.size() / count].read);
    prefetch(
        flat,
        apply<arith::AddIOp>(index, apply<arith::MulIOp>(gap, constant(line))),
        group.repeater ? plan.options.locality : 3);
  }
}

void Prefetch::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  PrefetchBuilder builder(rewriter, plan, produced);
  for (const Group &group : plan.groups) {
    if (group.isStream)
      builder.buildStream(group);
    else
      builder.buildAhead(group);
  }
}

} // namespace tenon
