// The tensors of one or several .safetensors files, by name.

#ifndef TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_CHECKPOINT_H
#define TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_CHECKPOINT_H

#include "mlir/IR/AsmState.h"
#include "tenon/interfaces/Refusal.h"
#include "tenon/transform_ops/layout/weights/Safetensors.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <deque>

namespace tenon {

class Checkpoint {
public:
  struct File {
    ~File();
    llvm::Error read(uint64_t offset, llvm::MutableArrayRef<char> bytes) const;

    std::string path;
    int descriptor = -1;
  };
  struct Tensor : StoredTensor {
    /// The bytes are copied, since a mapping faults once another program
    /// writes the file again.
    Verdict<mlir::AsmResourceBlob> read() const;

    const File *file;
  };

  /// Reads the headers alone, and keeps the files open.
  static Verdict<std::unique_ptr<Checkpoint>>
  open(llvm::ArrayRef<std::string> paths);

  /// The tensor called `name`, or else the one that an exporter would call so.
  /// Null if there is none, and refused if there are several.
  Verdict<const Tensor *> find(llvm::StringRef name) const;

  /// Whether `name` starts or ends as a tensor's does: `fc2.weight` beside
  /// `fc2.bias` or `fc1.weight`, or `w2` beside `w1`.
  bool hasRelativeOf(llvm::StringRef name) const;

  /// Says that no tensor is called `name`.
  Refusal refuseMissing(llvm::StringRef name) const;

private:
  llvm::Error add(llvm::StringRef path);

  std::deque<File> files;
  std::deque<Tensor> tensors;
  llvm::StringMap<llvm::SmallVector<const Tensor *, 1>> byName, byWords;
  llvm::StringSet<> firstWords, lastWords;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_LAYOUT_WEIGHTS_CHECKPOINT_H
