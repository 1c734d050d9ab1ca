#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/lowering/FlattenAllocaScope.h"
#include "tenon/transform_ops/cpu/lowering/LowerToOpenMp.h"
#include "tenon/transform_ops/cpu/lowering/ReleaseHandles.h"
#include "tenon/transform_ops/cpu/lowering/SerializeForall.h"
#include "tenon/transform_ops/cpu/lowering/StoreAsBytes.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/LoweringOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/LoweringOps.cpp.inc"

void tenon::registerLoweringRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/lowering/LoweringOps.cpp.inc"
      >>();
}
