// RUN: %{python} %S/Inputs/compare.py %s 'unroll %%marked' 'unroll %%marked {factor = 3}' 'unroll %%marked {factor = 25}'

func.func @order_matters(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  %r:2 = scf.for %i = %c1 to %n step %c2 iter_args(%x = %k1, %y = %k2) -> (i32, i32) {
    %v = memref.load %a[%c0, %i] : !m
    %t = arith.muli %x, %k3 : i32
    %next = arith.addi %t, %v : i32
    scf.yield %y, %next : i32, i32
  } {mark}
  memref.store %r#0, %b[%c0, %c0] : !m
  return %r#1 : i32
}

func.func @run_time_step(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c40 = arith.constant 40 : index
  %k99 = arith.constant 99 : i32
  %step = arith.maxsi %n, %c1 : index
  %last = scf.for %i = %c2 to %c40 step %step iter_args(%at = %c0) -> index {
    memref.store %k99, %b[%at, %i] : !m
    scf.yield %i : index
  } {mark}
  %r = arith.index_cast %last : index to i32
  return %r : i32
}

func.func @narrow_run_time_step(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %k3 = arith.constant 3 : i32
  %from = arith.constant -120 : i8
  %to = arith.constant 60 : i8
  %base = arith.constant 24 : i8
  %extra = arith.index_cast %n : index to i8
  %step = arith.addi %base, %extra : i8
  %sum = scf.for %i = %from to %to step %step iter_args(%s = %k0) -> i32 : i8 {
    %v = arith.extsi %i : i8 to i32
    %t = arith.muli %s, %k3 : i32
    %next = arith.addi %t, %v : i32
    scf.yield %next : i32
  } {mark}
  return %sum : i32
}

func.func @unsigned_past_the_sign_bit(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %from = arith.constant 120 : i8
  %step = arith.constant 2 : i8
  %count = arith.index_cast %n : index to i8
  %to = arith.addi %from, %count : i8
  %sum = scf.for unsigned %i = %from to %to step %step iter_args(%s = %k0) -> i32 : i8 {
    %v = arith.extui %i : i8 to i32
    %next = arith.addi %s, %v : i32
    scf.yield %next : i32
  } {mark}
  return %sum : i32
}

func.func @several_bounds(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %sum = affine.for %i = max affine_map<()[n] -> (3, n - 9)>()[%n] to min affine_map<()[n] -> (25, n * 2)>()[%n] step 2 iter_args(%s = %k1) -> i32 {
    %v = affine.load %a[0, %i] : !m
    %t = arith.muli %s, %k3 : i32
    %next = arith.addi %t, %v : i32
    affine.yield %next : i32
  } {mark}
  return %sum : i32
}

func.func @triangle(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 14 step 3 {
      %v = affine.load %b[%i, %j] : !m
      affine.store %v, %b[%i, %j + 3] : !m
    } {mark}
  }
  return %k0 : i32
}

func.func @vectors(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i32
  %zero = arith.constant dense<1> : vector<4xi32>
  %sums = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> vector<4xi32> {
    %v = vector.load %a[%i, %c0] : !m, vector<4xi32>
    %next = arith.subi %v, %s : vector<4xi32>
    scf.yield %next : vector<4xi32>
  } {mark}
  vector.store %sums, %b[%c0, %c0] : !m, vector<4xi32>
  return %k0 : i32
}

func.func @never_runs(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k5 = arith.constant 5 : i32
  %k6 = arith.constant 6 : i32
  %r = affine.for %i = 4 to 4 iter_args(%s = %k5) -> i32 {
    affine.yield %k6 : i32
  } {mark}
  return %r : i32
}

func.func @step_through_a_cast(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %c0 = arith.constant 0 : i32
  %c9 = arith.constant 9 : i32
  %three = arith.constant 3 : index
  %step = arith.index_cast %three : index to i32
  %all = scf.for %i = %c0 to %c9 step %step iter_args(%sum = %c9) -> i32 : i32 {
    %next = arith.subi %i, %sum : i32
    scf.yield %next : i32
  } {mark}
  return %all : i32
}
