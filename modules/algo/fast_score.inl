// The heart of FAST's score, for any vector type. It has no include guard and no namespace:
// Highway compiles it once for each instruction set, inside that set's namespace.
// Include algo/fast.hpp first.

/// The highest value that some arc of `Arc` ring pixels reaches throughout. With `Order::low` and
/// `Order::high` swapped, it is the lowest value that some arc stays under.
///
/// The arcs from k and from k + 1 share all but their ends, so eight steps cover all sixteen:
///
///     k | k+1 ... k+Arc-1 | k+Arc
template <int Arc, class Order, class Lanes>
FOURCORNER_HD Lanes best_arc(const Lanes (&ring)[16]) {
  Lanes pairs[8];
  Lanes fours[8];
  Lanes arcs[8];
  FOURCORNER_UNROLL
  for (int i = 0; i < 8; ++i) pairs[i] = Order::low(ring[2 * i + 1], ring[(2 * i + 2) % 16]);
  FOURCORNER_UNROLL
  for (int i = 0; i < 8; ++i) fours[i] = Order::low(pairs[i], pairs[(i + 1) % 8]);
  FOURCORNER_UNROLL
  for (int i = 0; i < 8; ++i) {
    Lanes rest = Order::high(ring[2 * i], ring[(2 * i + Arc) % 16]);
    if constexpr (Arc >= 11) rest = Order::low(rest, pairs[(i + 4) % 8]);
    if constexpr (Arc % 2 == 0) rest = Order::low(rest, ring[(2 * i + Arc - 1) % 16]);
    arcs[i] = Order::low(fours[i], fours[(i + 2) % 8], rest);
  }
  return Order::high(Order::high(arcs[0], arcs[1], arcs[2]), Order::high(arcs[3], arcs[4], arcs[5]),
                     Order::high(arcs[6], arcs[7]));
}
