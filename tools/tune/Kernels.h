// Finds a model's kernels, watches them run, and takes one out.

#ifndef TENON_TOOLS_TUNE_KERNELS_H
#define TENON_TOOLS_TUNE_KERNELS_H

#include "tenon/tools/tune/Candidate.h"

namespace tenon::tools {

/// All the ops that have one signature.
struct Kernel {
  std::string signature;
  llvm::SmallVector<mlir::Operation *> ops;
};

/// Either the nests of loops, or the regions of `group`.
std::vector<Kernel> findKernels(mlir::ModuleOp model, bool areLoops);

/// A version of the subject that clocks its kernels, and notes the sizes and
/// the integers that the first op of each gets.
class Probe {
public:
  /// `transform` is what makes code of the kernels. Null after the deadline.
  static llvm::Expected<std::unique_ptr<Probe>>
  start(const Workshop &workshop, const Subject &subject,
        llvm::ArrayRef<Kernel> kernels, Transform transform,
        const Deadline *deadline);
  ~Probe();

  /// The seconds of each kernel in a call, on average over one turn.
  llvm::Expected<std::vector<double>> takeTurn();

  /// A function of just the first op of a kernel, with its constants, and with
  /// inputs like those that it got. Nothing if it can't stand alone.
  std::optional<Subject> isolate(size_t kernel, uint64_t seed) const;

private:
  Probe(const Subject &subject, llvm::ArrayRef<Kernel> kernels)
      : subject(subject), kernels(kernels) {}
  void instrument() const;

  const Subject &subject;
  llvm::ArrayRef<Kernel> kernels;
  /// Shared with the candidate's process: the number of calls, the nanoseconds
  /// of each kernel, and then the numbers of each.
  llvm::MutableArrayRef<int64_t> slots;
  std::vector<size_t> firstNumbers;
  std::shared_ptr<Candidate> candidate;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_KERNELS_H
