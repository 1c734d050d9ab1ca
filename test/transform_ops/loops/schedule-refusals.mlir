// Each matcher says why a loop is not for it.
// DEFINE: %{ask} = bash -c 'sed "s/MATCHER/$1/; s/MARK/$2/" "$0" | not tenon-opt --transform-interpreter 2>&1 | grep "error: .*$3"' %s
// RUN: %{ask} loop_run inner 'is inside another loop'
// RUN: %{ask} loop_run second 'continues the run of an earlier loop'
// RUN: %{ask} loop_run fallback 'runs only if a test has failed'
// RUN: %{ask} short_loop inner 'not an inner loop of few iterations'
// RUN: %{ask} worth_distributing inner 'no reduction keeps another statement'
// RUN: %{ask} worth_distributing outer 'no inner loop would gain'
// RUN: %{ask} loop_order outer 'is not an innermost loop'
// RUN: %{ask} loop_order inner 'has better strides'
// RUN: %{ask} loop_order wide 'already works on vectors'
// RUN: %{ask} product_tiles outer 'not a nest of three loops'
// RUN: %{ask} product_tiles cube 'not those of a matrix product'
// RUN: %{ask} product_tiles paths 'or may not be tiled'
// RUN: %{ask} wavefront inner 'not a nest of two loops'
// RUN: %{ask} wavefront outer 'whose rows wait both for'
// RUN: %{ask} wavefront steep 'no skew of up to 4'
// RUN: %{ask} triangle_rows inner 'not a nest of two or three loops'
// RUN: %{ask} triangle_rows outer 'is not a long triangle'
// RUN: %{ask} jam_factor inner 'not a nest of two or three loops'
// RUN: %{ask} jam_factor outer 'the rows share no data'
// RUN: %{ask} jam_factor steep 'would overtake an earlier one'
// RUN: %{ask} vector_sizes outer 'not a nest of one loop'
// RUN: %{ask} vector_sizes second 'does not walk through adjacent elements'
// RUN: %{ask} vector_sizes wide 'already works on vectors'
// RUN: %{ask} second_pass inner 'that follows one with 4 or more sums'
// RUN: %{ask} second_pass after_sums 'share no matrix that is too large'
// RUN: %{ask} shared_rows inner 'is not a nest'
// RUN: %{ask} shared_rows outer 'no loop of its kind precedes'
// RUN: %{ask} shared_rows paths 'goes through a whole matrix'
// RUN: %{ask} shared_rows other_rows 'bytes row by row'
// RUN: %{ask} shared_elements outer 'is not an innermost'
// RUN: %{ask} shared_elements wide 'has been vectorized already'
// RUN: %{ask} shared_elements after_sums 'must be long and parallel'
// RUN: %{ask} time_tiles outer 'around one nest'
// RUN: %{ask} time_tiles cube 'a whole step fits in the cache'
// RUN: %{ask} guarded_loop outer 'no branch in the body tests'
// RUN: %{ask} reread_rows inner 'two or three levels'
// RUN: %{ask} reread_rows outer 'are not a band of a tile'
// RUN: %{ask} reread_rows cube 'would save only'
// RUN: %{ask} aligned_range outer 'is not an innermost loop'
// RUN: %{ask} aligned_range inner 'no other start lines up'

!any = !transform.any_op
!m = memref<64x64xf32>

func.func @f(%m: !m, %x: f32, %v: vector<4xf32>, %holds: i1) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : !m
    } {inner}
  } {outer}
  affine.for %i = 0 to 64 {
    affine.store %x, %m[%i, 0] : !m
  } {second}
  affine.for %i = 0 to 60 {
    vector.store %v, %m[%i, %i] : !m, vector<4xf32>
  } {wide}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.for %k = 0 to 64 {
        affine.store %x, %m[%j, %k] : !m
      }
    }
  } {cube}
  affine.for %k = 0 to 64 {
    affine.for %i = 0 to 64 {
      affine.for %j = 0 to 64 {
        %to = affine.load %m[%i, %k] : !m
        %from = affine.load %m[%k, %j] : !m
        %through = arith.addf %to, %from : f32
        affine.store %through, %m[%i, %j] : !m
      }
    }
  } {paths}
  affine.for %i = 1 to 64 {
    affine.for %j = 1 to 50 {
      %left = affine.load %m[%i, %j - 1] : !m
      %above = affine.load %m[%i - 1, %j + 9] : !m
      %sum = arith.addf %left, %above : f32
      affine.store %sum, %m[%i, %j] : !m
    }
  } {steep}
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : !m
    }
  } {other_rows}
  %sums:4 = affine.for %j = 0 to 64 iter_args(%a = %x, %b = %x, %c = %x, %d = %x) -> (f32, f32, f32, f32) {
    %e = affine.load %m[0, %j] : !m
    affine.yield %b, %c, %d, %e : f32, f32, f32, f32
  }
  affine.for %j = 0 to 64 {
    affine.store %sums#0, %m[0, %j] : !m
  } {after_sums}
  scf.if %holds {
  } else {
    affine.for %i = 0 to 64 {
    } {fallback}
  } {tenon.small_bounds}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %loop = transform.structured.match attributes {MARK} in %root : (!any) -> !any
    transform.tenon.match.MATCHER %loop : !any
    transform.yield
  }
}
