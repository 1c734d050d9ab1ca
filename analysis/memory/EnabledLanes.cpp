#include "tenon/analysis/memory/EnabledLanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/Scenario.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

// What lies past these limits is left out, which can only allow more.
constexpr unsigned maxMaskOps = 16;
constexpr size_t maxBoundValues = 32;

using Position = SmallVector<LinearForm, 2>;

Value getLaneMask(Operation *op) {
  if (auto load = dyn_cast<vector::MaskedLoadOp>(op))
    return load.getMask();
  auto store = dyn_cast<vector::MaskedStoreOp>(op);
  return store ? store.getMask() : nullptr;
}

namespace {

/// One lane of a vector, or a scalar.
struct Lane {
  /// The same lane, before the ops that only move lanes.
  Lane traceBack(unsigned &budget) const;

  Value vector;
  Position position;
};

class MaskReader {
public:
  MaskReader(IndexAlgebra &algebra, SmallVectorImpl<LinearForm> &limits)
      : algebra(algebra), limits(limits) {}

  void requireEnabled(const Lane &given);

private:
  void requireInBox(DenseIntElementsAttr mask, const Position &position);
  std::optional<LinearForm> read(const Lane &given);

  IndexAlgebra &algebra;
  SmallVectorImpl<LinearForm> &limits;
  unsigned budget = maxMaskOps;
};

} // namespace

/// `first` and `step` such that each of `numbers` is `first + step * index`.
static std::optional<std::pair<int64_t, int64_t>>
findProgression(ArrayRef<int64_t> numbers) {
  int64_t step = numbers.size() > 1 ? numbers[1] - numbers[0] : 0;
  for (auto [previous, next] : llvm::zip(numbers, numbers.drop_front()))
    if (next - previous != step)
      return std::nullopt;
  return std::pair(numbers.front(), step);
}

/// Nothing unless `op` takes the lane at `position` from its first operand.
static std::optional<Position> findSource(Operation *op, Position position) {
  if (auto extract = dyn_cast<vector::ExtractOp>(op)) {
    if (extract.hasDynamicPosition())
      return std::nullopt;
    Position source(extract.getStaticPosition().begin(),
                    extract.getStaticPosition().end());
    source.append(position);
    return source;
  }
  if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op)) {
    for (auto [index, offset] : llvm::zip(position, slice.getOffsets()))
      index = index + cast<IntegerAttr>(offset).getInt();
    return position;
  }
  if (auto shuffle = dyn_cast<vector::ShuffleOp>(op)) {
    auto progression = findProgression(shuffle.getMask());
    VectorType type = shuffle.getV1VectorType();
    if (!progression || type.getRank() == 0 ||
        *llvm::max_element(shuffle.getMask()) >= type.getDimSize(0))
      return std::nullopt;
    position[0] = position[0] * progression->second + progression->first;
    return position;
  }
  if (!isa<vector::BroadcastOp, vector::ShapeCastOp>(op))
    return std::nullopt;
  auto type = dyn_cast<VectorType>(op->getOperand(0).getType());
  if (!type)
    return Position();
  ArrayRef<int64_t> shape = type.getShape();
  if (type.isScalable())
    return std::nullopt;
  if (isa<vector::ShapeCastOp>(op)) {
    // Only dimensions of size 1 at the end may be new.
    if (cast<VectorType>(op->getResult(0).getType())
            .getShape()
            .take_front(shape.size()) != shape)
      return std::nullopt;
    return Position(ArrayRef(position).take_front(shape.size()));
  }
  Position source(ArrayRef(position).take_back(shape.size()));
  for (auto [index, size] : llvm::zip(source, shape))
    if (size == 1)
      index = 0;
  return source;
}

Lane Lane::traceBack(unsigned &budget) const {
  Lane lane = *this;
  for (; budget > 0 && lane.vector.getDefiningOp(); --budget) {
    Operation *op = lane.vector.getDefiningOp();
    std::optional<Position> source = findSource(op, lane.position);
    if (!source)
      break;
    lane = {op->getOperand(0), std::move(*source)};
  }
  return lane;
}

/// The number in a lane, if it is a scalar's or rises evenly with the position.
std::optional<LinearForm> MaskReader::read(const Lane &given) {
  Lane lane = given.traceBack(budget);
  if (!isa<VectorType>(lane.vector.getType()))
    return algebra.ofOperand(lane.vector);
  if (lane.vector.getDefiningOp<vector::StepOp>())
    return lane.position.front();
  DenseIntElementsAttr constant;
  if (!matchPattern(lane.vector, m_Constant(&constant)))
    return std::nullopt;
  SmallVector<int64_t> numbers;
  for (const APInt &number : constant) {
    if (!number.isSignedIntN(32))
      return std::nullopt;
    numbers.push_back(number.getSExtValue());
  }
  // From the last dimension on, each block is the first one plus a multiple.
  LinearForm form = numbers.front();
  size_t block = 1;
  for (auto [index, size] :
       llvm::reverse(llvm::zip(lane.position, constant.getType().getShape()))) {
    int64_t step = size > 1 ? numbers[block] - numbers.front() : 0;
    for (size_t at = block; at < block * size; ++at)
      if (numbers[at] - numbers[at - block] != step)
        return std::nullopt;
    form = form + index * step;
    block *= size;
  }
  return form;
}

void MaskReader::requireInBox(DenseIntElementsAttr mask,
                              const Position &position) {
  if (mask.isSplat())
    return;
  int64_t block = mask.getNumElements();
  for (auto [index, size] : llvm::zip(position, mask.getType().getShape())) {
    block /= size;
    int64_t first = size, last = -1;
    for (auto [at, isEnabled] : llvm::enumerate(mask.getValues<bool>()))
      if (int64_t along = at / block % size; isEnabled) {
        first = std::min(first, along);
        last = std::max(last, along);
      }
    limits.append({index - first, LinearForm(last) - index});
  }
}

void MaskReader::requireEnabled(const Lane &given) {
  Lane lane = given.traceBack(budget);
  Operation *op = lane.vector.getDefiningOp();
  auto type = dyn_cast<VectorType>(lane.vector.getType());
  if (!op || !type || type.isScalable() || budget == 0)
    return;
  --budget;
  auto operand = [&](unsigned number) {
    Value value = op->getOperand(number);
    return Lane{value,
                isa<VectorType>(value.getType()) ? lane.position : Position()};
  };
  if (DenseIntElementsAttr mask; matchPattern(op, m_Constant(&mask))) {
    requireInBox(mask, lane.position);
  } else if (auto box = dyn_cast<vector::ConstantMaskOp>(op)) {
    for (auto [index, size] : llvm::zip(lane.position, box.getMaskDimSizes()))
      limits.push_back(LinearForm(size) - 1 - index);
  } else if (isa<vector::CreateMaskOp>(op)) {
    for (auto [index, size] : llvm::zip(lane.position, op->getOperands()))
      limits.push_back(algebra.ofOperand(size) - 1 - index);
  } else if (isa<arith::AndIOp>(op) ||
             (isa<arith::SelectOp>(op) &&
              matchPattern(op->getOperand(2), m_Zero()))) {
    requireEnabled(operand(0));
    requireEnabled(operand(1));
  } else if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    bool isLess = compare.getPredicate() == arith::CmpIPredicate::slt;
    if (!isLess && compare.getPredicate() != arith::CmpIPredicate::sgt)
      return;
    std::optional<LinearForm> low = read(operand(!isLess));
    std::optional<LinearForm> high = read(operand(isLess));
    if (low && high)
      limits.push_back(*high - 1 - *low);
  }
}

void addMaskLimits(Value mask, ArrayRef<LinearForm> lanes,
                   IndexAlgebra &algebra, SmallVectorImpl<LinearForm> &limits) {
  MaskReader(algebra, limits).requireEnabled({mask, Position(lanes)});
}

void addGuardLimits(Operation *access, IndexAlgebra &algebra,
                    SmallVectorImpl<LinearForm> &limits) {
  auto guard = dyn_cast_if_present<scf::IfOp>(access->getParentOp());
  if (guard && access->getBlock() == guard.thenBlock())
    addMaskLimits(guard.getCondition(), {}, algebra, limits);
}

/// Whether `op` is a maximum from which something is subtracted.
static bool isSpanEnd(Operation *op) {
  return isa_and_present<arith::MaxSIOp>(op) &&
         llvm::any_of(op->getUses(), [](OpOperand &use) {
           return isa<arith::SubIOp, arith::RemUIOp>(use.getOwner()) &&
                  use.getOperandNumber() == 0;
         });
}

void addSpanLimits(Operation *access, ArrayRef<LinearForm> subscripts,
                   IndexAlgebra &algebra, SmallVectorImpl<LinearForm> &limits) {
  llvm::SmallSetVector<Value, 8> values;
  auto gather = [&](ArrayRef<LinearForm> forms) {
    for (const LinearForm &form : forms)
      for (unsigned atom : llvm::make_first_range(form.terms))
        algebra.dependsOn(LinearForm::ofUnknown(atom), [&](Value value) {
          values.insert(value);
          return false;
        });
  };
  gather(subscripts);
  for (size_t next = 0; next < std::min(values.size(), maxBoundValues); ++next)
    if (std::optional<InductionRange> range = algebra.getRange(values[next]))
      gather(range->upper);

  std::optional<Scenario> scenario;
  for (Value value : values) {
    Operation *max = value.getDefiningOp();
    if (!isSpanEnd(max))
      continue;
    constexpr Scenario::Execution now = 0;
    if (!scenario) {
      scenario.emplace(algebra).addExecution(nullptr);
      for (const LinearForm &subscript : subscripts)
        scenario->at(now, subscript);
      for (const LinearForm &limit : limits)
        scenario->requireNonNegative(scenario->at(now, limit));
      scenario->requireReached(now, access);
    }
    for (unsigned lower : {1, 0}) {
      LinearForm span = algebra.of(value) - algebra.of(max->getOperand(lower));
      if (scenario->allowsNegative(scenario->at(now, span) - 1))
        continue;
      limits.push_back(algebra.of(max->getOperand(1 - lower)) -
                       algebra.of(value));
      break;
    }
  }
}

} // namespace tenon
