#include "tenon/transform_ops/cpu/Rooms.h"
#include "tenon/transform_ops/cpu/convolution/ChannelConstants.h"
#include "tenon/transform_ops/cpu/convolution/ConvolutionTiles.h"
#include "tenon/transform_ops/cpu/convolution/Layout.h"
#include "tenon/transform_ops/cpu/convolution/Winograd.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/convolution/ConvolutionOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/cpu/convolution/ConvolutionOps.cpp.inc"

void tenon::registerConvolutionRoom(mlir::DialectRegistry &registry) {
  registry.addExtensions<RoomExtension<
#define GET_OP_LIST
#include "tenon/transform_ops/cpu/convolution/ConvolutionOps.cpp.inc"
      >>();
}
