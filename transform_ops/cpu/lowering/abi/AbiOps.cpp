#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/lowering/abi/CheckArguments.h"
#include "tenon/transform_ops/cpu/lowering/abi/MatchTarget.h"
#include "tenon/transform_ops/cpu/lowering/abi/RecordEqualSizes.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/abi/AbiOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/abi/AbiOps.cpp.inc"

void tenon::registerAbiRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/lowering/abi/AbiOps.cpp.inc"
      >>();
}
