#include "tenon/analysis/memory/StridedViews.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon {

/// Past this many tensors that may share the buffer, a copy is made.
constexpr size_t maxAliases = 256;

using Aliases = llvm::SmallSetVector<Value, 8>;

static bool hasDynamicStrides(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getRank() > 1 &&
         ShapedType::isDynamicShape(tensor.getShape().drop_front());
}

static void addTensors(Aliases &aliases, ValueRange values) {
  for (Value value : values)
    if (isa<TensorType>(value.getType()))
      aliases.insert(value);
}

/// Whether the slice only leaves out whole rows.
static bool keepsRowsWhole(tensor::ExtractSliceOp slice) {
  SmallVector<OpFoldResult> sizes = slice.getMixedSizes();
  auto isWhole = [&](int64_t dim) {
    if (std::optional<int64_t> size = getConstantIntValue(sizes[dim]))
      return *size == slice.getSourceType().getDimSize(dim);
    auto size = cast<Value>(sizes[dim]).getDefiningOp<tensor::DimOp>();
    return size && size.getSource() == slice.getSource() &&
           size.getConstantIndex() == dim;
  };
  return slice.hasUnitStride() &&
         llvm::all_of(llvm::seq<int64_t>(1, sizes.size()), isWhole);
}

/// A pack or an unpack may yet become a view of its source.
static DestinationStyleOpInterface asWriter(Operation *op) {
  return isa<linalg::PackOp, linalg::UnPackOp>(op)
             ? nullptr
             : dyn_cast<DestinationStyleOpInterface>(op);
}

bool needsCopyToCross(Value value) {
  if (!hasDynamicStrides(value.getType()))
    return false;
  Aliases aliases;
  aliases.insert(value);
  for (size_t next = 0; next < aliases.size(); ++next) {
    Value alias = aliases[next];
    auto result = dyn_cast<OpResult>(alias);
    Operation *op =
        result ? result.getOwner() : alias.getParentBlock()->getParentOp();
    auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
    if (next == maxAliases || (slice && !keepsRowsWhole(slice)))
      return true;
    if (!result && !alias.getParentBlock()->isEntryBlock()) {
      for (Block *from : alias.getParentBlock()->getPredecessors())
        addTensors(aliases, from->getTerminator()->getOperands());
    } else if (auto writer = dyn_cast<DestinationStyleOpInterface>(op)) {
      addTensors(aliases, writer.getDpsInits());
    } else if (!isa<FunctionOpInterface, CallOpInterface, tensor::PadOp>(op)) {
      addTensors(aliases, op->getOperands());
      for (Region &region : op->getRegions())
        for (Block &block : region)
          if (block.mightHaveTerminator())
            addTensors(aliases, block.getTerminator()->getOperands());
    }
  }
  return false;
}

bool mayCrossAsView(Value tensor) {
  Aliases aliases;
  aliases.insert(tensor);
  for (size_t next = 0; next < aliases.size(); ++next) {
    if (next == maxAliases)
      return true;
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *op = use.getOwner();
      bool isTerminator = op->hasTrait<OpTrait::IsTerminator>();
      for (Block *successor : op->getSuccessors())
        addTensors(aliases, successor->getArguments());
      if (isTerminator && op->getNumSuccessors() == 0)
        op = op->getParentOp();
      if (isa<FunctionOpInterface, CallOpInterface>(op)) {
        if (hasDynamicStrides(use.get().getType()))
          return true;
      } else if (auto writer = asWriter(op);
                 isTerminator || !writer || writer.isDpsInit(&use)) {
        addTensors(aliases, op->getResults());
        for (Region &region : op->getRegions())
          if (!region.empty())
            addTensors(aliases, region.getArguments());
      }
    }
  }
  return false;
}

} // namespace tenon
