// What `--load-dialect-plugin` loads, in mlir-opt, tenon-opt and tenon-run.

#include "UseMask.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "tenon/interfaces/OpSupport.h"

#define GET_OP_CLASSES
#include "AcmeOps.h.inc"
#define GET_OP_CLASSES
#include "AcmeOps.cpp.inc"

using namespace mlir;

namespace {

struct AcmeExtension : transform::TransformDialectExtension<AcmeExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AcmeExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<arith::ArithDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "AcmeOps.cpp.inc"
        >();
  }
};

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Acme", "1.0",
          [](DialectRegistry *registry) {
            // For a tool that has loaded none of Tenon's own ops.
            tenon::registerInterpreterRepairs(*registry);
            registry->addExtensions<AcmeExtension>();
          }};
}
