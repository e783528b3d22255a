// The orthonormal cosine transform of 4, 8 or 16 values, split into even and odd halves.
// Whoever includes this brings `Values`, `mul_add` and FOURCORNER_LANE_CODE.

/// Of that many 32nds of half a turn.
FOURCORNER_LANE_CODE constexpr float cosine(int steps) {
  constexpr float quarter[17] = {1,
                                 0.99518473F,
                                 0.98078528F,
                                 0.95694034F,
                                 0.92387953F,
                                 0.88192126F,
                                 0.83146961F,
                                 0.77301045F,
                                 0.70710678F,
                                 0.63439328F,
                                 0.55557023F,
                                 0.47139674F,
                                 0.38268343F,
                                 0.29028468F,
                                 0.19509032F,
                                 0.09801714F,
                                 0};
  const int folded = steps % 64 > 32 ? 64 - steps % 64 : steps % 64;
  return folded > 16 ? -quarter[32 - folded] : quarter[folded];
}

/// What value `n` of a part of that length gives to its frequency `k`.
template <int Whole, int Length>
FOURCORNER_LANE_CODE constexpr float basis(int k, int n) {
  constexpr float norm = Whole == 4 ? 0.70710678F : Whole == 8 ? 0.5F : 0.35355339F;
  return norm * cosine(k == 0 ? 8 : (2 * n + 1) * k * 16 / Length);
}

/// `out` has its values `Step` apart.
template <int Whole, int Step, int Length = Whole>
FOURCORNER_LANE_CODE void forward(const Values* in, Values* out) {
  if constexpr (Length == 1) {
    out[0] = in[0] * basis<Whole, 1>(0, 0);
  } else {
    constexpr int half = Length / 2;
    Values even[half];
    Values odd[half];
    FOURCORNER_UNROLL
    for (int n = 0; n < half; ++n) {
      even[n] = in[n] + in[Length - 1 - n];
      odd[n] = in[n] - in[Length - 1 - n];
    }
    FOURCORNER_UNROLL
    for (int k = 1; k < Length; k += 2) {
      Values sum = odd[0] * basis<Whole, Length>(k, 0);
      FOURCORNER_UNROLL
      for (int n = 1; n < half; ++n) sum = mul_add(odd[n], basis<Whole, Length>(k, n), sum);
      out[std::ptrdiff_t{k} * Step] = sum;
    }
    forward<Whole, 2 * Step, half>(even, out);
  }
}

/// `in` has its values `Step` apart.
template <int Whole, int Step, int Length = Whole>
FOURCORNER_LANE_CODE void inverse(const Values* in, Values* out) {
  if constexpr (Length == 1) {
    out[0] = in[0] * basis<Whole, 1>(0, 0);
  } else {
    constexpr int half = Length / 2;
    Values even[half];
    inverse<Whole, 2 * Step, half>(in, even);
    FOURCORNER_UNROLL
    for (int n = 0; n < half; ++n) {
      Values odd = in[Step] * basis<Whole, Length>(1, n);
      FOURCORNER_UNROLL
      for (int k = 3; k < Length; k += 2)
        odd = mul_add(in[std::ptrdiff_t{k} * Step], basis<Whole, Length>(k, n), odd);
      out[n] = even[n] + odd;
      out[Length - 1 - n] = even[n] - odd;
    }
  }
}
