#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/ExpandArithmetic.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/ExpandComplex.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/FreeLibraryName.h"
#include "tenon/transform_ops/cpu/lowering/llvm/ConvertToLlvm.h"
#include "tenon/transform_ops/cpu/lowering/llvm/MatchLowered.h"
#include "tenon/transform_ops/cpu/lowering/loops/LowerToBranches.h"
#include "tenon/transform_ops/cpu/lowering/loops/LowerToLoops.h"
#include "tenon/transform_ops/cpu/lowering/vectors/LowerVectors.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/llvm/LlvmOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/lowering/llvm/LlvmOps.cpp.inc"

void tenon::registerLlvmRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/lowering/llvm/LlvmOps.cpp.inc"
      >>();
}
