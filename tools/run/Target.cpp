#include "tenon/tools/run/Target.h"

#include "mlir/IR/Builders.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "tenon/tools/arrays/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

using namespace mlir;
using llvm::Expected;
using llvm::Triple;

namespace tenon::tools {

static std::string listFeatures(const Processor &processor) {
  SmallVector<std::string> features;
  for (const auto &[name, isPresent] : *processor.features)
    features.push_back((isPresent ? "+" : "-") + name.str());
  // LLVM applies them in order, and dropping one drops those that need it.
  llvm::sort(features, std::greater<>());
  return llvm::join(features, ",");
}

Expected<Target> Target::get(StringRef tripleName, StringRef cpu) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();

  Target target;
  Triple triple(tripleName.empty() ? llvm::sys::getProcessTriple()
                                   : Triple::normalize(tripleName));
  std::string reason;
  target.backend = llvm::TargetRegistry::lookupTarget(triple, reason);
  if (!target.backend)
    return makeError("unknown target triple '{0}'", tripleName);
  if (!triple.isArch64Bit() || !triple.isLittleEndian())
    return makeError("'{0}' is not a 64-bit little-endian target", tripleName);

  Verdict<Processor> processor = describeProcessor(
      tripleName, cpu.empty() && !tripleName.empty() ? "generic" : cpu);
  std::unique_ptr<llvm::MCSubtargetInfo> info(
      target.backend->createMCSubtargetInfo(triple, "", ""));
  if (processor.isRefused() ||
      (!processor->isHost && !info->isCPUStringValid(processor->cpu)))
    return makeError("unknown CPU '{0}' for {1}", cpu, triple.str());
  target.processor = *processor;
  if (processor->isHost || triple.isRISCV())
    target.features = listFeatures(*processor);
  if (triple.isRISCV() && processor->has("d"))
    target.abi = "lp64d";
  return target;
}

Expected<Target> Target::find(ModuleOp model) {
  Verdict<Processor> processor = findProcessor(model);
  if (processor.isRefused())
    return makeError("the model names an unknown target: {0}",
                     processor.getRefusal().reason);
  return get(processor->triple.str(),
             processor->isHost ? "native" : processor->cpu);
}

bool Target::isNative() const {
  Triple host(llvm::sys::getProcessTriple());
  return processor.triple.getArch() == host.getArch() &&
         processor.triple.getOS() == host.getOS();
}

void Target::annotate(ModuleOp model) const {
  Builder builder(model);
  model->setAttr(targetTripleName,
                 builder.getStringAttr(processor.triple.str()));
  model->setAttr(
      targetCpuName,
      builder.getStringAttr(processor.isHost ? "native" : processor.cpu));
}

std::unique_ptr<llvm::TargetMachine> Target::createMachine(bool forJit) const {
  llvm::TargetOptions options;
  options.MCOptions.ABIName = abi;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      processor.triple, processor.cpu, features, options, llvm::Reloc::PIC_,
      std::nullopt, llvm::CodeGenOptLevel::Aggressive, forJit));
}

Expected<std::unique_ptr<llvm::Module>>
Target::translate(ModuleOp lowered, llvm::LLVMContext &context) const {
  llvm::DataLayout layout = createMachine(/*forJit=*/false)->createDataLayout();
  // The translation takes default alignments from the layout.
  Builder builder(lowered);
  lowered->setAttr("llvm.data_layout",
                   builder.getStringAttr(layout.getStringRepresentation()));
  lowered->setAttr("llvm.target_triple",
                   builder.getStringAttr(processor.triple.str()));
  auto module = translateModuleToLLVMIR(lowered, context, "model");
  if (!module)
    return makeError("the model cannot be lowered to LLVM IR");

  if (!abi.empty())
    module->setModuleFlag(llvm::Module::Error, "target-abi",
                          llvm::MDString::get(context, abi));
  for (llvm::Function &function : *module) {
    if (function.isDeclaration())
      continue;
    // Without probes, a large frame steps over the page that guards the stack.
    function.addFnAttr("probe-stack", "inline-asm");
    if (!function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", processor.cpu);
    if (!features.empty() && !function.hasFnAttribute("target-features"))
      function.addFnAttr("target-features", features);
  }
  return module;
}

std::string getRuntimeLibrary(StringRef name) {
  Dl_info mlir = {};
  dladdr(reinterpret_cast<void *>(&translateModuleToLLVMIR), &mlir);
  SmallString<128> path(llvm::sys::path::parent_path(mlir.dli_fname));
  llvm::sys::path::append(path, name);
  return path.str().str();
}

} // namespace tenon::tools
