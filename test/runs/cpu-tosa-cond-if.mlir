// Both forms of tosa.cond_if, on unsigned bytes: with block arguments, and nested with captured values.
!t = tensor<2xui8>
func.func @f(%x: !t, %y: !t, %yes: tensor<i1>, %no: tensor<1xi1>) -> !t {
  %r = "tosa.cond_if"(%yes, %x, %y) ({
  ^bb0(%a: !t, %b: !t):
    %inner = "tosa.cond_if"(%no) ({
      tosa.yield %a : !t
    }, {
      %greater = tosa.maximum %a, %b : (!t, !t) -> !t
      tosa.yield %greater : !t
    }) : (tensor<1xi1>) -> !t
    tosa.yield %inner : !t
  }, {
  ^bb0(%a: !t, %b: !t):
    tosa.yield %b : !t
  }) : (tensor<i1>, !t, !t) -> !t
  return %r : !t
}
// RUN: --input 2xui8=200,1 --input 2xui8=100,2 --input i1=1 --input 1xi1=0
// EXPECT: result 0: 2xui8=200 2
