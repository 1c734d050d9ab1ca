#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/tiling/CpuTiles.h"
#include "tenon/transform_ops/cpu/tiling/PackWeights.h"
#include "tenon/transform_ops/cpu/tiling/SplitSum.h"
#include "tenon/transform_ops/cpu/tiling/TileAndFuse.h"
#include "tenon/transform_ops/cpu/tiling/TileContraction.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/tiling/TilingOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/tiling/TilingOps.cpp.inc"

void tenon::registerTilingRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/tiling/TilingOps.cpp.inc"
      >>();
}
