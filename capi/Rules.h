// Lists Tenon's rules and those of plugins, and asks them about ops, with no
// script. See RuleChecker.h and Advice.h, under tenon/interfaces.

#ifndef TENON_CAPI_RULES_H
#define TENON_CAPI_RULES_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// docs/advice.md describes both.
typedef enum TenonFormat { TenonFormatText, TenonFormatJson } TenonFormat;

/// Prints which rewrites apply to the ops inside `root`, and why the others are
/// refused.
MLIR_CAPI_EXPORTED void tenonPrintAdvice(MlirOperation root, TenonFormat format,
                                         MlirStringCallback callback,
                                         void *userData);

/// Prints each rule with its summary, options and facts.
MLIR_CAPI_EXPORTED void tenonPrintRules(MlirContext context, TenonFormat format,
                                        MlirStringCallback callback,
                                        void *userData);

/// Calls back once with the name of each rule, such as "fuse", in order.
MLIR_CAPI_EXPORTED void tenonListRules(MlirContext context,
                                       MlirStringCallback callback,
                                       void *userData);

/// What a rule says of one op. Strings that come from it live as long as it.
typedef struct TenonVerdict {
  void *ptr;
} TenonVerdict;

/// The value of an option that takes a handle, such as `producer`.
typedef struct TenonHandle {
  MlirStringRef name;
  MlirOperation op;
} TenonHandle;

/// Asks `rule` about `target`, and changes nothing. `options` is a dictionary,
/// or null. The caller owns the verdict. An unknown rule or a malformed option
/// gives a diagnostic and a null verdict.
MLIR_CAPI_EXPORTED TenonVerdict tenonCheckRule(MlirStringRef rule,
                                               MlirOperation target,
                                               MlirAttribute options,
                                               intptr_t handleCount,
                                               const TenonHandle *handles);

static inline bool tenonVerdictIsNull(TenonVerdict verdict) {
  return !verdict.ptr;
}

MLIR_CAPI_EXPORTED void tenonVerdictDestroy(TenonVerdict verdict);

MLIR_CAPI_EXPORTED bool tenonVerdictApplies(TenonVerdict verdict);

/// Empty if the rule applies.
MLIR_CAPI_EXPORTED MlirStringRef tenonVerdictGetReason(TenonVerdict verdict);

/// An array of the fact's entries. Null if the rule was refused, or has no such
/// fact.
MLIR_CAPI_EXPORTED MlirAttribute tenonVerdictGetFact(TenonVerdict verdict,
                                                     MlirStringRef name);

/// A rewrite that removes the cause of a refusal.
typedef struct TenonRemedy {
  MlirStringRef rule;
  MlirOperation target;
  /// A dictionary, or null.
  MlirAttribute options;
  /// Its op is null unless the rewrite needs one.
  TenonHandle handle;
} TenonRemedy;

/// Returns whether there is a remedy, and if so fills it in.
MLIR_CAPI_EXPORTED bool tenonVerdictGetRemedy(TenonVerdict verdict,
                                              TenonRemedy *remedy);

/// Prints all of it, with the notes, as one rewrite of the advice is printed.
MLIR_CAPI_EXPORTED void tenonVerdictPrint(TenonVerdict verdict,
                                          TenonFormat format,
                                          MlirStringCallback callback,
                                          void *userData);

#ifdef __cplusplus
}
#endif

#endif // TENON_CAPI_RULES_H
