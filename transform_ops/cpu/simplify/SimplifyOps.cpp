#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/simplify/FactorSum.h"
#include "tenon/transform_ops/cpu/simplify/FoldConstants.h"
#include "tenon/transform_ops/cpu/simplify/Operands.h"
#include "tenon/transform_ops/cpu/simplify/RelaxSoftmax.h"
#include "tenon/transform_ops/cpu/simplify/Reshaping.h"
#include "tenon/transform_ops/cpu/simplify/ResolveSize.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/simplify/SimplifyOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/simplify/SimplifyOps.cpp.inc"

void tenon::registerSimplifyRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/simplify/SimplifyOps.cpp.inc"
      >>();
}
