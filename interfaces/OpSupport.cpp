#include "tenon/interfaces/OpSupport.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace tenon {

void getTenonOpEffects(Operation *op, EffectList &effects) {
  auto applier = dyn_cast<ApplierOpInterface>(op);
  bool consumes =
      applier && applier.erasesTarget() && !op->hasAttr(withinAttrName);
  MutableArrayRef<OpOperand> operands = op->getOpOperands();
  transform::consumesHandle(operands.take_front(consumes), effects);
  transform::onlyReadsHandle(operands.drop_front(consumes), effects);
  transform::producesHandle(op->getOpResults(), effects);
  if (applier)
    transform::modifiesPayload(effects);
  else
    transform::onlyReadsPayload(effects);
}

static LogicalResult verifyKind(Operation *op, Type type, ResultKind kind,
                                const Twine &what) {
  if (kind == ResultKind::Param) {
    if (!isa<transform::TransformParamTypeInterface>(type))
      return op->emitOpError() << what << " must be a param, not " << type;
  } else if (!isa<transform::TransformHandleTypeInterface>(type)) {
    return op->emitOpError() << what << " must be an op handle, not " << type;
  }
  return success();
}

bool isParamOption(OperationName op, StringRef name) {
  return llvm::is_contained(op.getAttributeNames(), name) &&
         !llvm::is_contained({boundNamesAttrName, withinAttrName,
                              skipRefusedAttrName, warnRefusedAttrName},
                             name);
}

static LogicalResult verifyBindings(Operation *op, const Signature &signature) {
  auto names = op->getAttrOfType<ArrayAttr>(boundNamesAttrName);
  ValueRange values = op->getOperands().drop_front();
  if ((names ? names.size() : 0) != values.size())
    return op->emitOpError("needs one name for each bound operand");
  llvm::StringSet<> seen;
  for (auto [position, value] : llvm::enumerate(values)) {
    StringRef name = cast<StringAttr>(names[position]).getValue();
    bool isHandle = llvm::is_contained(signature.handleOptions, name);
    if (!isHandle && name != allOptionsName &&
        !isParamOption(op->getName(), name))
      return op->emitOpError() << "has no option '" << name << "' to bind";
    if (!seen.insert(name).second || op->getAttr(name))
      return op->emitOpError() << "is given option '" << name << "' twice";
    if (failed(verifyKind(op, value.getType(),
                          isHandle ? ResultKind::Handle : ResultKind::Param,
                          "option '" + name + "'")))
      return failure();
  }
  return success();
}

LogicalResult verifyTenonOp(Operation *op) {
  const Signature &signature = cast<MatcherOpInterface>(op).getSignature();
  if ((!signature.takesValues || op->hasAttr(withinAttrName)) &&
      failed(verifyKind(op, op->getOperand(0).getType(), ResultKind::Handle,
                        "target")))
    return failure();

  // A misspelt option would otherwise be ignored.
  for (NamedAttribute attribute : op->getDiscardableAttrs())
    if (!attribute.getName().strref().contains('.'))
      return op->emitOpError()
             << "has no option '" << attribute.getName().strref() << "'";

  // A script takes any leading part of the results.
  if (op->getNumResults() > signature.results.size())
    return op->emitOpError()
           << "has at most " << signature.results.size() << " results";
  for (auto [result, kind] : llvm::zip(op->getResults(), signature.results))
    if (failed(verifyKind(op, result.getType(), kind,
                          "result #" + Twine(result.getResultNumber()))))
      return failure();
  return verifyBindings(op, signature);
}

void writeOptions(DialectBytecodeWriter &writer, Operation *op) {
  writer.writeOptionalAttribute(op->getPropertiesAsAttribute());
}

LogicalResult readOptions(DialectBytecodeReader &reader,
                          OperationState &state) {
  OperationName name = state.name;
  DictionaryAttr options;
  if (failed(reader.readOptionalAttribute(options)))
    return failure();
  if (!options)
    return success();
  for (NamedAttribute option : options)
    if (!llvm::is_contained(name.getAttributeNames(), option.getName()))
      return reader.emitError() << "'" << name << "' has no option '"
                                << option.getName().strref() << "'";
  return name.setOpPropertiesFromAttribute(name, state.getRawProperties(),
                                           options,
                                           [&] { return reader.emitError(); });
}

ParseResult
parseBindings(OpAsmParser &parser,
              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &values,
              ArrayAttr &names) {
  if (failed(parser.parseOptionalKeyword("with")))
    return success();
  SmallVector<StringRef> parsed;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return failure(parser.parseKeyword(&parsed.emplace_back()) ||
                       parser.parseEqual() ||
                       parser.parseOperand(values.emplace_back()));
      }))
    return failure();
  names = parser.getBuilder().getStrArrayAttr(parsed);
  return success();
}

void printBindings(OpAsmPrinter &printer, Operation *, ValueRange values,
                   ArrayAttr names) {
  if (values.empty())
    return;
  printer << " with (";
  llvm::interleaveComma(llvm::zip(names.getAsValueRange<StringAttr>(), values),
                        printer, [&](auto binding) {
                          printer << std::get<0>(binding) << " = "
                                  << std::get<1>(binding);
                        });
  printer << ")";
}

ParseResult parseHandleTypes(OpAsmParser &parser, Type &target,
                             SmallVectorImpl<Type> &bound,
                             SmallVectorImpl<Type> &results) {
  SMLoc location = parser.getCurrentLocation();
  if (parser.parseType(target))
    return failure();
  auto function = dyn_cast<FunctionType>(target);
  if (!function)
    return success();
  if (function.getNumInputs() == 0)
    return parser.emitError(location, "expected the type of the target");
  target = function.getInput(0);
  llvm::append_range(bound, function.getInputs().drop_front());
  llvm::append_range(results, function.getResults());
  return success();
}

void printHandleTypes(OpAsmPrinter &printer, Operation *op, Type target,
                      TypeRange bound, TypeRange results) {
  if (bound.empty() && results.empty())
    printer << target;
  else
    printer.printFunctionalType(op);
}

} // namespace tenon
