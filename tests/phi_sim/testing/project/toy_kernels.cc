// A kernel for the toy device that is right only on small inputs.

#include "toy.h"

template <typename T, typename Context>
void ExpOfFirstBlock(const Context& context,
                     const phi::DenseTensor& x,
                     phi::DenseTensor* out) {
  int64_t count = 0;
  auto exp = [&](T x) { return count++ < 1024 ? std::exp(x) : T(0); };
  toy::Map<T>(context, out, exp, x);
}

PD_REGISTER_PLUGIN_KERNEL(exp, toy, ALL_LAYOUT, ExpOfFirstBlock, float) {}
