#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/memory/AllocateOnStack.h"
#include "tenon/transform_ops/cpu/memory/CopyStridedViews.h"
#include "tenon/transform_ops/cpu/memory/PlanBuffers.h"
#include "tenon/transform_ops/cpu/memory/TensorFunction.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/memory/MemoryOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/memory/MemoryOps.cpp.inc"

void tenon::registerMemoryRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/memory/MemoryOps.cpp.inc"
      >>();
}
