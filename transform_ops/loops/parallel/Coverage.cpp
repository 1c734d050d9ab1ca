// For each store, this guesses which iteration of the loops around it would
// write the element that is read. The guess gives margins: forms that are not
// negative only if that iteration exists, comes first and writes the element.
// The read is covered if no element breaks a margin of every store.

#include "tenon/transform_ops/loops/parallel/Coverage.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/memory/EnabledLanes.h"
#include "tenon/transform_ops/loops/common/CountedLoop.h"

using namespace mlir;

namespace tenon {

using Margins = SmallVector<LinearForm, 4>;
using Number = LinearForm::Number;

constexpr size_t maxLoops = 8;
constexpr size_t maxStores = 32;
constexpr unsigned maxQuestions = 256;

/// How many adjacent elements `store` is sure to write. 0 if that is not known.
static int64_t getWidth(Operation *store, VectorType vector) {
  if (!vector)
    return !isa<vector::TransferWriteOp>(store);
  if (vector.isScalable() || vector.getRank() != 1 ||
      isa<vector::TransferWriteOp>(store))
    return 0;
  Value mask = getLaneMask(store);
  if (!mask)
    return vector.getNumElements();
  DenseIntElementsAttr lanes;
  if (!matchPattern(mask, m_Constant(&lanes)))
    return 0;
  auto bits = lanes.getValues<bool>();
  return llvm::find(bits, false) - bits.begin();
}

namespace {

/// Finds the margins of one store, inside `loops`, outermost first.
class Guess {
public:
  Guess(Operation *store, ArrayRef<CountedLoop> loops, IndexAlgebra &algebra)
      : store(store), loops(loops), algebra(algebra) {}

  bool meet(ArrayRef<LinearForm> read);
  /// Requires an earlier iteration of the first loop than the present one.
  void requireEarlier();

  Margins margins;

private:
  unsigned getUnknown(CountedLoop loop) {
    return algebra.of(loop.getIndex()).terms.front().first;
  }
  bool isFixed(const LinearForm &form) const;
  std::optional<LinearForm> substitute(LinearForm form);
  bool meetAlong(LinearForm stored, const LinearForm &read, int64_t width);
  std::optional<InductionRange> getRange(CountedLoop loop);
  void guessTile(CountedLoop loop);
  bool requireInRange(CountedLoop loop);

  Operation *store;
  ArrayRef<CountedLoop> loops;
  IndexAlgebra &algebra;
  /// The guess for each loop's induction variable.
  DenseMap<Operation *, LinearForm> guesses;
};

} // namespace

/// Whether `form` is the same for the store and for the read.
bool Guess::isFixed(const LinearForm &form) const {
  return loops.empty() || !algebra.dependsOn(form, [&](Value value) {
    return variesIn(value, loops.front());
  });
}

std::optional<LinearForm> Guess::substitute(LinearForm form) {
  LinearForm guessed;
  for (const CountedLoop &loop : loops) {
    auto guess = guesses.find(loop);
    if (guess == guesses.end())
      continue;
    Number factor = form.getCoefficient(getUnknown(loop));
    form.add(LinearForm::ofUnknown(getUnknown(loop)), -factor);
    guessed.add(guess->second, factor);
  }
  if (!isFixed(form))
    return std::nullopt;
  return form + guessed;
}

std::optional<InductionRange> Guess::getRange(CountedLoop loop) {
  std::optional<InductionRange> range = algebra.getRange(loop.getIndex());
  if (!range || range->upper.empty() || !range->step ||
      (*range->step > 1 && range->lower.size() > 1))
    return std::nullopt;
  return range;
}

/// The last value that a loop by `step` from `lower` takes up to `value`.
static LinearForm roundDown(const LinearForm &value, const LinearForm &lower,
                            int64_t step, IndexAlgebra &algebra) {
  return step == 1 ? value : value - algebra.mod(value - lower, step);
}

bool Guess::meetAlong(LinearForm stored, const LinearForm &read,
                      int64_t width) {
  for (const CountedLoop &loop : loops) {
    Number factor = stored.getCoefficient(getUnknown(loop));
    if (factor == 0 || guesses.contains(loop))
      continue;
    // The loops further in start from about zero.
    LinearForm start = stored;
    for (const CountedLoop &inner : loops)
      if (!guesses.contains(inner))
        start.add(LinearForm::ofUnknown(getUnknown(inner)),
                  -start.getCoefficient(getUnknown(inner)));
    std::optional<LinearForm> offset = substitute(start);
    std::optional<InductionRange> range = getRange(loop);
    if (!offset || !range)
      return false;
    LinearForm gap = factor > 0 ? read - *offset : *offset - read + (width - 1);
    LinearForm value = algebra.floorDiv(gap, abs(factor));
    guesses[loop] =
        roundDown(value, substitute(range->lower.front()).value_or(0),
                  *range->step, algebra);
  }
  std::optional<LinearForm> first = substitute(stored);
  if (!first)
    return false;
  margins.append({read - *first, *first + (width - 1) - read});
  return true;
}

/// For a loop that is in no subscript: the tile of the loop that starts from
/// it, or else its first iteration.
void Guess::guessTile(CountedLoop loop) {
  std::optional<InductionRange> range = getRange(loop);
  std::optional<LinearForm> lower =
      range ? substitute(range->lower.front()) : std::nullopt;
  if (!lower)
    return;
  LinearForm guess = *lower;
  for (const CountedLoop &inner : loops)
    if (std::optional<InductionRange> points = getRange(inner);
        points && guesses.contains(inner) &&
        llvm::is_contained(points->lower, algebra.of(loop.getIndex())))
      guess = roundDown(guesses[inner], *lower, *range->step, algebra);
  guesses[loop] = guess;
}

bool Guess::requireInRange(CountedLoop loop) {
  if (!guesses.contains(loop))
    guessTile(loop);
  if (!guesses.contains(loop))
    return false;
  InductionRange range = *getRange(loop);
  LinearForm guess = guesses[loop];
  for (const LinearForm &bound : range.lower) {
    std::optional<LinearForm> lower = substitute(bound);
    if (!lower)
      return false;
    margins.push_back(guess - *lower);
    if (*range.step > 1)
      margins.push_back(algebra.mod(guess - *lower, *range.step) * -1);
  }
  return llvm::all_of(range.upper, [&](const LinearForm &bound) {
    std::optional<LinearForm> upper = substitute(bound);
    if (upper)
      margins.push_back(*upper - 1 - guess);
    return upper.has_value();
  });
}

bool Guess::meet(ArrayRef<LinearForm> read) {
  Subscripts given = *Subscripts::of(store);
  int64_t width = getWidth(store, given.vector);
  if (width == 0)
    return false;
  // A sum that equals a subscript in bounds has not wrapped.
  for (auto [dim, stored] : llvm::enumerate(getForms(given, algebra)))
    if (!meetAlong(algebra.dropWraps(stored), read[dim],
                   dim + 1 == read.size() ? width : 1))
      return false;
  return llvm::all_of(loops,
                      [&](CountedLoop loop) { return requireInRange(loop); });
}

void Guess::requireEarlier() {
  CountedLoop loop = loops.front();
  margins.push_back(algebra.of(loop.getIndex()) - 1 - guesses[loop]);
}

/// Adds the ways in which `store` may run before `reader` and write `read`.
static void addWays(Operation *store, Operation *reader,
                    ArrayRef<LinearForm> read, Operation *target,
                    IndexAlgebra &algebra, SmallVectorImpl<Margins> &ways) {
  bool writesAll = isa<linalg::FillOp, memref::CopyOp>(store);
  if (!writesAll && !Subscripts::of(store))
    return;
  SmallVector<CountedLoop> loops;
  for (Operation *top = store; loops.size() < maxLoops;) {
    Operation *beside = top->getBlock()->findAncestorOpInBlock(*reader);
    bool isBefore = beside && top->isBeforeInBlock(beside);
    if (writesAll) {
      if (isBefore)
        ways.emplace_back();
      return;
    }
    if (Guess guess(store, loops, algebra);
        (isBefore || (beside == top && !loops.empty())) && guess.meet(read)) {
      if (!isBefore)
        guess.requireEarlier();
      ways.push_back(std::move(guess.margins));
    }
    top = top->getParentOp();
    if (top == target || !CountedLoop::is(top))
      return;
    loops.insert(loops.begin(), CountedLoop(top));
  }
}

/// Whether an element in `scenario` may break a margin of each of `ways`.
static bool mayEscape(const Scenario &scenario, ArrayRef<Margins> ways,
                      unsigned &budget) {
  if (budget == 0)
    return true;
  --budget;
  if (!scenario.isPossible())
    return false;
  if (ways.empty())
    return true;
  Scenario kept = scenario;
  for (const LinearForm &form : ways.front()) {
    if (form.isConstant() && form.constant >= 0)
      continue;
    LinearForm margin = kept.at(0, form);
    Scenario broken = kept;
    broken.requireNonNegative(margin * -1 - 1);
    if (mayEscape(broken, ways.drop_front(), budget))
      return true;
    kept.requireNonNegative(margin);
  }
  return false;
}

/// Whether `memref` is `base` under another name, with the same subscripts.
static bool isNameOf(Value memref, Value base) {
  while (memref != base &&
         isa_and_present<memref::CastOp, memref::AssumeAlignmentOp,
                         memref::DistinctObjectsOp>(memref.getDefiningOp()))
    memref = getViewSource(memref);
  return memref == base;
}

bool isWrittenFirst(const Access &read, ArrayRef<Access> accesses,
                    Operation *loop, DependenceAnalysis &dependences) {
  IndexAlgebra &algebra = dependences.getAlgebra();
  const AccessedElements &elements = dependences.getElements(read);
  if (!isNameOf(read.memref, elements.base))
    return false;
  SmallVector<Margins, 0> ways;
  for (const Access &store : accesses)
    if (store.writes && ways.size() < maxStores)
      addWays(store.op, read.op, elements.subscripts, loop, algebra, ways);

  Scenario scenario(algebra);
  Scenario::Execution now = scenario.addExecution(nullptr);
  for (const LinearForm &subscript : elements.subscripts)
    scenario.at(now, subscript);
  for (const LinearForm &limit : elements.limits)
    scenario.requireNonNegative(scenario.at(now, limit));
  scenario.requireReached(now, read.op);
  unsigned budget = maxQuestions;
  return !mayEscape(scenario, ways, budget);
}

} // namespace tenon
