#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/grouping/Group.h"
#include "tenon/transform_ops/cpu/grouping/KernelTiles.h"
#include "tenon/transform_ops/cpu/grouping/ShareKernel.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/grouping/GroupingOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/grouping/GroupingOps.cpp.inc"

void tenon::registerGroupingRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/grouping/GroupingOps.cpp.inc"
      >>();
}
