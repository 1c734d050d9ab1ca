// RUN: %{python} %S/Inputs/compare.py %s 'fuse %%marked {shift}' \
// RUN:   'fuse %%root {within, skip_refused, guards}; shrink_buffers %%root {within, skip_refused}'

func.func @time_steps(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %t = 0 to 3 {
    affine.for %i = 1 to %n {
      affine.for %j = 0 to 5 {
        %up = affine.load %a[%i - 1, %j] : !m
        %down = affine.load %a[%i + 1, %j] : !m
        %v = arith.subi %up, %down : i32
        affine.store %v, %b[%i, %j] : !m
      }
    }
    affine.for %i = 1 to %n {
      affine.for %j = 0 to 5 {
        %up = affine.load %b[%i - 1, %j] : !m
        %down = affine.load %b[%i + 1, %j] : !m
        %v = arith.addi %up, %down : i32
        affine.store %v, %a[%i, %j] : !m
      }
    } {mark}
  }
  return %k0 : i32
}

func.func @triangles(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 0 to 12 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to %n {
      %v = affine.load %a[%i, %j] : !m
      affine.store %v, %b[%i, %j] : !m
    }
    affine.for %j = 2 to min affine_map<(i) -> (i + 7, 15)>(%i) {
      %v = affine.load %b[%i, %j + 2] : !m
      affine.store %v, %a[%i, %j] : !m
    } {mark}
  }
  return %k0 : i32
}

// The ends of the range are those of the type, and both loops carry a value.
func.func @narrow(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k3 = arith.constant 3 : i32
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  %one = arith.constant 1 : i8
  %least = arith.constant -128 : i8
  %count = arith.index_cast %n : index to i8
  %two = arith.constant 2 : i8
  %more = arith.addi %count, %two : i8
  %some = arith.minui %more, %count : i8
  %end = arith.addi %least, %some : i8
  %first = scf.for %i = %least to %end step %one iter_args(%h = %k3) -> i32 : i8 {
    %wide = arith.index_cast %i : i8 to index
    %at = arith.addi %wide, %c128 : index
    %next = arith.muli %h, %k3 : i32
    memref.store %next, %b[%c0, %at] : !m
    scf.yield %next : i32
  }
  %second = scf.for %i = %least to %end step %one iter_args(%h = %k3) -> i32 : i8 {
    %wide = arith.index_cast %i : i8 to index
    %at = affine.apply affine_map<(i) -> (i + 130)>(%wide)
    %v = memref.load %b[%c0, %at] : !m
    %scaled = arith.muli %h, %k3 : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  } {mark}
  %both = arith.xori %first, %second : i32
  return %both : i32
}

// A ring inside a loop that reuses the buffer, from an scf loop to an affine one.
func.func @frames(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.alloca() : !m
  affine.for %frame = 0 to 2 {
    scf.for %i = %c0 to %n step %c1 {
      affine.for %j = 0 to 6 {
        %v = memref.load %a[%i, %j] : !m
        memref.store %v, %rows[%i, %j] : !m
      }
    }
    affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n] {
      affine.for %j = 0 to 5 {
        %up = affine.load %rows[%i - 1, %j] : !m
        %down = affine.load %rows[%i + 1, %j + 1] : !m
        %v = arith.subi %up, %down : i32
        affine.store %v, %a[%i, %j] : !m
      }
    } {mark}
  }
  return %k0 : i32
}

func.func @strides(%a: !m {llvm.noalias}, %b: !m {llvm.noalias}, %n: index) -> i32 {
  %k0 = arith.constant 0 : i32
  affine.for %i = 1 to 20 step 3 {
    %v = affine.load %a[0, %i] : !m
    affine.store %v, %b[0, %i] : !m
  }
  affine.for %i = 0 to 9 step 3 {
    %v = affine.load %b[0, %i + 4] : !m
    affine.store %v, %a[0, %i + 1] : !m
  } {mark}
  return %k0 : i32
}
