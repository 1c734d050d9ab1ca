#include "tenon/transform_ops/cpu/lowering/abi/RecordEqualSizes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tenon {

constexpr unsigned maxDepth = 32;
constexpr unsigned maxTerms = 32;

static ArrayRef<int64_t> getShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() ? shaped.getShape() : ArrayRef<int64_t>();
}

static unsigned countDynamicSizes(func::FuncOp function) {
  unsigned count = 0;
  for (Type type : function.getArgumentTypes())
    count += llvm::count_if(getShape(type), ShapedType::isDynamic);
  return count;
}

ArrayRef<AffineExpr> getEqualSizes(func::FuncOp function) {
  auto attribute = function->getAttrOfType<AffineMapAttr>(equalSizesName);
  if (!attribute)
    return {};
  AffineMap map = attribute.getValue();
  if (map.getNumDims() || map.getNumResults() % 2 ||
      map.getNumSymbols() != countDynamicSizes(function))
    return {};
  return map.getResults();
}

bool isEntryPoint(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return function && function.isPublic() && !function.isExternal();
}

/// Null if a value that `expr` uses is, or if the result is long or divides by
/// what may be zero.
static AffineExpr substitute(AffineExpr expr, ArrayRef<AffineExpr> dims,
                             ArrayRef<AffineExpr> symbols) {
  bool isKnown = bool(expr);
  if (expr)
    expr.walk([&](AffineExpr part) {
      if (auto dim = dyn_cast<AffineDimExpr>(part))
        isKnown &= bool(dims[dim.getPosition()]);
      else if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
        isKnown &= bool(symbols[symbol.getPosition()]);
    });
  if (!isKnown)
    return nullptr;
  AffineExpr result = expr.replaceDimsAndSymbols(dims, symbols);
  unsigned terms = 0;
  result.walk([&](AffineExpr part) {
    ++terms;
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add ||
        part.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    isKnown &= divisor && divisor.getValue() > 0;
  });
  return isKnown && terms <= maxTerms ? result : nullptr;
}

static bool mayBeNegative(AffineExpr expr) {
  bool found = false;
  expr.walk([&](AffineExpr part) {
    auto constant = dyn_cast<AffineConstantExpr>(part);
    found |= constant && constant.getValue() < 0;
  });
  return found;
}

/// Follows sizes forwards through the ops of one function that are sure to run.
class RecordEqualSizes::Tracer {
public:
  Tracer(RecordEqualSizes &rule, MLIRContext *context, unsigned depth)
      : rule(rule), context(context), depth(depth),
        left(getAffineSymbolExpr(0, context)),
        right(getAffineSymbolExpr(1, context)) {}

  Summary run(func::FuncOp function) {
    unsigned count = 0;
    for (Value argument : function.getArguments()) {
      Sizes sizes = get(argument);
      for (auto [size, fixed] : llvm::zip(sizes, getShape(argument.getType())))
        if (ShapedType::isDynamic(fixed))
          size = getAffineSymbolExpr(count++, context);
      known[argument] = sizes;
    }
    ArrayRef<AffineExpr> recorded = getEqualSizes(function);
    for (size_t i = 0; i < recorded.size(); i += 2)
      require(recorded[i], recorded[i + 1]);
    for (Operation &op : function.front())
      visit(&op);
    if (auto exit = dyn_cast<func::ReturnOp>(function.front().back()))
      for (Value result : exit.getOperands())
        summary.results.push_back(get(result));
    return std::move(summary);
  }

private:
  Sizes get(Value value) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Sizes sizes;
    if (value.getType().isIndex()) {
      std::optional<int64_t> number = getConstantIntValue(value);
      sizes.push_back(number ? getAffineConstantExpr(*number, context)
                             : nullptr);
    }
    for (int64_t size : getShape(value.getType()))
      sizes.push_back(ShapedType::isDynamic(size)
                          ? nullptr
                          : getAffineConstantExpr(size, context));
    return sizes;
  }

  AffineExpr getIndex(OpFoldResult number) {
    if (auto value = dyn_cast<Value>(number))
      return value.getType().isIndex() ? get(value).front() : nullptr;
    return getAffineConstantExpr(*getConstantIntValue(number), context);
  }

  Sizes getIndices(ArrayRef<OpFoldResult> numbers) {
    Sizes sizes;
    for (OpFoldResult number : numbers)
      sizes.push_back(getIndex(number));
    return sizes;
  }

  void require(AffineExpr first, AffineExpr second) {
    if (!first || !second || classes.isEquivalent(first, second))
      return;
    if (isa<AffineConstantExpr>(first))
      std::swap(first, second);
    if (isa<AffineConstantExpr>(first))
      return;
    classes.unionSets(first, second);
    summary.equalPairs.append({first, second});
  }

  /// Requires `value` to have the sizes `given`, which it may then be known by.
  void set(Value value, ArrayRef<AffineExpr> given) {
    Sizes sizes = get(value);
    if (sizes.size() != given.size())
      return;
    for (auto [size, other] : llvm::zip(sizes, given)) {
      require(other, size);
      size = size ? size : other;
    }
    known[value] = sizes;
  }

  void setDynamicSizes(Value value, ArrayRef<AffineExpr> given) {
    Sizes sizes = get(value);
    if (size_t(llvm::count(sizes, AffineExpr())) != given.size())
      return;
    for (AffineExpr &size : sizes)
      size = size ? size : given.consume_front();
    known[value] = sizes;
  }

  void visitLinalg(linalg::LinalgOp op) {
    Sizes loops(op.getNumLoops());
    for (OpOperand &operand : op->getOpOperands()) {
      AffineMap map = op.getMatchingIndexingMap(&operand);
      for (auto [index, size] :
           llvm::zip(map.getResults(), get(operand.get()))) {
        auto dim = dyn_cast<AffineDimExpr>(index);
        if (!dim)
          continue;
        AffineExpr &loop = loops[dim.getPosition()];
        require(size, loop);
        loop = loop ? loop : size;
      }
    }
    for (OpResult result : op->getResults()) {
      OpOperand *init = op.getDpsInitOperand(result.getResultNumber());
      Sizes sizes = get(init->get());
      for (auto [size, index] :
           llvm::zip(sizes, op.getMatchingIndexingMap(init).getResults()))
        if (auto dim = dyn_cast<AffineDimExpr>(index))
          size = loops[dim.getPosition()];
      set(result, sizes);
    }
  }

  void visitCall(func::CallOp call) {
    auto callee = rule.symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || callee.isExternal() || depth >= maxDepth)
      return;
    Sizes passed;
    for (Value operand : call.getOperands())
      for (auto [size, fixed] :
           llvm::zip(get(operand), getShape(operand.getType())))
        if (ShapedType::isDynamic(fixed))
          passed.push_back(size);
    Summary inner = rule.summarize(callee, depth + 1);
    auto translate = [&](Sizes &sizes) {
      for (AffineExpr &size : sizes)
        size = substitute(size, {}, passed);
    };
    translate(inner.equalPairs);
    for (size_t i = 0; i < inner.equalPairs.size(); i += 2)
      require(inner.equalPairs[i], inner.equalPairs[i + 1]);
    for (auto [result, sizes] : llvm::zip(call.getResults(), inner.results)) {
      translate(sizes);
      set(result, sizes);
    }
  }

  /// Only the first iteration, as the values that it carries may change size.
  void visitLoop(scf::ForOp loop) {
    std::optional<APInt> count = loop.getStaticTripCount();
    if (!count || count->isZero() || depth >= maxDepth)
      return;
    for (auto [carried, init] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs()))
      set(carried, get(init));
    ++depth;
    for (Operation &op : *loop.getBody())
      visit(&op);
    --depth;
  }

  void visitConcat(tensor::ConcatOp op) {
    AffineExpr total = getAffineConstantExpr(0, context);
    for (Value input : op.getInputs()) {
      Sizes sizes = get(input);
      total = substitute(left + right, {},
                         {total, std::exchange(sizes[op.getDim()], nullptr)});
      set(op, sizes);
    }
    Sizes sizes(op.getRank());
    sizes[op.getDim()] = total;
    set(op, sizes);
  }

  void visitPad(tensor::PadOp op) {
    Sizes sizes = get(op.getSource());
    for (const SmallVector<OpFoldResult> &padding :
         {op.getMixedLowPad(), op.getMixedHighPad()})
      for (auto [size, added] : llvm::zip(sizes, getIndices(padding)))
        size = substitute(left + right, {}, {size, added});
    set(op, sizes);
  }

  Sizes collapse(ArrayRef<AffineExpr> sizes,
                 ArrayRef<ReassociationIndices> groups) {
    Sizes products(groups.size(), getAffineConstantExpr(1, context));
    for (auto [product, group] : llvm::zip(products, groups))
      for (int64_t dim : group)
        product = substitute(left * right, {}, {product, sizes[dim]});
    return products;
  }

  void evaluate(Operation *op, AffineExpr formula) {
    if (op->getResult(0).getType().isIndex())
      set(op->getResult(0),
          substitute(formula, {},
                     getIndices({op->getOperand(0), op->getOperand(1)})));
  }

  void visit(Operation *visited) {
    auto getAll = [&](ValueRange values) {
      return getIndices(getAsOpFoldResult(values));
    };
    llvm::TypeSwitch<Operation *>(visited)
        .Case([&](linalg::LinalgOp op) { visitLinalg(op); })
        .Case([&](func::CallOp op) { visitCall(op); })
        .Case([&](scf::ForOp op) { visitLoop(op); })
        .Case([&](tensor::ConcatOp op) { visitConcat(op); })
        .Case([&](tensor::PadOp op) { visitPad(op); })
        .Case<arith::AddIOp>([&](auto op) { evaluate(op, left + right); })
        .Case<arith::SubIOp>([&](auto op) { evaluate(op, left - right); })
        .Case<arith::MulIOp>([&](auto op) { evaluate(op, left * right); })
        .Case<arith::DivUIOp, arith::DivSIOp>([&](auto op) {
          if (AffineExpr dividend = getIndex(op.getLhs());
              dividend && !mayBeNegative(dividend))
            evaluate(op, left.floorDiv(right));
        })
        .Case([&](affine::AffineApplyOp op) {
          Sizes operands = getAll(op.getOperands());
          unsigned dims = op.getMap().getNumDims();
          set(op, substitute(op.getMap().getResult(0),
                             ArrayRef(operands).take_front(dims),
                             ArrayRef(operands).drop_front(dims)));
        })
        .Case([&](ShapedDimOpInterface op) {
          Sizes sizes = get(op.getShapedValue());
          std::optional<int64_t> dim = getConstantIntValue(op.getDimension());
          if (dim && uint64_t(*dim) < sizes.size())
            set(op->getResult(0), sizes[*dim]);
        })
        .Case<tensor::EmptyOp, tensor::SplatOp, memref::AllocOp,
              memref::AllocaOp, bufferization::AllocTensorOp>(
            [&](auto op) { setDynamicSizes(op, getAll(op.getDynamicSizes())); })
        .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
            [&](auto op) { setDynamicSizes(op, getAll(op.getSizes())); })
        .Case([&](tensor::InsertSliceOp op) {
          set(op.getSource(), getIndices(op.getMixedSizes()));
          set(op, get(op.getDest()));
        })
        .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>([&](auto op) {
          set(op, collapse(get(op.getSrc()), op.getReassociationIndices()));
        })
        .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([&](auto op) {
          setDynamicSizes(op, getAll(op.getOutputShape()));
          set(op.getSrc(), collapse(get(op), op.getReassociationIndices()));
        })
        .Case<tensor::CastOp, memref::CastOp, bufferization::ToTensorOp,
              bufferization::ToBufferOp>([&](Operation *op) {
          set(op->getResult(0), get(op->getOperand(0)));
        })
        .Case<bufferization::MaterializeInDestinationOp, memref::CopyOp,
              linalg::SoftmaxOp>([&](Operation *op) { visitSameShape(op); })
        .Default([&](Operation *op) {
          if (OpTrait::hasElementwiseMappableTraits(op))
            visitSameShape(op);
        });
  }

  void visitSameShape(Operation *op) {
    Value first;
    for (Value value :
         llvm::concat<Value>(op->getOperands(), op->getResults())) {
      if (!isa<ShapedType>(value.getType()))
        continue;
      if (first)
        set(value, get(first));
      first = value;
    }
  }

  RecordEqualSizes &rule;
  MLIRContext *context;
  unsigned depth;
  /// The operands in a formula for `substitute`.
  AffineExpr left, right;
  DenseMap<Value, Sizes> known;
  llvm::EquivalenceClasses<AffineExpr> classes;
  Summary summary;
};

RecordEqualSizes::Summary RecordEqualSizes::summarize(func::FuncOp function,
                                                      unsigned depth) {
  // A recursive call finds the empty summary.
  if (auto [entry, isNew] = summaries.try_emplace(function); !isNew)
    return entry->second;
  Summary summary = Tracer(*this, function.getContext(), depth).run(function);
  return summaries[function] = std::move(summary);
}

Verdict<RecordEqualSizes::Plan> RecordEqualSizes::analyze(Operation *target,
                                                          const Options &) {
  if (!isEntryPoint(target))
    return refuse("the target is not a public 'func.func' with a body");
  auto function = cast<func::FuncOp>(target);
  unsigned count = countDynamicSizes(function);
  Sizes pairs = count ? summarize(function, 0).equalPairs : Sizes();
  return Plan{function, AffineMap::get(0, count, pairs, target->getContext())};
}

void RecordEqualSizes::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  if (plan.equalSizes.getNumResults())
    rewriter.modifyOpInPlace(plan.function, [&] {
      plan.function->setAttr(equalSizesName,
                             AffineMapAttr::get(plan.equalSizes));
    });
}

} // namespace tenon
