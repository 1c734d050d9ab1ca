#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/math/ApproximateMath.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/math/MathOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/math/MathOps.cpp.inc"

void tenon::registerMathRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/math/MathOps.cpp.inc"
      >>();
}
