// Signatures, calls and returns.

#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"

using namespace mlir;
using bufferization::BufferizationDialect;

namespace tenon::bufferize {

using Result = Convention::Result;

static Type convertType(Type type) {
  return isa<TensorType>(type) ? getPlainType(type) : type;
}

Type getArgumentType(FunctionOpInterface function, unsigned position) {
  Type type = convertType(function.getArgumentTypes()[position]);
  auto layout = function.getArgAttrOfType<MemRefLayoutAttrInterface>(
      position, BufferizationDialect::kBufferLayoutAttrName);
  auto ranked = dyn_cast<MemRefType>(type);
  return layout && ranked &&
                 isa<TensorType>(function.getArgumentTypes()[position])
             ? MemRefType(MemRefType::Builder(ranked).setLayout(layout))
             : type;
}

/// Vectors need the elements of a row side by side. A caller whose view has
/// gaps there, which is rare, then passes a copy.
static void makeRowsContiguous(FunctionOpInterface function,
                               unsigned position) {
  StringRef name = BufferizationDialect::kBufferLayoutAttrName;
  auto layout = function.getArgAttrOfType<StridedLayoutAttr>(position, name);
  if (!layout || layout.getStrides().empty() ||
      ShapedType::isStatic(layout.getStrides().back()))
    return;
  SmallVector<int64_t> strides(layout.getStrides());
  strides.back() = 1;
  function.setArgAttr(
      position, name,
      StridedLayoutAttr::get(layout.getContext(), layout.getOffset(), strides));
}

void Bufferizer::enterFunction() {
  if (function.isExternal())
    return;
  Convention &convention = module.getConvention(function);
  Block &entry = function.front();
  moveTo(&entry.front());
  --now;
  arguments.resize(entry.getNumArguments());
  for (auto [position, value] :
       llvm::enumerate(llvm::to_vector(entry.getArguments()))) {
    if (!isTensor(value))
      continue;
    if (!convention.isFixed)
      makeRowsContiguous(function, position);
    bool isWritable =
        function.getFunctionBody().hasOneBlock() &&
        isMarkedWritable(function, position).value_or(!convention.isFixed);
    Value buffer = entry.insertArgument(value.getArgNumber(),
                                        getArgumentType(function, position),
                                        value.getLoc());
    Tensor &tensor = arguments[position];
    tensor = borrow(buffer, isWritable ? &entry : nullptr);
    tensor.sizes = memrefs().getSizes(buffer);
    // A view is passed so that it can be updated where it is.
    if (!isMarkedWritable(function, position) && isPlain(buffer) &&
        !uses.getUses(value).reads.empty())
      inputs.insert(value);
    memory.bind(value, tensor);
  }
}

void Bufferizer::convertReturn(func::ReturnOp op) {
  Convention &convention = module.getConvention(function);
  DenseMap<Place *, unsigned> argumentAt;
  for (auto [position, tensor] : llvm::enumerate(arguments))
    if (tensor.place)
      argumentAt[tensor.place] = position;

  SmallVector<Value> operands;
  for (auto [value, result] : llvm::zip(op.getOperands(), convention.results)) {
    if (!isTensor(value)) {
      operands.push_back(value);
      continue;
    }
    Tensor tensor = read(value);
    auto type = cast<TensorType>(value.getType());
    auto argument = argumentAt.find(tensor.place);
    // With no id, it is the argument's shape, though a cast may hide that.
    auto hasShapeOf = [&](Type given) {
      return (given == type && type.hasStaticShape()) ||
             (!tensor.shapeId &&
              (given == type ||
               (isa<RankedTensorType>(given) && type.hasRank())));
    };
    if (!convention.isFixed && argument != argumentAt.end() &&
        hasShapeOf(function.getArgumentTypes()[argument->second])) {
      result = {Result::InArgument, argument->second};
    } else if (!convention.isFixed && type.hasStaticShape()) {
      result.kind = Result::InExtraArgument;
      deliver(tensor,
              function.front().addArgument(getPlainType(type), value.getLoc()),
              /*unusedSince=*/0);
    } else {
      operands.push_back(takeOwned(type, tensor));
    }
  }
  rewriter.modifyOpInPlace(op, [&] { op->setOperands(operands); });
}

void Bufferizer::leaveFunction() {
  if (!hasTensor(function.getArgumentTypes()) &&
      !hasTensor(function.getResultTypes()))
    return;
  Convention &convention = module.getConvention(function);
  if (!convention.isFixed)
    for (auto [position, tensor] : llvm::enumerate(arguments))
      convention.writes[position] =
          tensor.place && tensor.getStorage().isWritten;

  SmallVector<Type> inputTypes, resultTypes;
  SmallVector<DictionaryAttr> inputAttrs, resultAttrs;
  for (unsigned position = 0; position < function.getNumArguments();
       ++position) {
    inputTypes.push_back(getArgumentType(function, position));
    NamedAttrList attrs;
    for (NamedAttribute attr : function.getArgAttrs(position))
      if (!attr.getName().strref().starts_with("bufferization."))
        attrs.push_back(attr);
    inputAttrs.push_back(attrs.getDictionary(rewriter.getContext()));
  }
  for (auto [position, type] : llvm::enumerate(function.getResultTypes())) {
    Result::Kind kind = convention.results[position].kind;
    if (kind == Result::InExtraArgument) {
      inputTypes.push_back(convertType(type));
      inputAttrs.push_back(rewriter.getDictionaryAttr({}));
    } else if (kind == Result::Returned) {
      resultTypes.push_back(convertType(type));
      resultAttrs.push_back(
          rewriter.getDictionaryAttr(function.getResultAttrs(position)));
    }
  }
  rewriter.modifyOpInPlace(function, [&] {
    if (!function.isExternal())
      function.front().eraseArguments(isTensor);
    function.setType(rewriter.getFunctionType(inputTypes, resultTypes));
    function.setAllArgAttrs(inputAttrs);
    function.setAllResultAttrs(resultAttrs);
  });
}

void Bufferizer::convertCall(func::CallOp call) {
  FunctionOpInterface callee = module.getCallee(call);
  const Convention &convention = module.getConvention(callee);
  Tensors tensors = prepare(call, convention.writes, callee);
  SmallVector<Value> operands = call.getOperands();
  for (auto [position, tensor] : llvm::enumerate(tensors))
    if (tensor.buffer)
      operands[position] =
          memrefs().cast(tensor.buffer, getArgumentType(callee, position));

  SmallVector<Type> types;
  Tensors results;
  for (auto [type, result] :
       llvm::zip(call.getResultTypes(), convention.results)) {
    types.push_back(result.kind == Result::Returned ? convertType(type)
                                                    : nullptr);
    Tensor &tensor = results.emplace_back();
    if (result.kind == Result::InArgument) {
      tensor = tensors[result.argument];
      tensor.buffer = memrefs().castToShapeOf(tensor.buffer, type);
    } else if (result.kind == Result::InExtraArgument) {
      tensor.sizes = getAsIndexOpFoldResult(call.getContext(),
                                            cast<ShapedType>(type).getShape());
      tensor = allocate(type, tensor);
      operands.push_back(tensor.buffer);
    }
  }
  Operation *made = rebuild(call, operands, types);
  if (!convention.isFixed) {
    cast<func::CallOp>(made).removeArgAttrsAttr();
    cast<func::CallOp>(made).removeResAttrsAttr();
  }
  auto next = made->result_begin();
  for (auto [result, type, tensor] :
       llvm::zip(call.getResults(), types, results)) {
    Value buffer = type ? *next++ : Value();
    if (isTensor(result))
      define(result, buffer ? own(buffer, memrefs().getSizes(buffer)) : tensor);
  }
}

} // namespace tenon::bufferize
