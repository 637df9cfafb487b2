; LLVM calls this to multiply 128-bit numbers, as Numba does to check the size of a new array.
; It works in halves of 32 bits, as a wider product would be another call of itself.
define i128 @__multi3(i128 %a, i128 %b) noinline optnone {
  %a.low = trunc i128 %a to i64
  %b.low = trunc i128 %b to i64
  %a0 = and i64 %a.low, 4294967295
  %b0 = and i64 %b.low, 4294967295
  %a1 = lshr i64 %a.low, 32
  %b1 = lshr i64 %b.low, 32
  %a.top = lshr i128 %a, 64
  %b.top = lshr i128 %b, 64
  %a.high = trunc i128 %a.top to i64
  %b.high = trunc i128 %b.top to i64

  %a0b0 = mul i64 %a0, %b0
  %a0b1 = mul i64 %a0, %b1
  %a1b0 = mul i64 %a1, %b0
  %a1b1 = mul i64 %a1, %b1
  %one.cross = mul i64 %a.low, %b.high
  %other.cross = mul i64 %a.high, %b.low
  %crosses = add i64 %one.cross, %other.cross
  %highs = add i64 %crosses, %a1b1

  %low = zext i64 %a0b0 to i128
  %one.middle = zext i64 %a0b1 to i128
  %other.middle = zext i64 %a1b0 to i128
  %high = zext i64 %highs to i128
  %middles = add i128 %one.middle, %other.middle
  %middle.shifted = shl i128 %middles, 32
  %high.shifted = shl i128 %high, 64
  %lower = add i128 %low, %middle.shifted
  %product = add i128 %lower, %high.shifted
  ret i128 %product
}
