#include "tenon/transform_ops/cpu/memory/AllocateOnStack.h"

using namespace mlir;

namespace tenon {

void AllocateOnStack::Options::read(OptionReader &reader) {
  reader.read("max_bytes", maxBytes);
  if (maxBytes < 0)
    reader.reject("max_bytes", "must not be negative");
}

/// Of a plain buffer of numbers.
static std::optional<int64_t> getStaticBytes(MemRefType type) {
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      type.getMemorySpace() || !type.getElementType().isIntOrFloat())
    return std::nullopt;
  int64_t bytes =
      llvm::PowerOf2Ceil(llvm::divideCeil(type.getElementTypeBitWidth(), 8));
  for (int64_t size : type.getShape())
    if (llvm::MulOverflow(bytes, size, bytes))
      return std::nullopt;
  return bytes;
}

/// The one dealloc of `buffer`, if that is in the same block.
static Operation *findFree(memref::AllocOp buffer) {
  auto frees = llvm::make_filter_range(buffer->getUsers(),
                                       llvm::IsaPred<memref::DeallocOp>);
  return llvm::hasSingleElement(frees) &&
                 (*frees.begin())->getBlock() == buffer->getBlock()
             ? *frees.begin()
             : nullptr;
}

Verdict<AllocateOnStack::Plan>
AllocateOnStack::analyze(Operation *target, const Options &options) {
  auto loop = dyn_cast<scf::ForallOp>(target);
  if (!loop)
    return refuse("the target is not an scf.forall").neverApplies();
  // An alloca in an inner loop would grow the stack with each iteration.
  Plan plan;
  int64_t room = options.maxBytes;
  for (auto buffer : loop.getBody()->getOps<memref::AllocOp>()) {
    std::optional<int64_t> bytes = getStaticBytes(buffer.getType());
    Operation *free = findFree(buffer);
    if (!bytes || *bytes > room || !free)
      continue;
    room -= *bytes;
    plan.buffersAndFrees.emplace_back(buffer, free);
  }
  if (plan.buffersAndFrees.empty())
    return refuse("the loop's own body allocates and frees no static buffer of "
                  "at most {0} bytes",
                  options.maxBytes);
  return plan;
}

void AllocateOnStack::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  for (auto [buffer, free] : plan.buffersAndFrees) {
    rewriter.eraseOp(free);
    rewriter.setInsertionPoint(buffer);
    produced.add(0, rewriter.replaceOpWithNewOp<memref::AllocaOp>(
                        buffer, buffer.getType(), buffer.getAlignmentAttr()));
  }
}

} // namespace tenon
