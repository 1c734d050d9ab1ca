// Where each tensor's elements are, and whether they may be overwritten.

#ifndef TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_STORAGE_H
#define TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_STORAGE_H

#include "tenon/transform_ops/cpu/lowering/tensors/MemRefs.h"
#include "tenon/transform_ops/cpu/lowering/tensors/TensorUses.h"

#include <deque>
#include <map>

namespace tenon::bufferize {

struct Storage;

/// A set of elements in an order: all of a storage, or a slice of a place.
/// Equal slices are one object.
struct Place {
  Storage *storage;
  Place *parent = nullptr;
  /// The shape in which the slice counts its offsets; see `Tensor::shapeId`.
  const void *parentShapeId = nullptr;
  Sizes offsets, sizes, strides;

  bool isWithin(const Place *outer) const;
};

bool mayOverlap(const Place *left, const Place *right);

/// Memory that holds tensors, one after another or side by side.
struct Storage {
  Place whole;
  /// The function body or loop body whose code may write it; null for none. A
  /// loop never writes what is outside it, except what it carries.
  mlir::Block *writer = nullptr;
  /// The block that has to free `allocation`; null if none has.
  mlir::Block *owner = nullptr;
  mlir::Value allocation;
  Time bornAt = 0, lastUse = 0;
  bool isWritten = false, isConstant = false;
  /// The argument of an `scf.forall` that all iterations write to.
  mlir::Value shared;
  /// If it is chosen at run time, the storages that it may be. Otherwise
  /// itself.
  llvm::SmallVector<Storage *, 1> candidates;
  /// The tensors in it that may yet be read.
  llvm::SmallVector<std::pair<mlir::Value, const TensorUses::Uses *>, 2>
      holders;
};

/// What stands for a tensor value.
struct Tensor {
  /// Both are null until the elements are needed, if they are undefined or
  /// `constant`.
  mlir::Value buffer;
  Place *place = nullptr;
  Sizes sizes;
  /// Tensors in one place with the same id have the same shape.
  const void *shapeId = nullptr;
  bool isUndefined = false;
  mlir::ElementsAttr constant;
  mlir::Attribute memorySpace;

  Storage &getStorage() const { return *place->storage; }
  bool isWhole() const { return !place->parent; }
};

class Memory {
public:
  explicit Memory(const TensorUses &uses) : uses(uses) {}

  Storage &addStorage(Time now);
  /// Read-only storage that is one of `parts`.
  Storage &addChoice(Time now, llvm::ArrayRef<Storage *> parts);
  Place *getSlice(const Tensor &tensor,
                  mlir::OffsetSizeAndStrideOpInterface slice);

  void bind(mlir::Value value, Tensor tensor);
  const Tensor &lookUp(mlir::Value value) const { return tensors.at(value); }

  /// The tensors that lose elements they still need if `place` is written at
  /// `now`, by code in `writer`. Nothing if it can't be written at all.
  std::optional<llvm::SmallVector<mlir::Value>>
  findVictims(Place *place, Time now, mlir::Block *writer);

  /// While a branch is visited, the times of the branches after it, which then
  /// don't run: each pair is a range that leaves out its start.
  llvm::SmallVector<std::pair<Time, Time>> skipped;

private:
  bool needs(mlir::Value holder, Place *place, Time now);
  bool isOwnPart(Place *place);

  const TensorUses &uses;
  std::deque<Storage> storages;
  std::map<std::vector<const void *>, Place> slices;
  llvm::DenseMap<mlir::Value, Tensor> tensors;
};

} // namespace tenon::bufferize

#endif // TENON_TRANSFORM_OPS_CPU_LOWERING_TENSORS_STORAGE_H
