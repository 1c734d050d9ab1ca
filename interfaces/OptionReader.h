// Reads a rule's options from attributes, params and handles alike.

#ifndef TENON_INTERFACES_OPTIONREADER_H
#define TENON_INTERFACES_OPTIONREADER_H

#include "mlir/IR/BuiltinAttributes.h"
#include "tenon/interfaces/Refusal.h"

#include <optional>

namespace tenon {

class ErasureLog;

/// What one entry of `with (name = %x)` holds.
struct Binding {
  llvm::StringRef name;
  llvm::SmallVector<mlir::Attribute> params;
  llvm::SmallVector<mlir::Operation *> ops;
};

/// The options for one target. A param or handle holds one entry for all
/// targets, or one for each. `read` leaves an absent option at its default, and
/// a malformed one refuses the target.
class OptionReader {
public:
  OptionReader(mlir::Operation *scriptOp, llvm::ArrayRef<Binding> bindings,
               const ErasureLog &log, size_t position, size_t targetCount)
      : scriptOp(scriptOp), bindings(bindings), log(log), position(position),
        targetCount(targetCount) {}

  void read(llvm::StringRef name, mlir::Attribute &value);
  void read(llvm::StringRef name, bool &value);
  void read(llvm::StringRef name, int64_t &value);
  void read(llvm::StringRef name, std::optional<int64_t> &value);
  void read(llvm::StringRef name, llvm::StringRef &value);
  void read(llvm::StringRef name, mlir::Operation *&value);

  /// A list is an array attribute, or all the entries of a param or handle.
  void read(llvm::StringRef name, llvm::SmallVectorImpl<mlir::Attribute> &list);
  void read(llvm::StringRef name, llvm::SmallVectorImpl<int64_t> &list);
  void read(llvm::StringRef name,
            llvm::SmallVectorImpl<mlir::Operation *> &list);

  /// Refuses the target with "option 'NAME' PROBLEM".
  void reject(llvm::StringRef name, const llvm::Twine &problem);
  /// The same, but the script stops, even where refusals are dropped. For a
  /// part of the script that can't be read, such as a file that it names.
  void rejectScript(llvm::StringRef name, const llvm::Twine &problem) {
    isScriptBroken |= !refusal;
    reject(name, problem);
  }
  bool stopsScript() const { return isScriptBroken; }

  /// The transform op, for its location and the symbols around it.
  mlir::Operation *getScriptOp() const { return scriptOp; }

  /// The first problem met.
  std::optional<Refusal> takeRefusal() { return std::move(refusal); }

private:
  const Binding *findBinding(llvm::StringRef name) const;
  /// From the op itself, or from the dictionary that is bound to `options`.
  mlir::Attribute findAttribute(llvm::StringRef name);
  std::optional<size_t> pickEntry(llvm::StringRef name, size_t entryCount);
  std::optional<int64_t> toInteger(llvm::StringRef name, mlir::Attribute value);

  mlir::Operation *scriptOp;
  llvm::ArrayRef<Binding> bindings;
  const ErasureLog &log;
  size_t position;
  size_t targetCount;
  std::optional<Refusal> refusal;
  bool isScriptBroken = false;
};

} // namespace tenon

#endif // TENON_INTERFACES_OPTIONREADER_H
