// The instructions that add several products into each 32-bit lane.

#ifndef TENON_TRANSFORM_OPS_CPU_NARROW_DOTINSTRUCTIONS_H
#define TENON_TRANSFORM_OPS_CPU_NARROW_DOTINSTRUCTIONS_H

#include "mlir/IR/Builders.h"
#include "tenon/target/Processor.h"

namespace tenon::cpu {

enum class DotKind {
  /// Four products of unsigned by signed bytes: VNNI's `vpdpbusd`.
  MixedBytes,
  /// Four of signed bytes, and of unsigned ones: NEON's `sdot` and `udot`.
  SignedBytes,
  UnsignedBytes,
  /// Two of signed 16-bit integers: `pmaddwd`, or VNNI's `vpdpwssd`.
  Words,
  /// Two of bf16, into f32: `vdpbf16ps`.
  BrainFloats,
};

/// The lanes of the widest such instruction, or 0 if there is none. Each power
/// of two down to 4 exists too.
int64_t countDotLanes(const Processor &processor, DotKind kind);

/// `left` and `right` are flat, with the terms of each lane side by side. With
/// `emulate`, plain vector ops do what the instruction does.
mlir::Value buildDot(mlir::OpBuilder &builder, mlir::Location location,
                     DotKind kind, mlir::Value sums, mlir::Value left,
                     mlir::Value right, bool emulate);

/// Writes out each of those instructions that the processor lacks.
void emulateMissingDots(mlir::Operation *root, const Processor &processor);

} // namespace tenon::cpu

#endif // TENON_TRANSFORM_OPS_CPU_NARROW_DOTINSTRUCTIONS_H
