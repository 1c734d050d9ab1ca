#include "tenon/transform_ops/loops/reorder/CopyTile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "tenon/target/CacheLine.h"
#include "tenon/transform_ops/loops/reorder/Band.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace tenon {

using Copy = CopyTile::Copy;
using Number = LinearForm::Number;

/// A dimension that may be longer gets its size at run time.
constexpr int64_t maxStaticSize = 1 << 16;
constexpr int64_t maxStaticElements = 1 << 28;
constexpr size_t maxCopies = 16;

void CopyTile::Options::read(OptionReader &reader) {
  reader.read("reads", reads);
  reader.read("height", height);
  reader.read("keep_rows", keepRows);
  if (height < 1 || height > int64_t(Band::maxDepth))
    reader.reject("height", "must be from 1 to " + Twine(Band::maxDepth));
}

static bool isLoad(Operation *op) {
  std::optional<Subscripts> subscripts = Subscripts::of(op);
  return subscripts && !subscripts->writes;
}

/// Whether `op` loads or computes one number, of a type that memory can hold.
static bool isRead(Operation *op, Statements &statements) {
  if (op->getNumResults() != 1)
    return false;
  Type type = op->getResult(0).getType();
  return type.isIntOrIndexOrFloat() &&
         (isLoad(op) || (!type.isInteger(1) && statements.isRepeatable(op)));
}

/// The reads in `loop` that give the same tile in each of its iterations, and
/// that are not just operands of other such reads.
static llvm::SetVector<Operation *> findRepeatedReads(CountedLoop loop,
                                                      Statements &statements) {
  // Each op whose results don't depend on the iteration, with whether it loads.
  llvm::MapVector<Operation *, bool> same;
  loop->walk([&](Operation *op) {
    bool loads = isLoad(op);
    if (!loads && !statements.isRepeatable(op))
      return;
    for (Value operand : op->getOperands()) {
      Operation *definition = operand.getDefiningOp();
      if (operand == loop.getIndex() ||
          (definition && loop->isAncestor(definition) &&
           (!same.contains(definition) ||
            !statements.isRepeatable(definition))))
        return;
      loads |= same.lookup(definition);
    }
    same[op] = loads;
  });
  llvm::SetVector<Operation *> reads;
  for (auto [op, loads] : same)
    if (loads && isRead(op, statements) &&
        llvm::any_of(op->getUsers(), [&](Operation *user) {
          return !same.contains(user) || !isRead(user, statements);
        }))
      reads.insert(op);
  return reads;
}

/// Finds the loops around `read`, the ops that it needs, and the levels that
/// those depend on.
static Verdict<Copy> findOperands(Operation *target, Operation *read,
                                  Statements &statements,
                                  IndexAlgebra &algebra) {
  if (!isRead(read, statements))
    return refuse("a read is not a load of one number, or arithmetic on loads")
        .note(read, "it is this");
  SmallVector<CountedLoop> loops;
  for (Operation *op = read; op != target;) {
    op = op->getParentOp();
    if (!CountedLoop::is(op) || loops.size() == Band::maxDepth)
      return refuse(
                 "a read has something other than at most {0} loops around it",
                 Band::maxDepth)
          .note(read, "it is this");
    loops.insert(loops.begin(), CountedLoop(op));
  }
  Statements::Slice slice = statements.findSlice(read);
  SmallVector<size_t> levels;
  for (auto [level, loop] : llvm::enumerate(loops))
    if (llvm::is_contained(slice.inputs, loop.getIndex()))
      levels.push_back(level);
  if (levels.empty() || levels.size() < slice.inputs.size())
    return refuse("the address of a read does not follow from the induction "
                  "variables, or never moves")
        .note(read, "it is this");
  Verdict<IterationSpace> space = IterationSpace::of(loops, algebra);
  if (space.isRefused())
    return space.takeRefusal();
  return Copy{std::move(slice.ops), std::move(*space), levels, {}, {}, {}, {}};
}

/// Whether the read is a load whose innermost loop moves along a row.
static bool loadsRows(const Copy &copy, IndexAlgebra &algebra) {
  if (!isLoad(copy.ops.back()))
    return false;
  Value index = copy.space.getLevels()[copy.levels.back()].loop.getIndex();
  SmallVector<LinearForm, 2> subscripts =
      getForms(*Subscripts::of(copy.ops.back()), algebra);
  return subscripts.empty() ||
         llvm::none_of(llvm::drop_end(subscripts),
                       [&](const LinearForm &subscript) {
                         return algebra.dependsOn(subscript, [&](Value value) {
                           return value == index;
                         });
                       });
}

/// Adds the subscript and the size of the dimension for `variable`.
static void addDimension(Copy &copy, unsigned variable,
                         const Forms &constraints) {
  IterationSpace &space = copy.space;
  Forms alone = constraints;
  for (const IterationSpace::Level &level : llvm::reverse(space.getLevels()))
    if (level.variable != variable)
      eliminate(alone, level.variable);
  LinearForm own = LinearForm::ofUnknown(variable);
  Forms lower, upper;
  for (const LinearForm &bound : alone)
    if (Number factor = bound.getCoefficient(variable); factor != 0) {
      LinearForm most =
          space.floorDiv(bound - own * factor, int64_t(abs(factor)));
      (factor > 0 ? lower : upper).push_back(factor > 0 ? most * -1 : most);
    }

  LinearForm start = lower.front(), size = upper.front() - start + 1;
  int64_t least = maxStaticSize;
  for (const LinearForm &bound : lower)
    if (std::optional<int64_t> last =
            space.findGreatest(constraints, own - bound);
        last && *last < least) {
      least = *last;
      start = bound;
      size = std::max<int64_t>(*last + 1, 0);
    }
  copy.subscripts.push_back(own - start);
  copy.sizes.push_back(size);
}

/// Plans the loops that read each element that the load reads, and no other.
static std::optional<Refusal> planLoops(Copy &copy) {
  IterationSpace &space = copy.space;
  Operation *read = copy.ops.back();
  Forms constraints = space.getConstraints(), wanted;
  bool isExact = true;
  for (size_t level : llvm::reverse(llvm::seq(space.getLevels().size())))
    if (!llvm::is_contained(copy.levels, level))
      isExact &= eliminate(constraints, space.getLevels()[level].variable);
  SmallVector<Dimension> dimensions;
  Number elements(1);
  for (size_t level : copy.levels) {
    isExact &= !space.varies(space.getLevels()[level].origin);
    dimensions.push_back(getDimension(space, level));
    dimensions.back().isHeir = false;
    wanted.push_back(space.getLevels()[level].getIndex());
    addDimension(copy, dimensions.back().variable, constraints);
    elements *= copy.sizes.back().getConstant().value_or(1);
  }
  if (!isExact)
    return refuse("the elements that a read takes have gaps that no loop can "
                  "follow")
        .note(read, "it is this");
  for (const LinearForm &constraint : constraints)
    if (!space.varies(constraint) &&
        !space.implies(copy.conditions, constraint))
      copy.conditions.push_back(constraint);
  if (elements > maxStaticElements ||
      !llvm::all_of(llvm::concat<LinearForm>(copy.conditions, copy.sizes),
                    [&](const LinearForm &form) {
                      return IterationSpace::isModest(space.getMagnitude(form));
                    }))
    return refuse("a buffer would have more than 2^28 elements")
        .note(read, "it is for this");

  wanted.append(copy.subscripts);
  Verdict<Scan> scan = Scan::plan(space, dimensions, constraints, wanted);
  if (scan.isRefused())
    return scan.takeRefusal();
  copy.scan = std::move(*scan);
  return std::nullopt;
}

static std::optional<Refusal> checkUnchanged(Operation *target, Operation *read,
                                             DependenceAnalysis &dependences) {
  Moment first{0}, later{1};
  std::optional<Dependence> found = dependences.findReversed(
      target, [&](Operation *op) { return op == read ? &first : &later; });
  if (!found)
    return std::nullopt;
  return found->refuse("the loop may change an element before it reads it");
}

bool CopyTile::isCandidate(Operation *op, const Options &options) {
  return CountedLoop::is(op) &&
         CountedLoop::getHeight(op, options.height + 1) == options.height;
}

Verdict<CopyTile::Plan> CopyTile::analyze(Operation *target,
                                          const Options &options) {
  Verdict<CountedLoop> loop = CountedLoop::get(target);
  if (loop.isRefused())
    return loop.takeRefusal();
  DependenceAnalysis dependences(effects);
  Statements statements(target, dependences, effects);
  if (std::optional<Refusal> refusal = statements.checkReorderable())
    return std::move(*refusal);

  bool isChosen = !options.reads.empty();
  llvm::SetVector<Operation *> reads;
  for (Operation *read : options.reads)
    if (target->isProperAncestor(read))
      reads.insert(read);
  if (!isChosen)
    reads = findRepeatedReads(*loop, statements);

  Plan plan{*loop, {}};
  std::optional<Refusal> firstRefusal;
  for (Operation *read : reads) {
    Verdict<Copy> copy =
        findOperands(target, read, statements, dependences.getAlgebra());

    if (!isChosen &&
        (copy.isRefused() || ((options.keepRows || copy->levels.size() == 1) &&
                              loadsRows(*copy, dependences.getAlgebra()))))
      continue;
    if (copy.isRefused())
      return copy.takeRefusal();
    if (plan.copies.size() == maxCopies)
      return refuse("there are more than {0} reads to copy", maxCopies);
    std::optional<Refusal> refusal = planLoops(*copy);
    if (!refusal)
      refusal = checkUnchanged(target, read, dependences);
    if (refusal && isChosen)
      return std::move(*refusal);
    if (!refusal)
      plan.copies.push_back(std::move(*copy));
    else if (!firstRefusal)
      firstRefusal = std::move(refusal);
  }
  if (!plan.copies.empty() || (options.keepRows && !isChosen && !firstRefusal))
    return plan;
  if (isChosen)
    return refuse("none of the reads is in the target");
  return firstRefusal.value_or(
      refuse(
          "no tile is read again in each iteration; name the loads in 'reads'")
          .neverApplies());
}

/// Allocates and fills the buffer of `copy`.
static memref::AllocOp buildBuffer(RewriterBase &rewriter, const Copy &copy,
                                   const IRMapping &parameters) {
  Operation *read = copy.ops.back();
  ImplicitLocOpBuilder b(read->getLoc(), rewriter);
  auto compute = [&](const LinearForm &form) {
    return createLeast(b, b.getLoc(),
                       express(b, copy.space, form, parameters, {}));
  };
  Value isRead;
  for (const LinearForm &condition : copy.conditions) {
    Value holds = arith::CmpIOp::create(b, arith::CmpIPredicate::sge,
                                        compute(condition), compute(0));
    isRead = isRead ? arith::AndIOp::create(b, isRead, holds) : holds;
  }
  SmallVector<OpFoldResult> sizes;
  for (const LinearForm &size : copy.sizes) {
    if (std::optional<int64_t> constant = size.getConstant()) {
      sizes.push_back(b.getIndexAttr(std::max<int64_t>(*constant, 0)));
      continue;
    }
    Value zero = compute(0);
    Value length = arith::MaxSIOp::create(b, compute(size), zero);
    sizes.push_back(isRead ? arith::SelectOp::create(b, isRead, length, zero)
                           : length);
  }
  auto buffer = memref::AllocOp::create(b, sizes, read->getResult(0).getType());
  buffer.setAlignment(cacheLineBytes);

  if (isRead)
    b.setInsertionPoint(
        scf::IfOp::create(b, isRead, /*withElseRegion=*/false).thenYield());
  copy.scan.build(b, parameters, {}, [&](ValueRange values, ValueRange) {
    IRMapping copies;
    for (auto [level, index] : llvm::zip(copy.levels, values)) {
      CountedLoop loop = copy.space.getLevels()[level].loop;
      copies.map(loop.getIndex(), toIndexOf(b, loop, index));
    }
    for (Operation *op : copy.ops)
      b.clone(*op, copies);
    memref::StoreOp::create(b, copies.lookup(read->getResult(0)), buffer,
                            values.drop_front(copy.levels.size()));
    return Scan::Values();
  });
  return buffer;
}

void CopyTile::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  if (plan.copies.empty())
    return produced.add(0, plan.loop);
  SmallVector<Parameter> parameters;
  for (const Copy &copy : plan.copies)
    parameters.append(copy.space.getParameters());
  replaceNest(rewriter, plan.loop, parameters, [&](const IRMapping &values) {
    SmallVector<memref::AllocOp> buffers;
    for (const Copy &copy : plan.copies)
      buffers.push_back(buildBuffer(rewriter, copy, values));
    IRMapping copies;
    Operation *loop = rewriter.clone(*plan.loop.getOperation(), copies);
    produced.add(0, loop);
    for (auto [copy, buffer] : llvm::zip(plan.copies, buffers)) {
      produced.add(1, buffer);
      memref::DeallocOp::create(rewriter, buffer.getLoc(), buffer);
      OpBuilder::InsertionGuard guard(rewriter);
      Operation *read = copies.lookup(copy.ops.back());
      rewriter.setInsertionPoint(read);
      SmallVector<Value> subscripts;
      for (const LinearForm &form : copy.subscripts)
        subscripts.push_back(
            createLeast(rewriter, read->getLoc(),
                        express(rewriter, copy.space, form, values, copies)));
      rewriter.replaceAllOpUsesWith(
          read,
          memref::LoadOp::create(rewriter, read->getLoc(), buffer, subscripts));
    }
    DenseSet<Operation *> copied;
    for (const Copy &copy : plan.copies)
      for (Operation *op : copy.ops)
        copied.insert(copies.lookup(op));
    loop->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (copied.contains(op) && op->use_empty())
        rewriter.eraseOp(op);
    });
    return SmallVector<Value>(loop->getResults());
  });
}

} // namespace tenon
