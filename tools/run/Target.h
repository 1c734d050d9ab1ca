// LLVM's back end for the processor to compile for.

#ifndef TENON_TOOLS_RUN_TARGET_H
#define TENON_TOOLS_RUN_TARGET_H

#include "mlir/IR/BuiltinOps.h"
#include "tenon/target/Processor.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
class Target;
class TargetMachine;
} // namespace llvm

namespace tenon::tools {

class Target {
public:
  /// With neither a triple nor a CPU, this is the host. A triple alone stands
  /// for its baseline.
  static llvm::Expected<Target> get(llvm::StringRef triple,
                                    llvm::StringRef cpu);

  /// The target that the model's attributes name, or else the host.
  static llvm::Expected<Target> find(mlir::ModuleOp model);

  /// Whether the code is for this architecture and operating system.
  bool isNative() const;
  const Processor &getProcessor() const { return processor; }

  /// Records the target where the strategies look for it.
  void annotate(mlir::ModuleOp model) const;

  std::unique_ptr<llvm::TargetMachine> createMachine(bool forJit) const;

  /// Turns the LLVM dialect into LLVM IR whose functions name this processor,
  /// and probe their stack.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  translate(mlir::ModuleOp lowered, llvm::LLVMContext &context) const;

private:
  const llvm::Target *backend = nullptr;
  Processor processor;
  /// What the back end can't tell from the processor's name.
  std::string features, abi;
};

/// The path of a library that is installed with MLIR, such as `libomp.so`.
std::string getRuntimeLibrary(llvm::StringRef name);

/// What generated code calls: OpenMP, and MLIR's copying and printing.
inline constexpr const char *runtimeLibraries[] = {
    "libomp.so", "libmlir_c_runner_utils.so", "libmlir_runner_utils.so"};

} // namespace tenon::tools

#endif // TENON_TOOLS_RUN_TARGET_H
