// RUN: tenon-opt %s --transform-interpreter --split-input-file --verify-diagnostics | FileCheck %s

module attributes {transform.with_named_sequence, tenon.target_triple = "x86_64-linux-gnu"} {
  // CHECK: @generic() {{.*}}bytes = 16 : i64, fma = false, registers = 16
  func.func private @generic() attributes {tenon.target_cpu = "generic"}
  // CHECK: @v2() {{.*}}bytes = 16 : i64, fma = false, registers = 16
  func.func private @v2() attributes {tenon.target_cpu = "x86-64-v2"}
  // CHECK: @sandybridge() {{.*}}bytes = 32 : i64, fma = false, registers = 16
  func.func private @sandybridge() attributes {tenon.target_cpu = "sandybridge"}
  // CHECK: @v3() {{.*}}bytes = 32 : i64, fma = true, registers = 16
  func.func private @v3() attributes {tenon.target_cpu = "x86-64-v3"}
  // CHECK: @v4() {{.*}}bytes = 64 : i64, fma = true, registers = 32
  func.func private @v4() attributes {tenon.target_cpu = "x86-64-v4"}
  // CHECK: @alderlake() {{.*}}bytes = 32 : i64, fma = true, registers = 16
  func.func private @alderlake() attributes {tenon.target_cpu = "alderlake"}
  // CHECK: @pantherlake() {{.*}}bytes = 32 : i64, fma = true, registers = 16
  func.func private @pantherlake() attributes {tenon.target_cpu = "pantherlake"}
  // CHECK: @diamondrapids() {{.*}}bytes = 64 : i64, fma = true, registers = 32
  func.func private @diamondrapids() attributes {tenon.target_cpu = "diamondrapids"}
  // CHECK: @arm() {{.*}}bytes = 16 : i64, fma = true, registers = 32
  func.func private @arm() attributes {tenon.target_triple = "aarch64", tenon.target_cpu = "generic"}
  // CHECK: @riscv_linux() {{.*}}fma = true
  func.func private @riscv_linux() attributes {tenon.target_triple = "riscv64-linux-gnu", tenon.target_cpu = "generic"}
  // CHECK: @riscv_bare() {{.*}}fma = false
  func.func private @riscv_bare() attributes {tenon.target_triple = "riscv64", tenon.target_cpu = "generic"}

  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %bytes, %registers, %fma = transform.tenon.match.target %all
      : (!transform.any_op) -> (!transform.any_param, !transform.any_param, !transform.any_param)
    transform.annotate %all "bytes" = %bytes : !transform.any_op, !transform.any_param
    transform.annotate %all "registers" = %registers : !transform.any_op, !transform.any_param
    transform.annotate %all "fma" = %fma : !transform.any_op, !transform.any_param
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence, tenon.target_triple = "aarch64", tenon.target_cpu = "neoverse-n1"} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.tenon.match.target %root {features = ["neon", "dotprod"]} : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{}}
module attributes {transform.with_named_sequence, tenon.target_triple = "aarch64", tenon.target_cpu = "cortex-a53"} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{'cortex-a53' has no feature 'dotprod'}}
    transform.tenon.match.target %root {features = ["neon", "dotprod"]} : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence, tenon.target_triple = "aarch64"} {
  // expected-note @below {{the target is named here}}
  func.func private @nested() attributes {tenon.target_cpu = "haswell"}
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{'haswell' is not an AArch64 processor}}
    transform.tenon.match.target %root : !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{it is given here}}
module attributes {transform.with_named_sequence, tenon.target_cpu = 3} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{'tenon.target_cpu' is 3 : i64, not a string}}
    transform.tenon.match.target %root : !transform.any_op
    transform.yield
  }
}
