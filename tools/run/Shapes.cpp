#include "tenon/tools/run/Shapes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "tenon/analysis/index/TripCount.h"
#include "tenon/tools/arrays/Error.h"

using namespace mlir;

namespace tenon::tools {
namespace {

constexpr int64_t unknown = ShapedType::kDynamic;

/// An interpreter that knows only integers and sizes, and runs a loop once.
class Tracer {
public:
  void bind(Value argument, const Array &input) {
    if (isa<ShapedType>(argument.getType()))
      sizes[argument] = input.getType().shape;
    else if (argument.getType().isIntOrIndex())
      sizes[argument] = {input.getInteger(0)};
  }

  /// `times` is how often the body runs.
  void visitBody(Region &body, ValueRange results, double times) {
    if (!body.hasOneBlock() || !active.insert(&body).second)
      return skip(*body.getParentOp());
    // Visiting adds ops.
    for (Operation *op :
         llvm::to_vector(llvm::make_pointer_range(body.front())))
      visit(op, times);
    forward(body.front().back().getOperands(), results);
    active.erase(&body);
  }

  double operations = 0;
  bool isComplete = true;
  std::string conflict;

private:
  /// The shape of a shaped value, or the one value of an integer.
  Shape get(Value value) {
    if (auto known = sizes.find(value); known != sizes.end())
      return known->second;
    if (auto type = dyn_cast<ShapedType>(value.getType()))
      return type.hasRank() ? Shape(type.getShape()) : Shape();
    return {getConstantIntValue(value).value_or(unknown)};
  }

  int64_t getInteger(OpFoldResult number) {
    auto value = dyn_cast<Value>(number);
    return value ? get(value).front() : *getConstantIntValue(number);
  }

  void forward(ValueRange from, ValueRange to) {
    for (auto [source, target] : llvm::zip(from, to)) {
      Shape known = get(source);
      sizes[target] = known;
    }
  }

  void skip(Operation &op) {
    op.walk([&](Operation *inner) {
      isComplete &= !isa<linalg::LinalgOp, CallOpInterface>(inner);
    });
  }

  void requireEqual(Operation *op, int64_t a, int64_t b) {
    if (a == b || a == unknown || b == unknown || !conflict.empty())
      return;
    conflict = llvm::formatv("the input shapes don't fit together: {0} gets "
                             "sizes {1} and {2} for one dimension",
                             op->getName(), a, b);
    if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
      conflict += llvm::formatv(", at {0}:{1}", place.getFilename().getValue(),
                                place.getLine());
  }

  void requireSameShape(Operation *op, Value first, Value second) {
    for (auto [a, b] : llvm::zip(get(first), get(second)))
      requireEqual(op, a, b);
  }

  void visitLinalg(linalg::LinalgOp op, double times) {
    Shape loops(op.getNumLoops(), unknown);
    for (OpOperand &operand : op->getOpOperands()) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      for (auto [index, size] :
           llvm::zip(map.getResults(), get(operand.get()))) {
        auto loop = dyn_cast<AffineDimExpr>(index);
        if (!loop || size == unknown)
          continue;
        requireEqual(op, loops[loop.getPosition()], size);
        loops[loop.getPosition()] = size;
      }
    }
    double count = llvm::count_if(*op.getBlock(), [](Operation &inner) {
      StringRef dialect = inner.getName().getDialectNamespace();
      return llvm::is_contained({"arith", "math", "complex"}, dialect) &&
             !inner.hasTrait<OpTrait::ConstantLike>() &&
             !isa<CastOpInterface, arith::SelectOp>(inner);
    });
    isComplete &= count == 0 || !llvm::is_contained(loops, unknown);
    for (int64_t size : loops)
      count *= size;
    operations += times * count;
    forward(op.getDpsInits(), op->getResults());
  }

  void visitCall(CallOpInterface call, double times) {
    auto callee = dyn_cast_or_null<FunctionOpInterface>(
        call.resolveCallableInTable(&symbols));
    // The limit ends call trees that double at each level.
    constexpr unsigned maxCalls = 100000;
    if (!callee || callee.isExternal() || ++numCalls > maxCalls ||
        active.contains(&callee.getFunctionBody()))
      return skip(*call);
    forward(call.getArgOperands(), callee.getArguments());
    visitBody(callee.getFunctionBody(), call->getResults(), times);
  }

  std::optional<double> getTripCount(LoopLikeOpInterface loop) {
    IndexAlgebra algebra;
    for (Value operand : loop->getOperands())
      if (operand.getType().isIntOrIndex() && getInteger(operand) != unknown)
        algebra.assume(operand, getInteger(operand));
    return inferTripCount(loop, algebra).exact;
  }

  /// Loop-carried values may change size, so they are left unknown unless
  /// their type says more.
  void visitLoop(LoopLikeOpInterface loop, double times) {
    std::optional<double> count = getTripCount(loop);
    if (!count)
      skip(*loop);
    else if (*count > 0)
      visitBody(*loop.getLoopRegions().front(), {}, times * *count);
  }

  void visitIf(scf::IfOp op, double times) {
    int64_t condition = getInteger(op.getCondition());
    Region &arm = condition ? op.getThenRegion() : op.getElseRegion();
    if (condition == unknown)
      skip(*op);
    else if (!arm.empty())
      visitBody(arm, op.getResults(), times);
  }

  void evaluateInteger(Operation *op) {
    Value result = op->getResult(0);
    if (auto dim = dyn_cast<ShapedDimOpInterface>(op)) {
      Shape shape = get(dim.getShapedValue());
      if (uint64_t index = getInteger(dim.getDimension()); index < shape.size())
        sizes[result] = {shape[index]};
      return;
    }
    SmallVector<Attribute> operands;
    for (Value operand : op->getOperands()) {
      Type type = operand.getType();
      if (!type.isIntOrIndex() || getInteger(operand) == unknown)
        return;
      operands.push_back(IntegerAttr::get(type, getInteger(operand)));
    }
    // Folding may change the op, and it may be visited with other operands.
    OwningOpRef<Operation *> copy = OpBuilder(op).clone(*op);
    SmallVector<OpFoldResult> folded;
    if (succeeded(copy->fold(operands, folded)) && folded.size() == 1) {
      int64_t value = isa<Value>(folded[0])
                          ? getInteger(folded[0])
                          : getConstantIntValue(folded[0]).value_or(unknown);
      sizes[result] = {value};
    }
  }

  void evaluateShape(Operation *op) {
    Value result = op->getResult(0);
    Shape shape = get(result);
    if (isa<tensor::CastOp, memref::CastOp, bufferization::ToTensorOp,
            bufferization::ToBufferOp>(op) ||
        op->hasTrait<OpTrait::Elementwise>()) {
      for (Value operand : op->getOperands()) {
        if (!isa<ShapedType>(operand.getType()))
          continue;
        requireSameShape(op, operand, result);
        forward(operand, result);
      }
      return;
    }
    if (ShapedType::isStaticShape(shape))
      return;
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      auto operand = op->operand_begin();
      for (int64_t &size : shape)
        size = size == unknown ? getInteger(*operand++) : size;
      sizes[result] = shape;
      return;
    }

    // Have the op write out its sizes as IR, and interpret that.
    OpBuilder builder(op);
    Operation *before = op->getPrevNode();
    ReifiedRankedShapedTypeDims reified;
    if (failed(reifyResultShapes(builder, op, reified)))
      return;
    for (Operation *added = before ? before->getNextNode()
                                   : &op->getBlock()->front();
         added != op; added = added->getNextNode())
      visit(added, 0);
    for (auto [size, computed] : llvm::zip(shape, reified.front()))
      size = getInteger(computed);
    sizes[result] = shape;
  }

  void visit(Operation *op, double times) {
    // What an earlier call of this function left is stale.
    for (Value result : op->getResults())
      sizes.erase(result);
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
      return visitLinalg(linalgOp, times);
    if (auto call = dyn_cast<CallOpInterface>(op))
      return visitCall(call, times);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      return visitLoop(loop, times);
    if (auto conditional = dyn_cast<scf::IfOp>(op))
      return visitIf(conditional, times);
    skip(*op);
    if (isa<bufferization::MaterializeInDestinationOp, memref::CopyOp>(op))
      requireSameShape(op, op->getOperand(0), op->getOperand(1));
    if (op->getNumResults() != 1)
      return;
    Type type = op->getResult(0).getType();
    if (type.isIntOrIndex())
      evaluateInteger(op);
    else if (isa<RankedTensorType, MemRefType>(type))
      evaluateShape(op);
  }

  DenseMap<Value, Shape> sizes;
  DenseSet<Region *> active;
  SymbolTableCollection symbols;
  unsigned numCalls = 0;
};

} // namespace

llvm::Expected<std::optional<double>> traceShapes(FunctionOpInterface function,
                                                  ArrayRef<Array> inputs) {
  Tracer tracer;
  for (auto [argument, input] : llvm::zip(function.getArguments(), inputs))
    tracer.bind(argument, input);
  tracer.visitBody(function.getFunctionBody(), {}, 1);
  if (!tracer.conflict.empty())
    return llvm::createStringError(tracer.conflict);
  return tracer.isComplete ? std::optional(tracer.operations) : std::nullopt;
}

} // namespace tenon::tools
