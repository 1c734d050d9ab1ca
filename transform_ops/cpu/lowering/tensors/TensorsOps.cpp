#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferize.h"
#include "tenon/transform_ops/cpu/lowering/tensors/CleanUp.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Decompose.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/tensors/TensorsOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/tensors/TensorsOps.cpp.inc"

void tenon::registerTensorsRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/lowering/tensors/TensorsOps.cpp.inc"
      >>();
}
