#include "tenon/transform_ops/cpu/CpuOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/interfaces/Interpreter.h"
#include "tenon/transform_ops/cpu/Rooms.h"

using namespace mlir;

namespace tenon {
namespace {

/// Loads the dialects whose ops the family creates.
struct CpuExtension : transform::TransformDialectExtension<CpuExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CpuExtension)

  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<arith::ArithDialect>();
    declareGeneratedDialect<bufferization::BufferizationDialect>();
    declareGeneratedDialect<complex::ComplexDialect>();
    declareGeneratedDialect<cf::ControlFlowDialect>();
    declareGeneratedDialect<func::FuncDialect>();
    declareGeneratedDialect<LLVM::LLVMDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<math::MathDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<omp::OpenMPDialect>();
    declareGeneratedDialect<ml_program::MLProgramDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<tensor::TensorDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
  }
};

} // namespace

void registerCpuOps(DialectRegistry &registry) {
  registerCountedLoopModels(registry);
  registerInterpreterRepairs(registry);
  registry.addExtensions<CpuExtension>();
  registerAbiRoom(registry);
  registerNarrowRoom(registry);
  registerSimplifyRoom(registry);
  registerGroupingRoom(registry);
  registerTilingRoom(registry);
  registerConvolutionRoom(registry);
  registerKernelRoom(registry);
  registerLlvmRoom(registry);
  registerLoweringRoom(registry);
  registerMathRoom(registry);
  registerMemoryRoom(registry);
  registerTosaRoom(registry);

  registerTensorsRoom(registry);
}

} // namespace tenon
