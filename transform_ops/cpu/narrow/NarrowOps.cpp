#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/narrow/Conversions.h"
#include "tenon/transform_ops/cpu/narrow/FormDotProducts.h"
#include "tenon/transform_ops/cpu/narrow/JoinConstants.h"
#include "tenon/transform_ops/cpu/narrow/PackNibbles.h"
#include "tenon/transform_ops/cpu/narrow/SelectDot.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/narrow/NarrowOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/narrow/NarrowOps.cpp.inc"

void tenon::registerNarrowRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/narrow/NarrowOps.cpp.inc"
      >>();
}
