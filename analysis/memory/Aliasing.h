// Which memory a memref names, and whether two memrefs may share any.

#ifndef TENON_ANALYSIS_MEMORY_ALIASING_H
#define TENON_ANALYSIS_MEMORY_ALIASING_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseMap.h"

namespace tenon {

/// The memref that `memref` is a view or a cast of, or null if it is neither.
/// A result of `memref.distinct_objects` is a view of its operand.
mlir::Value getViewSource(mlir::Value memref);

/// The end of the chain of `getViewSource`. Two results of `memref.get_global`
/// are different roots of the same memory.
mlir::Value getRootBuffer(mlir::Value memref);

/// A whole allocation, as far as the IR identifies it.
struct Buffer {
  enum class Kind {
    /// Allocated by the op that defines `root`.
    Fresh,
    /// A function's argument that carries `llvm.noalias`.
    NoAliasArgument,
    /// Any other argument of a function.
    Argument,
    Global,
    /// Anything else, such as a region's argument or a call's result. Without
    /// a `root`, it is whatever code that we cannot see can reach.
    Unknown
  };

  static Buffer of(mlir::Value memref);
  /// For what may go beyond the elements of `memref`, as a callee or a release
  /// may. A test at run time covers only those.
  static Buffer around(mlir::Value memref);

  /// Whether every other name for the memory derives from `root`.
  bool isPrivate() const {
    return kind == Kind::Fresh || kind == Kind::NoAliasArgument;
  }

  /// The same for all buffers with one root or of one global. For maps.
  const void *getKey() const {
    return global ? global.getAsOpaquePointer() : root.getAsOpaquePointer();
  }

  Kind kind = Kind::Unknown;
  /// Null for a global.
  mlir::Value root;
  mlir::StringAttr global;
  /// The last promise on the way from the root: a result of
  /// `memref.distinct_objects`, or a tested memref that holds all the elements.
  mlir::Value distinct;
};

/// Answers in amortized constant time. Answers are about whole buffers: two
/// views of one buffer may alias, whatever their offsets.
class Aliasing {
public:
  /// To compare accesses in different iterations of a loop, give the loop as
  /// `across`: a promise inside it speaks of one iteration.
  bool mayAlias(const Buffer &a, const Buffer &b,
                mlir::Operation *across = nullptr);
  bool mayAlias(mlir::Value a, mlir::Value b,
                mlir::Operation *across = nullptr) {
    return mayAlias(Buffer::of(a), Buffer::of(b), across);
  }

  /// False if the buffer is private, and its root and views are only viewed,
  /// measured, or used by ops that declare their effect on them. Being
  /// returned, yielded, stored or passed to a call is an escape.
  bool escapes(const Buffer &buffer);
  bool escapes(mlir::Value memref) { return escapes(Buffer::of(memref)); }

  /// Call this for each op that is erased, and for the definition of a buffer
  /// that a rewrite lets escape.
  void forget(mlir::Operation *op);

private:
  llvm::DenseMap<mlir::Value, bool> escaping;
};

/// Buffers, each with the first op that touched it. A lookup skips the buffers
/// that cannot alias by their kind, so it does not grow with the set.
class BufferSet {
public:
  struct Entry {
    Buffer buffer;
    mlir::Operation *op;
  };

  void insert(const Buffer &buffer, mlir::Operation *op);

  /// An op whose buffer may alias `buffer`, or null.
  mlir::Operation *findAlias(const Buffer &buffer, Aliasing &aliasing,
                             mlir::Operation *across = nullptr) const;

  bool empty() const { return entries.empty(); }
  size_t size() const { return entries.size(); }
  const Entry *begin() const { return entries.begin(); }
  const Entry *end() const { return entries.end(); }

private:
  using Positions = llvm::SmallVector<unsigned, 1>;

  llvm::SmallVector<Entry, 1> entries;
  llvm::SmallDenseMap<const void *, Positions, 2> byKey;
  Positions shared, unknown;
};

} // namespace tenon

#endif // TENON_ANALYSIS_MEMORY_ALIASING_H
