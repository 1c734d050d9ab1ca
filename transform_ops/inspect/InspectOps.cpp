#include "tenon/transform_ops/inspect/InspectOps.h"

#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/OpSupport.h"
#include "tenon/transform_ops/inspect/ChoiceMatcher.h"
#include "tenon/transform_ops/inspect/DimensionMatchers.h"
#include "tenon/transform_ops/inspect/FindRemedy.h"
#include "tenon/transform_ops/inspect/HasAttribute.h"
#include "tenon/transform_ops/inspect/Independence.h"
#include "tenon/transform_ops/inspect/KernelSignature.h"

#define GET_OP_CLASSES
#include "tenon/transform_ops/inspect/InspectOps.h.inc"
#define GET_OP_CLASSES
#include "tenon/transform_ops/inspect/InspectOps.cpp.inc"

using namespace mlir;

namespace tenon {
namespace {

struct InspectExtension
    : transform::TransformDialectExtension<InspectExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(InspectExtension)

  using Base::Base;

  void init() {
    registerTransformOps<
#define GET_OP_LIST
#include "tenon/transform_ops/inspect/InspectOps.cpp.inc"
        >();
  }
};

} // namespace

void registerInspectOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.addExtensions<InspectExtension>();
}

} // namespace tenon
