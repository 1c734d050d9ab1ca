#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/lowering/tosa/LowerQuantCast.h"
#include "tenon/transform_ops/cpu/lowering/tosa/LowerTosa.h"
#include "tenon/transform_ops/cpu/lowering/tosa/ToLoopNests.h"
#include "tenon/transform_ops/cpu/lowering/tosa/UseStorageTypes.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/tosa/TosaLoweringOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/tosa/TosaLoweringOps.cpp.inc"

void tenon::registerTosaRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/lowering/tosa/TosaLoweringOps.cpp.inc"
      >>();
}
