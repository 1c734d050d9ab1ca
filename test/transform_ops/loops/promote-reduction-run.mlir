// RUN: %{python} %S/Inputs/compare.py %s 'promote_reduction %%marked' \
// RUN:   'promote_reduction %%root {within, skip_refused}; vectorize %%root {within, skip_refused, sizes = [4]}'

func.func @beside_later_rows(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 5 {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to %n {
        %old = affine.load %b[%i, %j] : !m
        %x = affine.load %a[%k, %i] : !m
        %y = affine.load %b[%k, %j] : !m
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        affine.store %new, %b[%i, %j] : !m
      } {mark}
    }
  }
  return %k0 : i32
}

// For %n = -1 the address is out of bounds, and for 0 it divides by zero.
func.func @address_is_valid_only_if_entered(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k3 = arith.constant 3 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %k = %c0 to %n step %c1 iter_args(%h = %k3) -> i32 {
    %c39 = arith.constant 39 : index
    %row = arith.divsi %c39, %n : index
    %old = memref.load %b[%row, %n] : !m
    %x = memref.load %a[%k, %k] : !m
    %scaled = arith.muli %old, %k3 : i32
    %new = arith.subi %x, %scaled : i32
    memref.store %new, %b[%row, %n] : !m
    %again = memref.load %b[%row, %n] : !m
    %next = arith.xori %h, %again : i32
    scf.yield %next : i32
  } {mark}
  return %r : i32
}

func.func @swap_and_greatest(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %p = affine.load %b[0, 0] : !m
    %q = affine.load %b[0, 1] : !m
    affine.store %q, %b[0, 0] : !m
    affine.store %p, %b[0, 1] : !m
    %best = affine.load %b[1, 3] : !m
    %x = affine.load %a[%i, 2] : !m
    %wins = arith.cmpi sgt, %x, %best : i32
    scf.if %wins {
      affine.store %x, %b[1, 3] : !m
    }
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.if affine_set<(j) : (j mod 2 == 0)>(%j) {
        %old = affine.load %b[0, 1] : !m
        %new = arith.addi %old, %x : i32
        affine.store %new, %b[0, 1] : !m
      } else {
        %old = affine.load %b[0, 0] : !m
        affine.store %old, %a[%j, %i] : !m
      }
    }
  } {mark}
  return %k0 : i32
}

func.func @vectors(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %sevens = arith.constant dense<7> : vector<4xi32>
  %mask = vector.create_mask %n : vector<4xi1>
  scf.for %k = %c1 to %n step %c1 {
    %x = vector.load %a[%k, %c0] : !m, vector<4xi32>
    %whole = vector.transfer_read %b[%c0, %c0], %k0 {in_bounds = [true]} : !m, vector<4xi32>
    %part = vector.maskedload %b[%c0, %c4], %mask, %sevens : !m, vector<4xi1>, vector<4xi32> into vector<4xi32>
    %sum = arith.addi %whole, %part : vector<4xi32>
    %difference = arith.subi %x, %part : vector<4xi32>
    vector.store %sum, %b[%c0, %c0] : !m, vector<4xi32>
    vector.maskedstore %b[%c0, %c4], %mask, %difference : !m, vector<4xi1>, vector<4xi32>
  } {mark}
  return %k0 : i32
}
