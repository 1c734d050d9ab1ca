#include "tenon/transform_ops/cpu/kernels/Vectorize.h"

#include "tenon/analysis/index/Contraction.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"

using namespace mlir;

namespace tenon::cpu {

void KernelRule::commit(Plan &plan, RewriterBase &rewriter,
                        Produced &produced) {
  SmallVector<Operation *> reductions;
  buildKernel(rewriter, plan, reductions);
  for (Operation *loop : reductions)
    produced.add(0, loop);
}

bool VectorizeContraction::isCandidate(Operation *op, const Options &) {
  return isContraction(op);
}

Verdict<KernelPlan> VectorizeContraction::analyze(Operation *target,
                                                  const Options &options) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  return KernelPlan{std::move(found->nest), std::move(found->reads),
                    found->rowAxis,         found->columnAxis,
                    options.tile,           processor->vectorBytes,
                    options.liberties,      /*sharesWeight=*/true};
}

} // namespace tenon::cpu
