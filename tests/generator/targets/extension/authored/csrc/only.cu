#error "a Paddle without CUDA must not compile this file"

namespace phi {
void OnlyInferMeta(const MetaTensor& x, MetaTensor* out) { out->share_meta(x); }
}  // namespace phi

PD_REGISTER_KERNEL(only, GPU, ALL_LAYOUT, phi::OnlyKernel, float) {}
PD_REGISTER_KERNEL(
    cos, GPU, ALL_LAYOUT, phi::CosKernel, float) {}
