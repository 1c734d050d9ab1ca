// DEFINE: %{try} = %s | not tenon-opt --transform-interpreter 2>&1 | FileCheck %s --check-prefix

// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op/' %{try}=TILE
// TILE: error: {{.*}}must give the rows, the columns and the lanes
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [2, 6, 4]}/' %{try}=LANES
// LANES: error: {{.*}}must have at most 64 lanes, which divide the columns
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [65, 4, 4]}/' %{try}=VECTORS
// VECTORS: error: {{.*}}must have at most 64 vectors
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [2, 4, 4], block = [-1, 0, 0]}/' %{try}=BLOCK
// BLOCK: error: {{.*}}option 'block' must be 3 sizes from 0 to 1048576
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [2, 4, 4], block = [0, 0, 8]}/' %{try}=SUMS
// SUMS: error: {{.*}}the partial sums would have a dynamic size
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [2, 4, 4], block = [8, 0, 65536], pack}/' %{try}=PANEL
// PANEL: error: {{.*}}the packed panel would take over 524288 bytes
// RUN: sed 's/^ *TRIED/transform.tenon.match.cpu_tiles %%op {block = [9999, 9999, 0]}/' %{try}=CHOSEN
// CHOSEN: error: {{.*}}the partial sums would take over 524288 bytes
// RUN: sed 's/^ *TRIED/transform.tenon.tile_contraction %%op {register_tile = [2, 4, 4], few_rows_tile = [1, 0, 4]}/' %{try}=FEW
// FEW: error: {{.*}}option 'few_rows_tile' must give the rows, the columns and the lanes
// RUN: sed 's/^ *TRIED/transform.tenon.serialize_forall %%op {max_ops = -1}/' %{try}=OPS
// OPS: error: {{.*}}option 'max_ops' must not be negative
// RUN: sed 's/^ *TRIED/transform.tenon.match.cpu_tiles %%op {triple = "x86_64", cpu = "pentium9"}/' %{try}=CPU
// CPU: error: {{.*}}'pentium9' is not an x86 processor
// RUN: sed 's/^ *TRIED/transform.tenon.match.cpu_tiles %%op {triple = "abacus"}/' %{try}=TRIPLE
// TRIPLE: error: {{.*}}'abacus' is not a target triple
// RUN: sed 's/^ *TRIED/transform.tenon.match.constant_weight %%op/' %{try}=WEIGHT
// WEIGHT: error: {{.*}}the operand that the rows share is not a constant

!any = !transform.any_op
!t = tensor<?x?xf32>
module attributes {transform.with_named_sequence} {
  func.func @f(%t: !t) -> !t {
    %0 = linalg.matmul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
    return %0 : !t
  }
  transform.named_sequence @__transform_main(%root: !any {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    TRIED : !any
    transform.yield
  }
}
