#include "tenon/transform_ops/cpu/grouping/Group.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

static bool isInKernel(Operation *op) {
  while ((op = op->getParentOp()))
    if (op->hasAttr(kernelAttrName))
      return true;
  return false;
}

bool Group::isCandidate(Operation *op, const Options &) {
  return computesTensor(op) && !isInKernel(op);
}

Verdict<Group::Plan> Group::analyze(Operation *target, const Options &options) {
  if (isInKernel(target))
    return refuse("the op is in a kernel already");
  if (!computesTensor(target))
    return refuse("the op is not a linalg op, a pad or a concat on tensors")
        .neverApplies();
  Verdict<Kernel> kernel = findKernel(target);
  if (kernel.isRefused())
    return kernel.takeRefusal();
  Plan plan{std::move(*kernel), {}};
  const Nest &nest = plan.kernel.nest;
  plan.ops = Reads(nest, /*repeatsCheapOps=*/false).inlined;
  plan.ops.insert(target);
  plan.ops.insert_range(plan.kernel.earlier);
  for (const Member &member : nest.members)
    plan.ops.insert(member.op);
  if (Operation *producer = options.producer;
      producer && !plan.ops.contains(producer))
    return refuse("the producer stays out: {0}",
                  nest.leftOut.contains(producer)
                      ? nest.leftOut.lookup(producer)
                      : "no op of the kernel reads it")
        .note(producer, "the producer is here");
  return plan;
}

namespace {

/// Copies ops into the region, each after those that it reads.
struct RegionFiller {
  Value copy(Value value);
  Operation *copy(Operation *op);
  /// Sizes are computed outside, where what they depend on stays.
  Value createEmptyOutside(Value like) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(region);
    return createEmptyLike(rewriter, like, plan.kernel.nest.space);
  }
  Value createDestination(OpOperand &init);

  RewriterBase &rewriter;
  const Group::Plan &plan;
  Operation *region;
  IRMapping mapping = {};
};

} // namespace

static bool isOnlyAShape(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!isa<RankedTensorType>(operand.get().getType()))
    return false;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return !isReadByBody(operand) && !(structured.isDpsInit(&operand) &&
                                       structured.getNumReductionLoops());
  return isa<linalg::PackOp, linalg::UnPackOp>(op) &&
         operand.getOperandNumber() == 1;
}

Value RegionFiller::copy(Value value) {
  if (Operation *op = value.getDefiningOp();
      plan.ops.contains(op) && !mapping.contains(value))
    copy(op);
  return mapping.lookupOrDefault(value);
}

/// A tensor that the result alone is written into, with its first values.
Value RegionFiller::createDestination(OpOperand &init) {
  Value empty = createEmptyOutside(init.get());
  Location location = init.getOwner()->getLoc();
  if (auto fill = init.get().getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(rewriter, location, fill.getInputs(), empty)
        .getResult(0);
  return linalg::CopyOp::create(rewriter, location, copy(init.get()), empty)
      .getResult(0);
}

Operation *RegionFiller::copy(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    if (isOnlyAShape(operand))
      operands.push_back(createEmptyOutside(operand.get()));
    else if (op == plan.kernel.nest.root && structured &&
             structured.isDpsInit(&operand))
      operands.push_back(createDestination(operand));
    else
      operands.push_back(copy(operand.get()));
  }
  op->walk([&](tensor::ExtractOp extract) { copy(extract.getTensor()); });
  Operation *copied = op->clone(mapping);
  copied->setOperands(operands);
  return rewriter.insert(copied);
}

static void explain(const Group::Plan &plan, Operation *region, bool remarks) {
  SmallVector<Attribute> reasons;
  Builder builder(region);
  for (auto [op, reason] : plan.kernel.nest.leftOut) {
    if (plan.ops.contains(op))
      continue;
    std::string text = llvm::formatv("{0}: {1}", op->getName(), reason);
    reasons.push_back(builder.getStringAttr(text));
    if (remarks)
      remark::missed(
          op->getLoc(),
          remark::RemarkOpts::name("transform.tenon.group").category("tenon"))
          << remark::reason("not fused with its consumer: {0}", reason);
  }
  if (!reasons.empty())
    region->setAttr("tenon.left_out", builder.getArrayAttr(reasons));
}

void Group::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  const Nest &nest = plan.kernel.nest;
  Operation *root = nest.root;
  const Member *anchor = findDeepest(nest);
  rewriter.setInsertionPoint(root);
  auto region = scf::ExecuteRegionOp::create(
      rewriter, anchor ? anchor->op->getLoc() : root->getLoc(),
      root->getResultTypes(), /*no_inline=*/true);
  region->setAttr(kernelAttrName, rewriter.getStringAttr(plan.kernel.kind));
  explain(plan, region, /*remarks=*/!isRehearsal);

  rewriter.createBlock(&region.getRegion());
  RegionFiller filler{rewriter, plan, region};
  Operation *last = filler.copy(root);
  if (!isa<linalg::LinalgOp>(last))
    last =
        linalg::CopyOp::create(rewriter, root->getLoc(), last->getResult(0),
                               filler.createEmptyOutside(root->getResult(0)));
  scf::YieldOp::create(rewriter, root->getLoc(), last->getResults());
  produced.add(0, region);
  replaceNest(rewriter, nest, region.getResults());
}

} // namespace tenon::cpu
