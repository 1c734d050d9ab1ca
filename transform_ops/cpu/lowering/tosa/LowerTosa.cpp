#include "tenon/transform_ops/cpu/lowering/tosa/LowerTosa.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

static bool isTosa(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect());
}

static bool isShape(Operation *op) {
  return op->hasTrait<OpTrait::tosa::TosaShapeOperator>();
}

static bool isAccess(Operation *op) {
  return isa<tosa::VariableReadOp, tosa::VariableWriteOp>(op);
}

static Refusal refuseOp(Operation *op, const Twine &reason) {
  return refuse("in '" + op->getName().getStringRef() + "', " + reason)
      .note(op, "the op is here");
}

static Values castAll(RewriterBase &rewriter, Location location,
                      ValueRange values, TypeRange types) {
  Values all;
  for (auto [value, type] : llvm::zip(values, types))
    all.push_back(
        value.getType() == type
            ? value
            : tensor::CastOp::create(rewriter, location, type, value));
  return all;
}

static bool canCastAll(TypeRange from, TypeRange to) {
  return llvm::equal(from, to, [](Type left, Type right) {
    return tensor::CastOp::areCastCompatible(left, right);
  });
}

/// Unlike `replaceOp`, this drops the op from handles, whatever replaces it.
static void replace(RewriterBase &rewriter, Operation *op, ValueRange values) {
  rewriter.replaceAllUsesWith(op->getResults(), values);
  rewriter.eraseOp(op);
}

/// Erases the constants, shapes and adapters that only a lowered op had used.
static void eraseLeftovers(RewriterBase &rewriter, ValueRange operands) {
  llvm::SetVector<Operation *> pending;
  auto add = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *op = value.getDefiningOp())
        pending.insert(op);
  };
  add(operands);
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (op->use_empty() &&
        (op->hasTrait<OpTrait::ConstantLike>() || isShape(op) ||
         isAdapter(op) || isa<tensor::EmptyOp>(op))) {
      add(op->getOperands());
      rewriter.eraseOp(op);
    }
  }
}

static std::optional<Refusal> checkRegions(Operation *op) {
  bool isLoop = isa<tosa::WhileOp>(op);
  TypeRange inputs = op->getOperands().drop_front(isLoop ? 0 : 1).getTypes();
  for (Region &region : op->getRegions()) {
    auto yield = dyn_cast<tosa::YieldOp>(region.front().getTerminator());
    if (!yield)
      return refuseOp(op, "a region does not end in 'tosa.yield'");
    bool fits = canCastAll(inputs, region.getArgumentTypes());
    if (!isLoop)
      fits = (fits || region.getNumArguments() == 0) &&
             canCastAll(yield->getOperandTypes(), op->getResultTypes());
    else if (region.getRegionNumber() == 1)
      fits &= canCastAll(yield->getOperandTypes(), op->getResultTypes());
    else
      fits &= yield->getNumOperands() == 1;
    if (isLoop)
      fits &= canCastAll(region.getArgumentTypes(), op->getResultTypes());
    if (!fits)
      return refuseOp(op, "a region's types do not fit the op's");
  }
  Value condition = isLoop ? op->getRegion(0).front().back().getOperand(0)
                           : op->getOperand(0);
  if (!cast<ShapedType>(condition.getType()).hasRank())
    return refuseOp(op, "the rank of the condition is not known; "
                        "'tosa-infer-shapes' may find it");
  return std::nullopt;
}

static Value readCondition(RewriterBase &rewriter, Location location,
                           Value tensor) {
  Values origin;
  if (getRank(tensor) > 0)
    origin.assign(getRank(tensor),
                  arith::ConstantIndexOp::create(rewriter, location, 0));
  return tensor::ExtractOp::create(rewriter, location, tensor, origin);
}

/// Moves the ops of `from` to the end of `to`, and returns what they yielded.
static Values moveBody(RewriterBase &rewriter, Region &from, Block *to,
                       ValueRange inputs) {
  rewriter.setInsertionPointToEnd(to);
  rewriter.mergeBlocks(
      &from.front(), to,
      castAll(rewriter, from.getLoc(), inputs, from.getArgumentTypes()));
  Values yielded(to->back().getOperands());
  rewriter.eraseOp(&to->back());
  rewriter.setInsertionPointToEnd(to);
  return yielded;
}

static void lower(RewriterBase &rewriter, tosa::IfOp op) {
  Location location = op.getLoc();
  auto branch =
      scf::IfOp::create(rewriter, location, op.getResultTypes(),
                        readCondition(rewriter, location, op.getCondition()),
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [from, to] : llvm::zip(op->getRegions(), branch->getRegions())) {
    Values yielded = moveBody(rewriter, from, &to.front(), op.getInputList());
    scf::YieldOp::create(
        rewriter, location,
        castAll(rewriter, location, yielded, op.getResultTypes()));
  }
  replace(rewriter, op, branch.getResults());
}

static void lower(RewriterBase &rewriter, tosa::WhileOp op) {
  Location location = op.getLoc();
  SmallVector<Type> types(op.getResultTypes());
  Values starts = castAll(rewriter, location, op.getInputList(), types);
  auto loop = scf::WhileOp::create(rewriter, location, types, starts,
                                   /*beforeBuilder=*/nullptr,
                                   /*afterBuilder=*/nullptr);
  Value goesOn = moveBody(rewriter, op.getCondGraph(), loop.getBeforeBody(),
                          loop.getBeforeArguments())[0];
  scf::ConditionOp::create(rewriter, location,
                           readCondition(rewriter, location, goesOn),
                           loop.getBeforeArguments());
  Values next = moveBody(rewriter, op.getBodyGraph(), loop.getAfterBody(),
                         loop.getAfterArguments());
  scf::YieldOp::create(rewriter, location,
                       castAll(rewriter, location, next, types));
  replace(rewriter, op, loop.getResults());
}

static Attribute getVariableName(Operation *op) {
  return op->getAttr(isAccess(op) ? "name" : "sym_name");
}

LowerTosa::Variable LowerTosa::findVariable(Operation *op) {
  Operation *table = SymbolTable::getNearestSymbolTable(op);
  if (!table)
    return {};
  auto [entry, isNew] = variables.try_emplace(table);
  auto &byName = entry->second;
  if (isNew)
    table->walk<WalkOrder::PreOrder>([&](Operation *inner) {
      if (isa<tosa::VariableOp>(inner))
        byName[getVariableName(inner)].declaration = inner;
      else if (isAccess(inner))
        byName[getVariableName(inner)].accesses.push_back(inner);
      return inner != table && inner->hasTrait<OpTrait::SymbolTable>()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
  return byName.lookup(getVariableName(op));
}

static Value getAccessed(Operation *access) {
  return access->getNumResults() ? access->getResult(0) : access->getOperand(0);
}

Verdict<LowerTosa::Plan> LowerTosa::analyzeVariable(Operation *target) {
  Operation *table = SymbolTable::getNearestSymbolTable(target);
  if (table && !mayChange(table))
    return refuseOp(target, "the variable is outside what the script may "
                            "change; run it on the module");
  Variable variable = findVariable(target);
  auto op = cast_if_present<tosa::VariableOp>(variable.declaration);
  if (!op)
    return refuseOp(target, "the variable is not declared in this module");
  RankedTensorType type = tosa::getVariableType(op);
  if (!type.hasStaticShape() ||
      !getStorageType(type.getElementType()).isIntOrFloat())
    return refuseOp(op, "the variable must hold numbers in a static shape");
  if (Attribute initial = op.getInitialValueAttr()) {
    auto values = dyn_cast<ElementsAttr>(initial);
    if (!values || values.getShapedType().getShape() != type.getShape() ||
        getStorageType(values.getElementType()) !=
            getStorageType(type.getElementType()))
      return refuseOp(op, "the initial value is not of the variable's type");
  }
  for (Operation *access : variable.accesses)
    if (!canCastAll(getAccessed(access).getType(), type))
      return refuseOp(access, "the value is not of the variable's type");
  return Plan{op, nullptr};
}

void LowerTosa::commitVariable(Operation *op, RewriterBase &rewriter) {
  auto variable = cast<tosa::VariableOp>(op);
  RankedTensorType type = tosa::getVariableType(variable);
  auto name = FlatSymbolRefAttr::get(variable.getSymNameAttr());
  for (Operation *access : findVariable(op).accesses) {
    rewriter.setInsertionPoint(access);
    Location location = access->getLoc();
    Values results;
    if (isa<tosa::VariableReadOp>(access))
      results = castAll(
          rewriter, location,
          ml_program::GlobalLoadOp::create(rewriter, location, type, name)
              ->getResults(),
          access->getResultTypes());
    else
      ml_program::GlobalStoreOp::create(
          rewriter, location, name,
          castAll(rewriter, location, access->getOperands(), type)[0]);
    replace(rewriter, access, results);
  }

  Attribute initial = variable.getInitialValueAttr();
  if (Type element = type.getElementType(); !initial)
    initial = rewriter.getZeroAttr(
        element.isIntOrFloat() ? type : type.clone(getStorageType(element)));
  rewriter.setInsertionPoint(op);
  ml_program::GlobalOp::create(rewriter, op->getLoc(), name.getValue(), type,
                               /*is_mutable=*/true, initial,
                               rewriter.getStringAttr("private"));
  rewriter.eraseOp(op);
}

bool LowerTosa::isCandidate(Operation *op, const Options &) {
  if (!isTosa(op) || isa<tosa::YieldOp>(op))
    return false;
  // A shape goes with the last op that takes it.
  return !isShape(op) || op->use_empty() ||
         !llvm::all_of(op->getUsers(), isTosa);
}

Verdict<LowerTosa::Plan> LowerTosa::analyze(Operation *target,
                                            const Options &) {
  if (!isTosa(target))
    return refuse("the target is not a TOSA op");
  if (auto custom = dyn_cast<tosa::CustomOp>(target))
    return refuseOp(target, "'" + custom.getOperatorName() + "' of '" +
                                custom.getDomainName() +
                                "' has no meaning that TOSA defines; replace "
                                "it with a call");
  if (isa<tosa::VariableOp>(target) || isAccess(target))
    return analyzeVariable(target);
  if (isShape(target)) {
    if (!target->use_empty())
      return refuseOp(target, "a shape is only lowered as part of a TOSA op")
          .note(*target->user_begin(), "it is used here");
    return Plan{target, nullptr};
  }
  if (isa<tosa::IfOp, tosa::WhileOp>(target)) {
    if (std::optional<Refusal> refusal = checkRegions(target))
      return std::move(*refusal);
    return Plan{target, nullptr};
  }

  auto draft = std::make_shared<TosaDraft>(target);
  if (llvm::all_of(target->getOperands(),
                   [&](Value operand) { return draft->accepts(operand); }) &&
      !draftElementwise(*draft) && !draftDataMovement(*draft) &&
      !draftContraction(*draft) && !draftReduction(*draft) &&
      !draftQuantization(*draft))
    draft->reject("there is nothing to lower apart from the op around it");
  if (std::optional<Refusal> refusal = draft->finish())
    return std::move(*refusal);
  return Plan{target, std::move(draft)};
}

void LowerTosa::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  Values operands(plan.op->getOperands());
  rewriter.setInsertionPoint(plan.op);
  if (plan.draft)
    plan.draft->commit(rewriter);
  else if (auto branch = dyn_cast<tosa::IfOp>(plan.op))
    lower(rewriter, branch);
  else if (auto loop = dyn_cast<tosa::WhileOp>(plan.op))
    lower(rewriter, loop);
  else if (isShape(plan.op))
    rewriter.eraseOp(plan.op);
  else
    commitVariable(plan.op, rewriter);
  eraseLeftovers(rewriter, operands);
}

} // namespace tenon
