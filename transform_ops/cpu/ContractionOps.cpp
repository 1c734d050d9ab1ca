#include "tenon/transform_ops/cpu/CpuTiles.h"
#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/TileContraction.h"
#include "tenon/transform_ops/cpu/VectorizeContraction.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/ContractionOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/ContractionOps.cpp.inc"

void tenon::registerContractionRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/ContractionOps.cpp.inc"
      >>();
}
