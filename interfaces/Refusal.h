// What an analysis returns: its answer, or the reason that there is none.

#ifndef TENON_INTERFACES_REFUSAL_H
#define TENON_INTERFACES_REFUSAL_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/FormatVariadic.h"

#include <optional>
#include <string>
#include <variant>

namespace tenon {

/// A step that removes the cause of a refusal, in a form that a script or a
/// host can act on.
struct Remedy {
  /// A rewrite to apply first: its op's name without "transform.tenon.", or for
  /// another vendor without "transform.". Empty means the refused rewrite
  /// itself, with `options` added to those that it had.
  std::string rule;
  /// Null for none.
  mlir::DictionaryAttr options = {};
  /// Null means the op that was refused.
  mlir::Operation *target = nullptr;
  /// An option that takes a handle, if `handle` is not null. The name must be
  /// in static storage.
  llvm::StringRef handleName = {};
  mlir::Operation *handle = nullptr;
};

/// Why a rewrite does not apply, and where in the payload.
struct Refusal {
  struct Note {
    mlir::Location location;
    std::string text;
  };

  Refusal note(mlir::Location location, const llvm::Twine &text) && {
    notes.push_back({location, text.str()});
    return std::move(*this);
  }
  Refusal note(mlir::Operation *blocker, const llvm::Twine &text) && {
    return std::move(*this).note(blocker->getLoc(), text);
  }

  /// Attaches the way out: `.remedy("skew", options, outerLoop)`. The reason
  /// should still say it in words.
  Refusal remedy(llvm::StringRef rule, mlir::DictionaryAttr options = {},
                 mlir::Operation *target = nullptr) && {
    return std::move(*this).remedy(Remedy{rule.str(), options, target});
  }
  Refusal remedy(Remedy step) && {
    wayOut = std::move(step);
    return std::move(*this);
  }
  /// For a way out that is one option of the refused rewrite itself.
  Refusal retryWith(llvm::StringRef option, mlir::Attribute value) && {
    return std::move(*this).remedy(
        "", mlir::DictionaryAttr::get(value.getContext(),
                                      mlir::NamedAttribute(option, value)));
  }

  /// For a target that nothing blocks, since the rewrite has no work there: an
  /// op of the wrong kind, or a loop with no other to fuse with. Remarks and
  /// advice leave these out.
  Refusal neverApplies() && {
    couldApply = false;
    return std::move(*this);
  }

  /// Follows "cannot hoist: ", so it starts in lower case.
  std::string reason;
  llvm::SmallVector<Note, 1> notes;
  std::optional<Remedy> wayOut = std::nullopt;
  bool couldApply = true;
};

inline Refusal refuse(const llvm::Twine &reason) { return {reason.str(), {}}; }

/// As `llvm::formatv`: `refuse("the factor is {0}", factor)`.
template <typename First, typename... Rest>
Refusal refuse(const char *format, First &&first, Rest &&...rest) {
  return refuse(llvm::formatv(format, std::forward<First>(first),
                              std::forward<Rest>(rest)...));
}

/// A `T`, or a refusal.
template <typename T>
class [[nodiscard]] Verdict {
public:
  Verdict(T value) : state(std::move(value)) {}
  Verdict(Refusal refusal) : state(std::move(refusal)) {}

  bool isRefused() const { return std::holds_alternative<Refusal>(state); }
  const Refusal &getRefusal() const { return std::get<Refusal>(state); }
  Refusal takeRefusal() { return std::move(std::get<Refusal>(state)); }

  T &operator*() { return std::get<T>(state); }
  const T &operator*() const { return std::get<T>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }

private:
  std::variant<T, Refusal> state;
};

} // namespace tenon

#endif // TENON_INTERFACES_REFUSAL_H
