#include "tenon/interfaces/driver/Remarks.h"

#include "mlir/IR/Remarks.h"
#include "tenon/interfaces/driver/Wording.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

/// Whether the script marks `step`, or an op around it, as no business of its
/// users.
static bool isInternal(Operation *step) {
  for (; step; step = step->getParentOp())
    if (step->getDiscardableAttr("tenon.internal"))
      return true;
  return false;
}

Remark Remark::applied(MatcherOpInterface step, Operation *target) {
  return {target->getLoc(),
          step->getName().getStringRef(),
          /*wasApplied=*/true,
          isInternal(step),
          {{"Remark", llvm::formatv("applied to '{0}'", target->getName())},
           {"Step", formatLocation(step.getLoc())}}};
}

// MLIR sorts the fields by name, so those names put the reason first.
Remark Remark::passedOver(Operation *step, const Refusal &refusal,
                          Location location) {
  Remark remark{location,
                step->getName().getStringRef(),
                /*wasApplied=*/false,
                isInternal(step) || !refusal.couldApply,
                {{"Reason", refusal.reason}}};
  if (refusal.wayOut)
    remark.fields.emplace_back("Remedy", formatRemedy(*refusal.wayOut));
  SmallVector<std::string> notes;
  for (const Refusal::Note &note : refusal.notes)
    if (note.location != location)
      notes.push_back(formatNote(note));
  if (!notes.empty())
    remark.fields.emplace_back("Where", llvm::join(notes, "; "));
  return remark;
}

Remark Remark::skipped(MatcherOpInterface step, Operation *target,
                       const Refusal &refusal) {
  const Signature &signature = step.getSignature();
  Refusal worded = refusal;
  worded.reason = (signature.failure + ": " + refusal.reason).str();
  if (worded.wayOut && worded.wayOut->rule.empty())
    worded.wayOut->rule = getRuleName(step->getName(), signature);
  return passedOver(step, worded, target->getLoc());
}

void Remark::emit() const {
  auto options = remark::RemarkOpts::name(stepName).category(
      isDetail ? "tenon-detail" : "tenon");
  auto inFlight = wasApplied ? remark::passed(location, options)
                             : remark::missed(location, options);
  for (const auto &[name, text] : fields)
    inFlight << remark::metric(name, text);
}

} // namespace tenon
