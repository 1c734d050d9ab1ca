// The reads and writes that ops make, and which of them may meet.

#ifndef TENON_ANALYSIS_MEMORY_ACCESS_H
#define TENON_ANALYSIS_MEMORY_ACCESS_H

#include "mlir/IR/AffineMap.h"
#include "tenon/analysis/memory/Effects.h"

namespace tenon {

/// The operands by which a load, a store or a vector transfer names its first
/// element.
struct Subscripts {
  /// Nothing for any other op, and for an access to a tensor.
  static std::optional<Subscripts> of(mlir::Operation *op);

  mlir::OpOperand *memref;
  /// From `operands` to one subscript for each dimension. Null if the operands
  /// are the subscripts.
  mlir::AffineMap map;
  mlir::OperandRange operands;
  /// Null if one element is accessed.
  mlir::VectorType vector;
  bool writes;
};

/// One effect of one op. Freeing a buffer counts as writing all of it.
struct Access {
  mlir::Operation *op;
  Buffer buffer;
  /// The view that holds all that is touched. Null if there is none.
  mlir::Value memref;
  bool writes;
  /// An effect beyond memory. A print or an assertion `writes` there; an op
  /// that may not return reads.
  bool isExternal = false;
  /// Stands for what other threads do to any buffer around an atomic op or a
  /// barrier.
  bool isFence = false;
};

/// Adds the accesses of `op` alone, without the ops in its regions.
void collectOwnAccesses(mlir::Operation *op, Effects &effects,
                        llvm::SmallVectorImpl<Access> &accesses);

/// The accesses of `op` and of the ops in it, in the order of the text.
llvm::SmallVector<Access> collectAccesses(mlir::Operation *op,
                                          Effects &effects);

/// Accesses by buffer. A lookup skips the private buffers that cannot alias, so
/// it does not grow with their number.
class AccessSet {
public:
  AccessSet() = default;
  explicit AccessSet(llvm::ArrayRef<Access> accesses);

  void insert(const Access &access);
  /// Drops the accesses to all views of `buffer`.
  void erase(const Buffer &buffer) { groups.erase(buffer.getKey()); }

  /// The reads, or the writes, of all views of `buffer`.
  llvm::ArrayRef<Access> lookup(const Buffer &buffer, bool writes) const;

  /// Whether `test` holds for some access whose buffer may alias that of
  /// `access`, where one of the two writes. For `across`, see `mayAlias`.
  bool anyConflict(const Access &access, Aliasing &aliasing,
                   mlir::Operation *across,
                   llvm::function_ref<bool(const Access &)> test) const;

private:
  using Key = const void *;
  struct Group {
    llvm::SmallVector<Access, 1> accesses[2];
  };

  llvm::DenseMap<Key, Group> groups;
  Group external;
  llvm::SmallVector<Access, 0> fences;
  /// The keys of groups, by whether they are written, in order of insertion.
  llvm::SmallVector<Key> named[2], unknown[2], owned[2];
};

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_ACCESS_H
