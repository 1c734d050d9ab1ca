!any = !transform.any_op
!param = !transform.any_param

// The schedule of loop nests on buffers. No step fuses or reorders float
// arithmetic, and each leaves a nest as it was if it can't prove its rewrite legal.
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @tenon_fuse_rows(!any {transform.readonly})
  transform.named_sequence private @tenon_tile_time(!any {transform.readonly})
  transform.named_sequence private @tenon_fuse_columns(!any {transform.readonly})

  transform.named_sequence @tenon_loops(%root: !any {transform.readonly}) {
    transform.include @tenon_test_overlap failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_order_loops failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_tile_products failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_fuse_rows failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_tile_time failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_fuse_columns failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_loosen_recurrences failures(propagate) (%root) : (!any) -> ()
    transform.include @tenon_fill_registers failures(propagate) (%root) : (!any) -> ()
    transform.yield
  }

  // Where buffers may overlap, a test at run time chooses between a copy of the
  // nests, which the other steps work on, and the nests as they were.
  transform.named_sequence @tenon_test_overlap(%root: !any {transform.readonly}) {
    %first, %last = transform.tenon.match.loop_run %root {within} : (!any) -> (!any, !any)
    transform.tenon.split_on_disjoint %first with (through = %last) {skip_refused} : (!any, !any) -> ()
    %left, %same = transform.tenon.match.loop_run %root {within, length = 1} : (!any) -> (!any, !any)
    transform.tenon.split_on_disjoint %left {skip_refused} : !any
    transform.yield
  }

  // Makes innermost loops walk through adjacent elements.
  transform.named_sequence @tenon_order_loops(%root: !any {transform.readonly}) {
    %short = transform.tenon.match.short_loop %root {within} : (!any) -> !any
    transform.tenon.unroll %short {skip_refused, fully} : !any
    %loops, %to_expand = transform.tenon.match.worth_distributing %root {within} : (!any) -> (!any, !any)
    transform.tenon.expand_buffers %to_expand {skip_refused} : !any
    transform.tenon.distribute %loops {skip_refused, sums_first} : !any
    %nests, %orders = transform.tenon.match.loop_order %root {within} : (!any) -> (!any, !param)
    transform.tenon.interchange %nests with (order = %orders) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }

  transform.named_sequence @tenon_tile_products(%root: !any {transform.readonly}) {
    %choice:6 = transform.tenon.match.product_tiles %root {within}
      : (!any) -> (!any, !param, !param, !param, !param, !param)
    transform.foreach %choice#0, %choice#1, %choice#2, %choice#3, %choice#4, %choice#5
        : !any, !param, !param, !param, !param, !param {
    ^bb0(%nest: !any, %order: !param, %sizes: !param, %height: !param, %vectors: !param, %lanes: !param):
      transform.include @tenon_tile_product failures(propagate) (%nest, %order, %sizes, %height, %vectors, %lanes)
        : (!any, !param, !param, !param, !param, !param) -> ()
    }
    transform.yield
  }

  // A panel is some columns of the operand that all rows share, to some depth. The rows
  // pass over a copy of it, `%height` at a time, with `%vectors` results each in registers.
  transform.named_sequence @tenon_tile_product(%nest: !any {transform.consumed}, %order: !param {transform.readonly},
      %sizes: !param {transform.readonly}, %height: !param {transform.readonly},
      %vectors: !param {transform.readonly}, %lanes: !param {transform.readonly}) {
    %ordered = transform.tenon.interchange %nest with (order = %order) {skip_refused} : (!any, !param) -> !any
    %given, %rows, %depth = transform.split_handle %ordered : (!any) -> (!any, !any, !any)

    // The other operand is copied only if it is transposed, or has arithmetic of its own.
    %columns, %buffers = transform.tenon.copy_tile %given {skip_refused, keep_rows} : (!any) -> (!any, !any)
    %tiles, %points = transform.tenon.tile %columns with (sizes = %sizes) {skip_refused} : (!any, !param) -> (!any, !any)
    %panels, %panel = transform.split_handle %tiles : (!any) -> (!any, !any)

    // The copy takes its layout from the order of the loops: rows, depth, columns.
    transform.tenon.interchange %panel {within, skip_refused, order = [1, 2, 0]} : !any
    transform.tenon.copy_tile %panel {within, skip_refused} : !any
    %loops = transform.tenon.interchange %panel {within, skip_refused, order = [0, 2, 1]} : (!any) -> !any
    %all_rows, %in_row, %in_sum = transform.split_handle %loops : (!any) -> (!any, !any, !any)

    // A few rows of a triangle are a rectangle, which can be jammed, and a corner.
    transform.tenon.tile %all_rows with (sizes = %height) {skip_refused} : (!any, !param) -> ()
    transform.tenon.peel %panel {within, skip_refused, common} : !any
    transform.tenon.distribute %panel {within, skip_refused} : !any

    transform.tenon.promote_reduction %panel {within, skip_refused, innermost} : !any
    %results, %one = transform.tenon.match.vector_sizes %panel with (lanes = %lanes) {within, outer, vectors = 1}
      : (!any, !param) -> (!any, !param)
    %whole = transform.tenon.vectorize %results with (sizes = %one) {skip_refused} : (!any, !param) -> !any
    transform.tenon.unroll_and_jam %whole with (factor = %vectors) {skip_refused} : (!any, !param) -> ()
    transform.tenon.unroll_and_jam %panel with (factor = %height) {within, skip_refused, height = 3} : (!any, !param) -> ()
    transform.yield
  }

  // Finds independent work in loops whose iterations wait for each other.
  transform.named_sequence @tenon_loosen_recurrences(%root: !any {transform.readonly}) {
    transform.tenon.isolate %root {within, skip_refused, whole_line} : !any

    // A few rows run together, each some columns behind the one above.
    %sweeps, %factors, %heights = transform.tenon.match.wavefront %root {within} : (!any) -> (!any, !param, !param)
    transform.foreach %sweeps, %factors, %heights : !any, !param, !param {
    ^bb0(%sweep: !any, %factor: !param, %height: !param):
      %rows, %columns = transform.tenon.skew %sweep with (factor = %factor) {skip_refused} : (!any, !param) -> (!any, !any)
      %bands, %band_rows = transform.tenon.tile %rows with (sizes = %height) {skip_refused} : (!any, !param) -> (!any, !any)
      %loops = transform.tenon.interchange %band_rows {skip_refused} : (!any) -> !any
      %fronts, %front = transform.split_handle %loops : (!any) -> (!any, !any)
      transform.tenon.peel %fronts {skip_refused} : !any
    }

    // Triangles lose their corners, as in a product.
    %triangles, %sizes = transform.tenon.match.triangle_rows %root {within} : (!any) -> (!any, !param)
    %tiles, %points = transform.tenon.tile %triangles with (sizes = %sizes) {skip_refused} : (!any, !param) -> (!any, !any)
    transform.tenon.peel %tiles {within, skip_refused, common} : !any
    transform.tenon.distribute %tiles {within, skip_refused} : !any
    transform.yield
  }

  // Keeps sums in registers, and runs iterations side by side.
  transform.named_sequence @tenon_fill_registers(%root: !any {transform.readonly}) {
    transform.tenon.promote_reduction %root {within, skip_refused, innermost} : !any
    transform.tenon.forward_stores %root {within, skip_refused} : !any
    %outer, %outer_sizes = transform.tenon.match.vector_sizes %root {within, outer} : (!any) -> (!any, !param)
    transform.tenon.vectorize %outer with (sizes = %outer_sizes) {skip_refused} : (!any, !param) -> ()
    %rows, %factors = transform.tenon.match.jam_factor %root {within} : (!any) -> (!any, !param)
    transform.tenon.unroll_and_jam %rows with (factor = %factors) {skip_refused} : (!any, !param) -> ()
    transform.tenon.forward_stores %root {within, skip_refused} : !any
    %inner, %sizes, %copies = transform.tenon.match.vector_sizes %root {within} : (!any) -> (!any, !param, !param)
    transform.foreach %inner, %sizes, %copies : !any, !param, !param {
    ^bb0(%loop: !any, %lanes: !param, %factor: !param):
      %whole = transform.tenon.vectorize %loop with (sizes = %lanes) {skip_refused} : (!any, !param) -> !any
      transform.tenon.unroll %whole with (factor = %factor) {skip_refused} : (!any, !param) -> ()
    }
    %idle, %ahead = transform.tenon.match.second_pass %root {within} : (!any) -> (!any, !param)
    transform.tenon.prefetch %idle with (max_lines = %ahead) {skip_refused} : (!any, !param) -> ()
    transform.yield
  }
}
