#include "tenon/capi/Rules.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "tenon/interfaces/Advice.h"

using namespace mlir;
using mlir::detail::CallbackOstream;

namespace {

struct StoredVerdict : tenon::Finding {
  MLIRContext *context;
};

} // namespace

DEFINE_C_API_PTR_METHODS(TenonVerdict, StoredVerdict)

static tenon::Format unwrap(TenonFormat format) {
  return format == TenonFormatJson ? tenon::Format::Json : tenon::Format::Text;
}

void tenonPrintAdvice(MlirOperation root, TenonFormat format,
                      MlirStringCallback callback, void *userData) {
  CallbackOstream stream(callback, userData);
  tenon::printAdvice(stream, tenon::advise(unwrap(root)), unwrap(format));
}

void tenonPrintRules(MlirContext context, TenonFormat format,
                     MlirStringCallback callback, void *userData) {
  CallbackOstream stream(callback, userData);
  tenon::printRules(stream, tenon::listRules(unwrap(context)), unwrap(format));
}

void tenonListRules(MlirContext context, MlirStringCallback callback,
                    void *userData) {
  for (const tenon::RuleInfo &rule : tenon::listRules(unwrap(context)))
    callback(wrap(StringRef(rule.name)), userData);
}

TenonVerdict tenonCheckRule(MlirStringRef rule, MlirOperation target,
                            MlirAttribute options, intptr_t handleCount,
                            const TenonHandle *handles) {
  Operation *op = unwrap(target), *root = op;
  while (root->getParentOp())
    root = root->getParentOp();
  auto dictionary = dyn_cast_if_present<DictionaryAttr>(unwrap(options));
  if (options.ptr && !dictionary) {
    emitError(op->getLoc(), "the options must be a dictionary, not ")
        << unwrap(options);
    return {nullptr};
  }
  SmallVector<tenon::Binding, 1> bindings;
  for (const TenonHandle &handle : ArrayRef(handles, handleCount))
    bindings.push_back({unwrap(handle.name), {}, {unwrap(handle.op)}});

  auto verdict =
      tenon::RuleChecker(root).check(unwrap(rule), op, dictionary, bindings);
  if (!verdict) {
    emitError(op->getLoc(), toString(verdict.takeError()));
    return {nullptr};
  }
  return wrap(new StoredVerdict{
      {unwrap(rule).str(), dictionary, std::move(*verdict)}, op->getContext()});
}

void tenonVerdictDestroy(TenonVerdict verdict) { delete unwrap(verdict); }

bool tenonVerdictApplies(TenonVerdict verdict) {
  return !unwrap(verdict)->verdict.isRefused();
}

MlirStringRef tenonVerdictGetReason(TenonVerdict verdict) {
  if (tenonVerdictApplies(verdict))
    return wrap(StringRef(""));
  return wrap(StringRef(unwrap(verdict)->verdict.getRefusal().reason));
}

MlirAttribute tenonVerdictGetFact(TenonVerdict verdict, MlirStringRef name) {
  if (tenonVerdictApplies(verdict))
    for (const tenon::Binding &fact : *unwrap(verdict)->verdict)
      if (fact.name == unwrap(name))
        return wrap(ArrayAttr::get(unwrap(verdict)->context, fact.params));
  return {nullptr};
}

bool tenonVerdictGetRemedy(TenonVerdict verdict, TenonRemedy *remedy) {
  if (tenonVerdictApplies(verdict))
    return false;
  const std::optional<tenon::Remedy> &step =
      unwrap(verdict)->verdict.getRefusal().wayOut;
  if (step)
    *remedy = {wrap(StringRef(step->rule)),
               wrap(step->target),
               wrap(Attribute(step->options)),
               {wrap(step->handleName), wrap(step->handle)}};
  return step.has_value();
}

void tenonVerdictPrint(TenonVerdict verdict, TenonFormat format,
                       MlirStringCallback callback, void *userData) {
  CallbackOstream stream(callback, userData);
  tenon::printFinding(stream, *unwrap(verdict), unwrap(format));
}
