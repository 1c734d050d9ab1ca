// Lists and checks rules from C, and follows a remedy.

#include "tenon/capi/Rules.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Diagnostics.h"
#include "mlir-c/RegisterEverything.h"
#include "tenon/capi/Tenon.h"

#include <stdio.h>

#define TEXT mlirStringRefCreateFromCString

static const char *payload =
    "func.func @f(%m: memref<?xi32>, %n: index, %a: i32) {\n"
    "  affine.for %i = 0 to %n {\n"
    "    %q = arith.divui %a, %a : i32\n"
    "    affine.store %q, %m[%i] : memref<?xi32>\n"
    "  }\n"
    "  affine.for %i = 0 to %n {\n"
    "    affine.store %a, %m[%i] : memref<?xi32>\n"
    "  }\n"
    "  return\n"
    "}";

static void print(MlirStringRef text, void *end) {
  printf("%.*s%s", (int)text.length, text.data, (const char *)end);
}

static MlirOperation getFirstInside(MlirOperation op) {
  return mlirBlockGetFirstOperation(
      mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)));
}

static void followRemedy(MlirOperation loop) {
  TenonVerdict refused = tenonCheckRule(TEXT("hoist_invariants"), loop,
                                        mlirAttributeGetNull(), 0, NULL);
  printf("applies %d: ", tenonVerdictApplies(refused));
  print(tenonVerdictGetReason(refused), "\n");
  TenonRemedy remedy;
  if (tenonVerdictGetRemedy(refused, &remedy)) {
    TenonVerdict retried =
        tenonCheckRule(remedy.rule, remedy.target, remedy.options, 0, NULL);
    printf("applies %d: ", tenonVerdictApplies(retried));
    mlirAttributePrint(tenonVerdictGetFact(retried, TEXT("depth")), print, "");
    printf(", another fact %d, a remedy %d\n",
           !mlirAttributeIsNull(tenonVerdictGetFact(retried, TEXT("width"))),
           tenonVerdictGetRemedy(retried, &remedy));
    tenonVerdictDestroy(retried);
  }
  tenonVerdictDestroy(refused);
}

static void check(const char *rule, MlirOperation target, const char *options,
                  const TenonHandle *handle) {
  TenonVerdict verdict = tenonCheckRule(
      TEXT(rule), target,
      mlirAttributeParseGet(mlirOperationGetContext(target), TEXT(options)),
      handle != NULL, handle);
  if (tenonVerdictIsNull(verdict))
    return;
  tenonVerdictPrint(verdict, TenonFormatText, print, "");
  tenonVerdictDestroy(verdict);
}

static MlirLogicalResult printError(MlirDiagnostic error, void *unused) {
  (void)unused;
  printf("error: ");
  mlirDiagnosticPrint(error, print, "");
  puts("");
  return mlirLogicalResultSuccess();
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  tenonRegisterAllOps(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, printError, NULL, NULL);
  MlirModule module = mlirModuleCreateParse(context, TEXT(payload));
  MlirOperation root = mlirModuleGetOperation(module);
  MlirOperation first = getFirstInside(getFirstInside(root));
  MlirOperation second = mlirOperationGetNextInBlock(first);

  tenonListRules(context, print, " ");
  puts("");
  followRemedy(first);
  check("unroll", first, "{factor = 2}", NULL);
  check("unroll", first, "{fully}", NULL);
  check("match.parallel", first, "{}", NULL);
  check("fuse", second, "{}", &(TenonHandle){TEXT("producer"), first});
  check("fuse", first, "{}", &(TenonHandle){TEXT("producer"), second});
  check("apply_pdl", first, "{}", NULL);
  check("unrol", first, "{}", NULL);
  check("unroll", first, "{faktor = 2}", NULL);
  check("unroll", first, "{factor = \"two\"}", NULL);
  check("unroll", first, "[2]", NULL);
  check("unroll", first, "{}", &(TenonHandle){TEXT("factor"), second});
  tenonPrintAdvice(root, TenonFormatText, print, "");
  tenonPrintRules(context, TenonFormatJson, print, "");

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
