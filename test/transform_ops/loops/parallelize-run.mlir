// RUN: %{python} %S/Inputs/compare.py %s 'parallelize %%marked' \
// RUN:   'parallelize %%marked; promote_reduction %%root {within, skip_refused}; interchange %%root {within, skip_refused}; tile %%root {within, skip_refused, sizes = [3]}; unroll_and_jam %%root {within, skip_refused}; vectorize %%root {within, skip_refused, sizes = [4]}'

func.func @triangle(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 1 to min affine_map<()[n] -> (n, 17)>()[%n] step 2 {
    affine.for %k = 0 to 3 {
      affine.for %j = max affine_map<(i) -> (i - 4, 0)>(%i) to affine_map<(i) -> (i + 1)>(%i) {
        %old = affine.load %b[%i, %j] : !m
        %v = affine.if affine_set<(i, j) : (j mod 3 == 0, i - j - 1 >= 0)>(%i, %j) -> i32 {
          %x = affine.load %a[%i floordiv 2, %j + %k] : !m
          affine.yield %x : i32
        } else {
          affine.yield %old : i32
        }
        %new = arith.addi %old, %v : i32
        affine.store %new, %b[%i, %j] : !m
      }
    }
    %row = affine.vector_load %a[%i, 2] : !m, vector<4xi32>
    affine.prefetch %a[%i + 1, 0], read, locality<3>, data : !m
    affine.vector_store %row, %b[%i, 30] : !m, vector<4xi32>
  } {mark}
  return %k0 : i32
}

func.func @local_temporary(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %size = arith.addi %n, %c1 : index
  %s = memref.alloc(%size) : memref<?xi32>
  affine.for %r = 0 to 7 {
    affine.for %p = 0 to %n {
      affine.store %k0, %s[%p] : memref<?xi32>
      affine.for %k = 0 to %n {
        %old = affine.load %s[%p] : memref<?xi32>
        %x = affine.load %a[%r, %k] : !m
        %y = affine.load %b[%k, %p] : !m
        %product = arith.muli %x, %y : i32
        %new = arith.addi %old, %product : i32
        affine.store %new, %s[%p] : memref<?xi32>
      }
    }
    affine.for %p = 0 to %n {
      %v = affine.load %s[symbol(%n) - 1 - %p] : memref<?xi32>
      affine.store %v, %a[%r, %p] : !m
    }
  } {mark}
  memref.dealloc %s : memref<?xi32>
  return %k0 : i32
}

// The caller sees the running sums that the last iteration left in %b.
func.func @temporary_of_the_caller(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k1 = arith.constant 1 : i32
  %all = affine.for %r = 0 to %n step 3 iter_args(%total = %k1) -> i32 {
    affine.store %k1, %b[5, 0] : !m
    affine.for %p = 1 to 9 {
      %left = affine.load %b[5, %p - 1] : !m
      %x = affine.load %a[%r, %p] : !m
      %sum = arith.addi %left, %x : i32
      affine.store %sum, %b[5, %p] : !m
    }
    %v = affine.load %b[5, 8] : !m
    %next = arith.xori %total, %v : i32
    affine.yield %next : i32
  } {mark}
  return %all : i32
}

func.func @reductions(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k3 = arith.constant 3 : i32
  %r:3 = affine.for %i = 0 to affine_map<()[n] -> (n * 67)>()[%n] iter_args(%s = %k3, %p = %k3, %m = %k3)
      -> (i32, i32, i32) {
    %x = affine.load %a[%i floordiv 40, %i mod 40] : !m
    %odd = arith.ori %x, %k3 : i32
    %s1 = arith.subi %s, %x overflow<nsw> : i32
    %p1 = arith.muli %p, %odd : i32
    %m1 = arith.maxsi %m, %x : i32
    affine.yield %s1, %p1, %m1 : i32, i32, i32
  } {mark}
  affine.store %r#1, %b[0, 0] : !m
  affine.store %r#2, %b[0, 1] : !m
  return %r#0 : i32
}

func.func @narrow_and_unsigned(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %low = arith.constant 120 : i8
  %high = arith.constant 200 : i8
  %step = arith.constant 7 : i8
  %sum = scf.for unsigned %i = %low to %high step %step iter_args(%s = %k0) -> i32 : i8 {
    %wide = arith.extui %i : i8 to i32
    %next = arith.addi %s, %wide : i32
    scf.yield %next : i32
  } {mark}
  %by = arith.addi %n, %c2 : index
  %end = arith.addi %by, %c2 : index
  scf.for unsigned %i = %c2 to %end step %by {
    memref.store %sum, %b[%i, %c0] : !m
  } {mark}
  scf.for %i = %c0 to %n step %c2 {
    memref.store %sum, %a[%i, %c0] : !m
  } {mark}
  return %sum : i32
}
