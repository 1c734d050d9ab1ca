// Each room of the family defines and registers its own ops.

#ifndef TENON_TRANSFORM_OPS_CPU_ROOMS_H
#define TENON_TRANSFORM_OPS_CPU_ROOMS_H

#include "tenon/interfaces/OpSupport.h"

namespace tenon {

template <typename... Ops>
struct RoomExtension
    : mlir::transform::TransformDialectExtension<RoomExtension<Ops...>> {
  void init() { this->template registerTransformOps<Ops...>(); }
};

void registerAbiRoom(mlir::DialectRegistry &registry);

void registerNarrowRoom(mlir::DialectRegistry &registry);

void registerSimplifyRoom(mlir::DialectRegistry &registry);

void registerGroupingRoom(mlir::DialectRegistry &registry);

void registerTilingRoom(mlir::DialectRegistry &registry);

void registerConvolutionRoom(mlir::DialectRegistry &registry);

void registerKernelRoom(mlir::DialectRegistry &registry);

void registerLlvmRoom(mlir::DialectRegistry &registry);

void registerLoweringRoom(mlir::DialectRegistry &registry);

void registerMathRoom(mlir::DialectRegistry &registry);

void registerMemoryRoom(mlir::DialectRegistry &registry);

void registerTosaRoom(mlir::DialectRegistry &registry);

void registerTensorsRoom(mlir::DialectRegistry &registry);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_CPU_ROOMS_H
