// The host's own dialect. Nothing here mentions Tenon: Models.cpp opts it in.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Mini_Dialect : Dialect {
  let name = "mini";
  let cppNamespace = "::mini";
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
}

def Mini_DeviceType : TypeDef<Mini_Dialect, "Device"> {
  let mnemonic = "device";
  let summary = "where a kernel runs";
}

class Mini_Op<string mnemonic, list<Trait> traits>
    : Op<Mini_Dialect, mnemonic, traits>;

def Mini_DeviceOp : Mini_Op<"device", [ConstantLike, Pure]> {
  let summary = "The device with a given name";
  let arguments = (ins StrAttr:$value);
  let results = (outs Mini_DeviceType:$result);
  let assemblyFormat = "$value attr-dict";
  let hasFolder = 1;
}

def Mini_SameDeviceOp : Mini_Op<"same_device", [Pure]> {
  let summary = "Whether two devices are one";
  let arguments = (ins Mini_DeviceType:$lhs, Mini_DeviceType:$rhs);
  let results = (outs I1:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Mini_FuncOp : Mini_Op<"func",
    [AutomaticAllocationScope, FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "A function";
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    llvm::ArrayRef<mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    llvm::ArrayRef<mlir::Type> getResultTypes() {
      return getFunctionType().getResults();
    }
    mlir::Region *getCallableRegion() {
      return isExternal() ? nullptr : &getBody();
    }
    bool isDeclaration() { return isExternal(); }
  }];
}

class Mini_Terminator<string mnemonic, string parent>
    : Mini_Op<mnemonic, [HasParent<parent>, Pure, ReturnLike, Terminator]> {
  let summary = "Gives the results of its parent";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}
def Mini_ReturnOp : Mini_Terminator<"return", "FuncOp">;
def Mini_YieldOp : Mini_Terminator<"yield", "IfOp">;
def Mini_NextOp : Mini_Terminator<"next", "ForOp">;

def Mini_CallOp : Mini_Op<"call",
    [CallOpInterface, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Calls a function";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    $callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)
  }];
  let extraClassDeclaration = [{
    mlir::CallInterfaceCallable getCallableForCallee() {
      return getCalleeAttr();
    }
    void setCalleeFromCallable(mlir::CallInterfaceCallable callee) {
      setCalleeAttr(llvm::cast<mlir::FlatSymbolRefAttr>(
          llvm::cast<mlir::SymbolRefAttr>(callee)));
    }
    operand_range getArgOperands() { return getInputs(); }
    mlir::MutableOperandRange getArgOperandsMutable() {
      return getInputsMutable();
    }
  }];
}

def Mini_IfOp : Mini_Op<"if",
    [NoRegionArguments, RecursiveMemoryEffects, RecursivelySpeculatable]> {
  let summary = "Runs one of two regions";
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$then_arm, SizedRegion<1>:$else_arm);
  let assemblyFormat = [{
    $condition (`->` type($outputs)^)? $then_arm `else` $else_arm attr-dict
  }];
}

def Mini_ForOp : Mini_Op<"for", [RecursiveMemoryEffects]> {
  let summary = "Runs its body for each index from `from` to below `to`";
  let arguments = (ins Index:$from, Index:$to, I64Attr:$step,
                       Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $from `to` $to `step` $step `(` $inits `)` `:`
    functional-type($inits, $outputs) $body attr-dict
  }];
  let hasVerifier = 1;
}
