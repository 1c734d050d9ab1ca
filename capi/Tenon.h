// Tenon's C API. Each function is that of the same name in Registration.h or
// Strategies.h, under tenon/transform_ops.

#ifndef TENON_CAPI_TENON_H
#define TENON_CAPI_TENON_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The library's version, such as "0.3.0", in static storage.
MLIR_CAPI_EXPORTED MlirStringRef tenonGetVersion(void);

/// Adds every family of Tenon's ops to the transform dialect.
MLIR_CAPI_EXPORTED void tenonRegisterAllOps(MlirDialectRegistry registry);

/// Each adds one family.
MLIR_CAPI_EXPORTED void
tenonRegisterControlFlowOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void tenonRegisterCpuOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void tenonRegisterInspectOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void tenonRegisterLayoutOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void tenonRegisterLoopsOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void tenonRegisterPatternsOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void
tenonRegisterSpecializeOps(MlirDialectRegistry registry);

/// Returns one module with all the strategies, which the caller owns, or a null
/// one after a diagnostic.
MLIR_CAPI_EXPORTED MlirModule tenonParseStrategies(MlirContext context);

/// Adds the strategies to the library that `--transform-interpreter` searches,
/// but for those that it or `script` defines. `script` may be null.
MLIR_CAPI_EXPORTED MlirLogicalResult
tenonPreloadStrategies(MlirContext context, MlirOperation script);

/// Defines in `script` each strategy that it only declares.
MLIR_CAPI_EXPORTED MlirLogicalResult tenonLinkStrategies(MlirModule script);

/// Runs the strategy `name`, such as "tenon_hoist", on `payload`.
MLIR_CAPI_EXPORTED MlirLogicalResult tenonApplyStrategy(MlirOperation payload,
                                                        MlirStringRef name);

#ifdef __cplusplus
}
#endif

#endif // TENON_CAPI_TENON_H
