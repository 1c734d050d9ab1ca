#include "tenon/tools/tune/Kernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/arrays/Input.h"
#include "tenon/tools/run/HostCall.h"
#include "tenon/transform_ops/inspect/KernelSignature.h"
#include "llvm/Support/Errno.h"

#include <sys/mman.h>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace tenon::tools {

std::vector<Kernel> findKernels(ModuleOp model, bool areLoops) {
  std::vector<Kernel> kernels;
  llvm::StringMap<size_t> positions;
  model.walk([&](Operation *op) {
    auto plan = KernelSignature().analyze(op, {});
    if (plan.isRefused() || isa<scf::ExecuteRegionOp>(op) == areLoops)
      return;
    auto [entry, isNew] =
        positions.try_emplace(plan->signature, kernels.size());
    if (isNew)
      kernels.push_back({plan->signature, {}});
    kernels[entry->second].ops.push_back(op);
  });
  return kernels;
}

/// The rules see these, so they go with a kernel.
static bool isCopied(Value value) {
  Operation *op = value.getDefiningOp();
  return op &&
         (op->hasTrait<OpTrait::ConstantLike>() || isa<tensor::EmptyOp>(op));
}

/// The values from outside a kernel, each after those that it needs.
static SetVector<Value> findCaptured(Operation *kernel) {
  SetVector<Value> captured;
  auto capture = [&](OpOperand *use) {
    if (auto empty = use->get().getDefiningOp<tensor::EmptyOp>())
      captured.insert_range(empty.getDynamicSizes());
    captured.insert(use->get());
  };
  for (OpOperand &operand : kernel->getOpOperands())
    capture(&operand);
  visitUsedValuesDefinedAbove(kernel->getRegions(), capture);
  return captured;
}

/// Each dynamic dimension of a kernel's inputs, and as -1, each integer.
static SmallVector<std::pair<Value, int64_t>> findNumbers(Operation *kernel) {
  SmallVector<std::pair<Value, int64_t>> numbers;
  for (Value value : findCaptured(kernel)) {
    if (isCopied(value))
      continue;
    if (value.getType().isSignlessIntOrIndex())
      numbers.emplace_back(value, -1);
    else if (isa<RankedTensorType, MemRefType>(value.getType()))
      for (auto [dim, size] :
           llvm::enumerate(cast<ShapedType>(value.getType()).getShape()))
        if (ShapedType::isDynamic(size))
          numbers.emplace_back(value, dim);
  }
  return numbers;
}

static void setSlot(int64_t *slot, int64_t value) { *slot = value; }
static void addToSlot(int64_t *slot, int64_t value) { *slot += value; }
static void addClock(int64_t *slot, int64_t sign) {
  *slot += sign * int64_t(readClock() * 1e9);
}

void Probe::instrument() const {
  ModuleOp model = *subject.model;
  model.getContext()->loadDialect<linalg::LinalgDialect, LLVM::LLVMDialect>();
  ImplicitLocOpBuilder builder(model.getLoc(), model.getContext());
  auto getNumber = [&](int64_t number) -> Value {
    return arith::ConstantIntOp::create(builder, number, 64);
  };
  auto call = [&](void (*function)(int64_t *, int64_t), size_t slot,
                  Value number) {
    if (!number.getType().isIndex() && !number.getType().isInteger(64))
      number =
          arith::IndexCastOp::create(builder, builder.getIndexType(), number);
    if (number.getType().isIndex())
      number =
          arith::IndexCastOp::create(builder, builder.getI64Type(), number);
    callHost(builder.getType<LLVM::LLVMVoidType>(),
             {getPointer(function, builder), getPointer(&slots[slot], builder),
              number},
             builder);
  };
  builder.setInsertionPointToStart(
      &model.lookupSymbol(subject.prototype.name)->getRegion(0).front());
  call(addToSlot, 0, getNumber(1));
  for (auto [position, kernel] : llvm::enumerate(kernels)) {
    builder.setInsertionPoint(kernel.ops[0]);
    size_t slot = firstNumbers[position];
    for (auto [value, dim] : findNumbers(kernel.ops[0]))
      call(setSlot, slot++,
           dim < 0 ? value
                   : linalg::createOrFoldDimOp(builder, value.getLoc(), value,
                                               dim));
    for (Operation *op : kernel.ops) {
      builder.setInsertionPoint(op);
      call(addClock, 1 + position, getNumber(-1));
      builder.setInsertionPointAfter(op);
      call(addClock, 1 + position, getNumber(1));
    }
  }
}

Expected<std::unique_ptr<Probe>> Probe::start(const Workshop &workshop,
                                              const Subject &subject,
                                              ArrayRef<Kernel> kernels,
                                              Transform transform,
                                              const Deadline *deadline) {
  std::unique_ptr<Probe> probe(new Probe(subject, kernels));
  size_t count = 1 + kernels.size();
  for (const Kernel &kernel : kernels) {
    probe->firstNumbers.push_back(count);
    count += findNumbers(kernel.ops[0]).size();
  }
  void *memory = mmap(nullptr, count * sizeof(int64_t), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return makeError("cannot share memory: {0}", llvm::sys::StrError());
  probe->slots = {static_cast<int64_t *>(memory), count};

  if (Error error = Candidate::start(workshop, subject, [&](ModuleOp model) {
                      probe->instrument();
                      return transform(model);
                    }).moveInto(probe->candidate))
    return error;
  std::vector<Array> outputs;
  Worker::Reply reply = probe->candidate->transform(forever, deadline);
  if (reply.status == Worker::Reply::Yielded)
    reply = probe->candidate->compile(forever, deadline);
  if (reply.status == Worker::Reply::Yielded)
    reply = probe->candidate->run(forever, deadline, outputs);
  if (reply.status == Worker::Reply::Abandoned)
    return nullptr;
  if (reply.status != Worker::Reply::Yielded)
    return makeError("cannot time the kernels: {0}", reply.text);
  return probe;
}

Probe::~Probe() {
  if (!slots.empty())
    munmap(slots.data(), slots.size() * sizeof(int64_t));
}

Expected<std::vector<double>> Probe::takeTurn() {
  llvm::fill(slots.take_front(1 + kernels.size()), 0);
  if (!candidate->takeTurn())
    return makeError("cannot time the kernels: {0}", candidate->lastReply.text);
  std::vector<double> seconds;
  for (int64_t nanoseconds : slots.slice(1, kernels.size()))
    seconds.push_back(std::max(double(nanoseconds) / double(slots[0]), 1.0) /
                      1e9);
  return seconds;
}

constexpr StringLiteral noAliasName = "llvm.noalias";

static bool isBufferOfItsOwn(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return isa<memref::AllocOp, memref::AllocaOp>(value.getDefiningOp());
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(), noAliasName);
}

static func::FuncOp outline(Operation *kernel, ModuleOp module) {
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto function = func::FuncOp::create(builder, kernel->getLoc(), "kernel",
                                       builder.getFunctionType({}, {}));
  Block *body = function.addEntryBlock();
  builder.setInsertionPointToStart(body);
  IRMapping mapping;
  for (Value value : findCaptured(kernel))
    if (isCopied(value))
      builder.clone(*value.getDefiningOp(), mapping);
    else
      mapping.map(value, body->addArgument(value.getType(), value.getLoc()));
  func::ReturnOp::create(builder, kernel->getLoc(),
                         builder.clone(*kernel, mapping)->getResults());
  function.setType(builder.getFunctionType(body->getArgumentTypes(),
                                           kernel->getResultTypes()));
  for (auto [outside, inside] : mapping.getValueMap())
    if (auto argument = dyn_cast<BlockArgument>(inside);
        argument && argument.getOwner() == body && isBufferOfItsOwn(outside))
      function.setArgAttr(argument.getArgNumber(), noAliasName,
                          builder.getUnitAttr());
  return function;
}

std::optional<Subject> Probe::isolate(size_t position, uint64_t seed) const {
  Operation *kernel = kernels[position].ops[0];
  Subject alone{ModuleOp::create(kernel->getLoc()), {}, {}};
  alone.model.get()->setDiscardableAttrs(
      subject.model.get()->getDiscardableAttrDictionary());
  if (llvm::errorToBool(Prototype::get(outline(kernel, *alone.model))
                            .moveInto(alone.prototype)))
    return std::nullopt;

  bool gathers = false;
  kernel->walk([&](Operation *op) {
    gathers |= isa<tensor::ExtractOp, arith::IndexCastOp>(op);
  });
  const int64_t *number = slots.data() + firstNumbers[position];
  for (Value value : findCaptured(kernel)) {
    if (isCopied(value))
      continue;
    ArrayType type = alone.prototype.arguments[alone.inputs.size()].type;
    for (int64_t &size : type.shape)
      size = size < 0 ? *number++ : size;
    Array &input = alone.inputs.emplace_back(type);
    // Only 0 is sure to be an index within bounds.
    if (value.getType().isSignlessIntOrIndex())
      input.setInteger(0, *number++);
    else if (!(gathers && type.element.isInteger()) &&
             llvm::errorToBool(InputSpec{InputSpec::Random, type, ""}
                                   .make((seed << 20) + alone.inputs.size())
                                   .moveInto(input)))
      return std::nullopt;
  }
  return alone;
}

} // namespace tenon::tools
