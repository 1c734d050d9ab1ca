include "interfaces/Rewrite.td"

let cppNamespace = "::acme" in
defm UseMask : Tenon_Rewrite<"use_mask", "use a mask",
    "Takes a remainder by a power of two with a mask", [{
  Replaces an `arith.remui` by a constant power of two with an `arith.andi`. It
  refuses any other divisor.
}], erasesTarget = true,
    produced = [Tenon_Handle<"masked", "The new op.">],
    vendor = "acme">;
