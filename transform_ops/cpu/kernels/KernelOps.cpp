#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/kernels/Vectorize.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/kernels/KernelOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/kernels/KernelOps.cpp.inc"

void tenon::registerKernelRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/kernels/KernelOps.cpp.inc"
      >>();
}
