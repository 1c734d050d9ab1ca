#include "tenon/tools/reference/Reference.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace tenon::tools {

void distrustPromises(Module &module) {
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(module, analyses);
  for (Function &function : module) {
    for (Argument &argument : function.args())
      argument.removeAttr(Attribute::NoAlias);
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      instruction.dropPoisonGeneratingAnnotations();
      instruction.dropUnknownNonDebugMetadata();
      if (isa<FPMathOperator>(instruction))
        instruction.copyFastMathFlags(FastMathFlags());
      if (isa<AssumeInst>(instruction))
        instruction.eraseFromParent();
    }
  }
}

} // namespace tenon::tools
